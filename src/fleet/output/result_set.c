/* result_set.c: writes rows cell by cell; see result_set.h. */
#include "fleet/output/result_set.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"

/* A table is held until it is printed, so a long one is printed in pages. */
enum { PAGE_ROWS = 10000, NAME_COLUMN = 20 };

void iotide_result_set_start(struct iotide_result_set *set)
{
    set->json.out = set->csv.out = set->screen->out;
    if (set->is_json)
        iotide_json_array(&set->json, NULL);
    for (size_t i = 0; set->is_csv && i < set->count; i++)
        iotide_csv_text(&set->csv, set->names[i]);
    if (set->is_csv)
        iotide_csv_end_row(&set->csv);
    for (size_t i = 0; i < set->count && i < IOTIDE_GRID_MOST_COLUMNS; i++)
        set->columns[i] = (struct iotide_grid_column){set->names[i], IOTIDE_ALIGN_RIGHT};
}

/* Most readers of JSON keep one of two equal keys, so a repeated name gets its column's number. */
static void put_json(struct iotide_result_set *set, size_t column, struct iotide_value_cell cell)
{
    struct iotide_json *json = &set->json;
    const char *key = set->names[column];
    char numbered[256];
    for (size_t i = 0; i < column && key != numbered; i++) {
        if (strcmp(set->names[i], key) == 0) {
            snprintf(numbered, sizeof numbered, "%.200s:%zu", key, column + 1);
            key = numbered;
        }
    }
    if (column == 0)
        iotide_json_line_object(json, NULL);
    if (cell.type == IOTIDE_VALUE_INT)
        iotide_json_int(json, key, cell.whole);
    else if (cell.type == IOTIDE_VALUE_DOUBLE)
        iotide_json_double(json, key, cell.real);
    else
        iotide_json_text(json, key, cell.text);
    if (column + 1 == set->count)
        iotide_json_end(json);
}

static void put_csv(struct iotide_result_set *set, size_t column, struct iotide_value_cell cell)
{
    if (cell.type == IOTIDE_VALUE_INT)
        iotide_csv_int(&set->csv, cell.whole);
    else if (cell.type == IOTIDE_VALUE_DOUBLE)
        iotide_csv_double(&set->csv, cell.real);
    else
        iotide_csv_text(&set->csv, cell.text);
    if (column + 1 == set->count)
        iotide_csv_end_row(&set->csv);
}

static void print_page(struct iotide_result_set *set)
{
    set->failed |= iotide_grid_print(&set->grid, set->screen) < 0;
    set->grid = (struct iotide_grid){0};
}

/* Rows too wide for a table are shown a line a column. */
static void put_line(const struct iotide_result_set *set, size_t column, const char *text)
{
    const struct iotide_screen *screen = set->screen;
    fputs(column == 0 && set->cells > 1 ? "\n  " : "  ", screen->out);
    size_t used = iotide_screen_print(screen, IOTIDE_STYLE_STRONG, set->names[column]);
    fprintf(screen->out, "%*s", used < NAME_COLUMN ? (int)(NAME_COLUMN - used) : 1, "");
    iotide_screen_print(screen, IOTIDE_STYLE_PLAIN, text);
    fputc('\n', screen->out);
}

static void put_text(struct iotide_result_set *set, size_t column, struct iotide_value_cell cell)
{
    char number[32] = "-";
    if (cell.type == IOTIDE_VALUE_INT)
        snprintf(number, sizeof number, "%" PRId64, cell.whole);
    if (cell.type == IOTIDE_VALUE_DOUBLE)
        snprintf(number, sizeof number, "%.13g", cell.real);
    const char *text = cell.text && *cell.text ? cell.text : cell.text ? "''" : number;
    if (set->count > IOTIDE_GRID_MOST_COLUMNS) {
        put_line(set, column, text);
        return;
    }
    set->grid.columns = set->columns;
    set->grid.column_count = set->count;
    set->grid.whole = true;
    if (cell.text)
        set->columns[column].align = IOTIDE_ALIGN_LEFT;
    iotide_grid_cell(&set->grid, text);
    if (set->grid.cell_count == PAGE_ROWS * set->count)
        print_page(set);
}

void iotide_result_set_cell(struct iotide_result_set *set, struct iotide_value_cell cell)
{
    size_t column = set->cells++ % set->count;
    (set->is_json ? put_json : set->is_csv ? put_csv : put_text)(set, column, cell);
}

int iotide_result_set_end(struct iotide_result_set *set)
{
    if (set->is_json)
        iotide_json_end(&set->json);
    else if (!set->is_csv && !set->cells)
        fputs("  no rows\n", set->screen->out);
    print_page(set);
    return set->failed ? -1 : 0;
}
