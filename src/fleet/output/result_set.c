#include "fleet/output/result_set.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"

/* A table is held until it is printed, so a long one is printed in pages. */
enum { PAGE_ROWS = 10000, NAME_COLUMN = 20 };

void iotide_answer_start(struct iotide_answer *answer)
{
    answer->json.out = answer->csv.out = answer->screen->out;
    if (answer->is_json)
        iotide_json_array(&answer->json, NULL);
    for (size_t i = 0; answer->is_csv && i < answer->count; i++)
        iotide_csv_text(&answer->csv, answer->names[i]);
    if (answer->is_csv)
        iotide_csv_end_row(&answer->csv);
    for (size_t i = 0; i < answer->count && i < IOTIDE_GRID_MOST_COLUMNS; i++)
        answer->columns[i] = (struct iotide_grid_column){answer->names[i], IOTIDE_ALIGN_RIGHT};
}

/* Most readers of JSON keep one of two equal keys, so a repeated name gets its column's number. */
static void put_json(struct iotide_answer *answer, size_t column, struct iotide_value_cell cell)
{
    struct iotide_json *json = &answer->json;
    const char *key = answer->names[column];
    char numbered[256];
    for (size_t i = 0; i < column && key != numbered; i++) {
        if (strcmp(answer->names[i], key) == 0) {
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
    if (column + 1 == answer->count)
        iotide_json_end(json);
}

static void put_csv(struct iotide_answer *answer, size_t column, struct iotide_value_cell cell)
{
    if (cell.type == IOTIDE_VALUE_INT)
        iotide_csv_int(&answer->csv, cell.whole);
    else if (cell.type == IOTIDE_VALUE_DOUBLE)
        iotide_csv_double(&answer->csv, cell.real);
    else
        iotide_csv_text(&answer->csv, cell.text);
    if (column + 1 == answer->count)
        iotide_csv_end_row(&answer->csv);
}

static void print_page(struct iotide_answer *answer)
{
    answer->failed |= iotide_grid_print(&answer->grid, answer->screen) < 0;
    answer->grid = (struct iotide_grid){0};
}

/* Rows too wide for a table are shown a line a column. */
static void put_line(const struct iotide_answer *answer, size_t column, const char *text)
{
    const struct iotide_screen *screen = answer->screen;
    fputs(column == 0 && answer->cells > 1 ? "\n  " : "  ", screen->out);
    size_t used = iotide_screen_print(screen, IOTIDE_STYLE_STRONG, answer->names[column]);
    fprintf(screen->out, "%*s", used < NAME_COLUMN ? (int)(NAME_COLUMN - used) : 1, "");
    iotide_screen_print(screen, IOTIDE_STYLE_PLAIN, text);
    fputc('\n', screen->out);
}

static void put_text(struct iotide_answer *answer, size_t column, struct iotide_value_cell cell)
{
    char number[32] = "-";
    if (cell.type == IOTIDE_VALUE_INT)
        snprintf(number, sizeof number, "%" PRId64, cell.whole);
    if (cell.type == IOTIDE_VALUE_DOUBLE)
        snprintf(number, sizeof number, "%.13g", cell.real);
    const char *text = cell.text && *cell.text ? cell.text : cell.text ? "''" : number;
    if (answer->count > IOTIDE_GRID_MOST_COLUMNS) {
        put_line(answer, column, text);
        return;
    }
    answer->grid.columns = answer->columns;
    answer->grid.column_count = answer->count;
    answer->grid.whole = true;
    if (cell.text)
        answer->columns[column].align = IOTIDE_ALIGN_LEFT;
    iotide_grid_cell(&answer->grid, text);
    if (answer->grid.cell_count == PAGE_ROWS * answer->count)
        print_page(answer);
}

void iotide_answer_cell(struct iotide_answer *answer, struct iotide_value_cell cell)
{
    size_t column = answer->cells++ % answer->count;
    (answer->is_json ? put_json : answer->is_csv ? put_csv : put_text)(answer, column, cell);
}

int iotide_answer_end(struct iotide_answer *answer)
{
    if (answer->is_json)
        iotide_json_end(&answer->json);
    else if (!answer->is_csv && !answer->cells)
        fputs("  no rows\n", answer->screen->out);
    print_page(answer);
    return answer->failed ? -1 : 0;
}
