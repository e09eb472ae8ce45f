/* result_set.h: rows whose columns are known only at run time, as text, CSV or JSON.
 *
 * Unlike a plain table (output/table.h), a result set may have any column names, and any number
 * of rows and columns. Set the first four fields, start, add every cell row by row, and end. A
 * cell's `format` is ignored.
 */
#ifndef IOTIDE_FLEET_OUTPUT_RESULT_SET_H
#define IOTIDE_FLEET_OUTPUT_RESULT_SET_H

#include "output/table.h"

struct iotide_result_set {
    const struct iotide_screen *screen;
    enum iotide_table_form form;
    const char *const *names;
    size_t count;

    size_t cells;
    bool failed;
    struct iotide_json json;
    struct iotide_table_writer data; /* for JSON and CSV */
    struct iotide_grid grid;
    struct iotide_grid_column columns[IOTIDE_GRID_MOST_COLUMNS];
};

void iotide_result_set_start(struct iotide_result_set *set);
void iotide_result_set_cell(struct iotide_result_set *set, struct iotide_table_cell cell);
/* Returns -1 if memory ran out. */
int iotide_result_set_end(struct iotide_result_set *set);

#endif
