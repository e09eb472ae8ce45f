/* table.c: the writers of table.h for text, CSV and JSON. The others are doc/table.c and
 * api/batch.c. */
#include "output/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct iotide_number iotide_table_exact_text(struct iotide_table_cell cell)
{
    struct iotide_number number;
    if (cell.type == IOTIDE_TABLE_BOOL)
        snprintf(number.text, sizeof number.text, "%s", cell.integer ? "true" : "false");
    else if (cell.type == IOTIDE_TABLE_UNSIGNED)
        snprintf(number.text, sizeof number.text, "%" PRIu64, (uint64_t)cell.integer);
    else
        snprintf(number.text, sizeof number.text, "%" PRId64, cell.integer);
    return number;
}

/* The terminal has less room than a page, and may lack the letter for micro. */
static struct iotide_number terminal_text(struct iotide_table_cell cell)
{
    enum iotide_quantity quantity = cell.format & IOTIDE_QUANTITY_MASK;
    int64_t integer = cell.integer;
    if (cell.type == IOTIDE_TABLE_DOUBLE)
        integer = cell.number >= 0 && cell.number < 0x1p63 ? llround(cell.number) : -1;
    if (!cell.is_known)
        return (struct iotide_number){"-"};
    if (quantity == IOTIDE_AS_COUNT)
        return iotide_short_count_text(integer);
    if (quantity == IOTIDE_AS_BYTES)
        return iotide_size_text(integer);
    if (quantity == IOTIDE_AS_SECONDS)
        return iotide_duration_text(iotide_table_number(cell));
    if (quantity <= IOTIDE_AS_INDEX && cell.type != IOTIDE_TABLE_DOUBLE)
        return iotide_table_exact_text(cell);
    return iotide_quantity_text(quantity, iotide_table_number(cell));
}

static void put_text(struct iotide_table_writer *table, const char *key, const char *title,
                     struct iotide_table_cell cell)
{
    (void)key;
    struct iotide_grid *grid = &table->grid;
    const char *bar = title ? strchr(title, '|') : NULL;
    if (!title || (bar && !bar[1]))
        return;
    if (!table->row_count && grid->column_count == IOTIDE_GRID_MOST_COLUMNS) {
        grid->cells.failed = true;
        return;
    }
    if (!table->row_count)
        table->columns[grid->column_count++].title = bar ? bar + 1 : title;
    /* One cell of text is enough to align a whole column left. */
    if (iotide_format_align(cell.format) != IOTIDE_ALIGN_RIGHT)
        table->columns[grid->cell_count % grid->column_count].align =
            iotide_format_align(cell.format);

    bool is_string = cell.type == IOTIDE_TABLE_STRING;
    bool is_zero = !cell.is_known || (!is_string && iotide_table_number(cell) == 0);
    enum iotide_text_style style = is_zero && cell.format & IOTIDE_FAINT_ZERO
                                       ? IOTIDE_STYLE_FAINT
                                       : cell.format >> IOTIDE_STYLE_SHIFT;
    if (cell.format & IOTIDE_BLANK || (is_zero && cell.format & IOTIDE_BLANK_ZERO) ||
        (!cell.is_known && (is_string || cell.format & IOTIDE_OPTIONAL)))
        iotide_grid_cell(grid, "");
    else
        iotide_grid_styled(grid, style, cell.format & IOTIDE_ESTIMATE ? "~" : "",
                           is_string ? cell.text : terminal_text(cell).text);
}

struct iotide_table_writer iotide_table_as_text(const struct iotide_screen *screen,
                                                unsigned options)
{
    return (struct iotide_table_writer){
        .form = IOTIDE_IN_TEXT, .put = put_text, .screen = screen, .options = options};
}

static void put_csv(struct iotide_table_writer *table, const char *key, const char *title,
                    struct iotide_table_cell cell)
{
    (void)title;
    if (!key)
        return;
    if (table->wants_header || !cell.is_known)
        iotide_csv_text(&table->csv, table->wants_header ? key : NULL);
    else if (cell.type == IOTIDE_TABLE_INT)
        iotide_csv_int(&table->csv, cell.integer);
    else if (cell.type == IOTIDE_TABLE_DOUBLE)
        iotide_csv_double(&table->csv, cell.number);
    else
        iotide_csv_text(&table->csv, cell.type == IOTIDE_TABLE_STRING
                                         ? cell.text
                                         : iotide_table_exact_text(cell).text);
}

static int end_csv_row(struct iotide_table_writer *table)
{
    iotide_csv_end_row(&table->csv);
    return 0;
}

struct iotide_table_writer iotide_table_as_csv(FILE *out)
{
    return (struct iotide_table_writer){.form = IOTIDE_IN_CSV,
                                        .wants_header = true,
                                        .put = put_csv,
                                        .end_row = end_csv_row,
                                        .csv.out = out};
}

static struct iotide_json *json_row(struct iotide_table_writer *table)
{
    if (!table->in_row)
        iotide_json_line_object(table->json, NULL);
    table->in_row = true;
    return table->json;
}

static void put_json(struct iotide_table_writer *table, const char *key, const char *title,
                     struct iotide_table_cell cell)
{
    (void)title;
    struct iotide_json *json = json_row(table);
    if (!key)
        return;
    if (!cell.is_known)
        iotide_json_null(json, key);
    else if (cell.type == IOTIDE_TABLE_INT)
        iotide_json_int(json, key, cell.integer);
    else if (cell.type == IOTIDE_TABLE_UNSIGNED)
        iotide_json_unsigned(json, key, (uint64_t)cell.integer);
    else if (cell.type == IOTIDE_TABLE_DOUBLE)
        iotide_json_double(json, key, cell.number);
    else if (cell.type == IOTIDE_TABLE_BOOL)
        iotide_json_bool(json, key, cell.integer);
    else
        iotide_json_text(json, key, cell.text);
}

static int end_json_row(struct iotide_table_writer *table)
{
    iotide_json_end(json_row(table));
    table->in_row = false;
    return 0;
}

struct iotide_table_writer iotide_table_as_json(struct iotide_json *json, const char *key)
{
    iotide_json_array(json, key);
    return (struct iotide_table_writer){
        .form = IOTIDE_IN_JSON, .put = put_json, .end_row = end_json_row, .json = json};
}

struct iotide_table_writer iotide_row_as_json(struct iotide_json *json)
{
    return (struct iotide_table_writer){
        .form = IOTIDE_IN_JSON, .put = put_json, .json = json, .in_row = true};
}

void iotide_col_nest(struct iotide_table_writer *table, const char *key)
{
    if (table->json)
        iotide_json_line_object(json_row(table), key);
}

void iotide_col_unnest(struct iotide_table_writer *table)
{
    if (table->json)
        iotide_json_end(table->json);
}

void iotide_col_printf(struct iotide_table_writer *table, const char *title, unsigned format,
                       const char *text_format, ...)
{
    if (table->form != IOTIDE_IN_TEXT && !table->doc)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, text_format);
    if (vasprintf(&text, text_format, arguments) < 0) {
        *(table->doc ? &table->doc->doc->failed : &table->grid.cells.failed) = true;
        text = NULL;
    }
    va_end(arguments);
    iotide_col_text(table, NULL, title, format, text);
    free(text);
}

int iotide_end_row(struct iotide_table_writer *table)
{
    table->row_count += !table->wants_header;
    table->wants_header = false;
    return table->end_row ? table->end_row(table) : 0;
}

int iotide_table_end(struct iotide_table_writer *table)
{
    if (table->form == IOTIDE_IN_JSON)
        iotide_json_end(table->json);
    if (table->form != IOTIDE_IN_TEXT)
        return 0;
    if (table->options & IOTIDE_TABLE_SPACED && table->row_count)
        putc('\n', table->screen->out);
    table->grid.columns = table->columns;
    table->grid.is_uncut = table->options & IOTIDE_TABLE_UNCUT;
    return iotide_grid_print(&table->grid, table->screen);
}

int iotide_table_end_of(struct iotide_table_writer *table, size_t total, const char *command)
{
    int result = iotide_table_end(table);
    if (table->form == IOTIDE_IN_TEXT && table->row_count && total > table->row_count) {
        char line[128];
        snprintf(line, sizeof line, "  ... and %s more (%s)",
                 iotide_count_text((int64_t)(total - table->row_count)).text, command);
        iotide_screen_footnote(table->screen, line);
    }
    return result;
}
