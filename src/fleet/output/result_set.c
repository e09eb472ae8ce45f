/* result_set.c: writes rows cell by cell; see result_set.h. */
#include "fleet/output/result_set.h"

#include <inttypes.h>
#include <string.h>

/* A table is held until it is printed, so a long one is printed in pages. */
enum { PAGE_ROWS = 10000, NAME_COLUMN = 20 };

void iotide_result_set_start(struct iotide_result_set *set)
{
    set->json.out = set->screen->out;
    if (set->form == IOTIDE_IN_JSON)
        set->data = iotide_table_as_json(&set->json, NULL);
    if (set->form == IOTIDE_IN_CSV) {
        set->data = iotide_table_as_csv(set->screen->out);
        for (size_t i = 0; i < set->count; i++)
            iotide_col_text(&set->data, set->names[i], NULL, 0, NULL);
        iotide_end_row(&set->data);
    }
    for (size_t i = 0; i < set->count && i < IOTIDE_GRID_MOST_COLUMNS; i++)
        set->columns[i] = (struct iotide_grid_column){set->names[i], IOTIDE_ALIGN_RIGHT};
}

/* Most readers of JSON keep one of two equal keys, so a repeated name gets its column's number. */
static void put_data(struct iotide_result_set *set, size_t column, struct iotide_table_cell cell)
{

    const char *key = set->names[column];
    char numbered[256];
    for (size_t i = 0; set->form == IOTIDE_IN_JSON && i < column && key != numbered; i++) {
        if (strcmp(set->names[i], key) == 0) {
            snprintf(numbered, sizeof numbered, "%.200s:%zu", key, column + 1);
            key = numbered;
        }
    }
    iotide_col(&set->data, key, NULL, cell);
    if (column + 1 == set->count)
        iotide_end_row(&set->data);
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

static void put_text(struct iotide_result_set *set, size_t column, struct iotide_table_cell cell)
{
    char number[32] = "-";
    if (cell.is_known && cell.type == IOTIDE_TABLE_INT)
        snprintf(number, sizeof number, "%" PRId64, cell.integer);
    if (cell.is_known && cell.type == IOTIDE_TABLE_DOUBLE)
        snprintf(number, sizeof number, "%.13g", cell.number);
    bool is_text = cell.is_known && cell.type == IOTIDE_TABLE_STRING;
    const char *text = !is_text ? number : *cell.text ? cell.text : "''";
    if (set->count > IOTIDE_GRID_MOST_COLUMNS) {
        put_line(set, column, text);
        return;
    }
    set->grid.columns = set->columns;
    set->grid.column_count = set->count;
    set->grid.is_uncut = true;
    if (is_text)
        set->columns[column].align = IOTIDE_ALIGN_LEFT;
    iotide_grid_cell(&set->grid, text);
    if (set->grid.cell_count == PAGE_ROWS * set->count)
        print_page(set);
}

void iotide_result_set_cell(struct iotide_result_set *set, struct iotide_table_cell cell)
{
    size_t column = set->cells++ % set->count;
    (set->form == IOTIDE_IN_TEXT ? put_text : put_data)(set, column, cell);
}

int iotide_result_set_end(struct iotide_result_set *set)
{
    if (set->form != IOTIDE_IN_TEXT)
        iotide_table_end(&set->data);
    else if (!set->cells)
        fputs("  no rows\n", set->screen->out);
    print_page(set);
    return set->failed ? -1 : 0;
}
