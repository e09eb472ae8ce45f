/* result_set.h: rows whose columns are known only at run time, as a table, CSV or JSON.
 *
 * Set the first five fields, start, add every cell row by row, and end.
 */
#ifndef IOTIDE_FLEET_OUTPUT_RESULT_SET_H
#define IOTIDE_FLEET_OUTPUT_RESULT_SET_H

#include "base/json.h"
#include "output/csv.h"
#include "output/grid.h"

struct iotide_value_cell {
    enum { IOTIDE_VALUE_NULL, IOTIDE_VALUE_INT, IOTIDE_VALUE_DOUBLE, IOTIDE_VALUE_TEXT } type;
    int64_t whole;
    double real;
    const char *text;
};

struct iotide_result_set {
    const struct iotide_screen *screen;
    bool is_json, is_csv;
    const char *const *names;
    size_t count;

    size_t cells;
    bool failed;
    struct iotide_json json;
    struct iotide_csv csv;
    struct iotide_grid grid;
    struct iotide_grid_column columns[IOTIDE_GRID_MOST_COLUMNS];
};

void iotide_result_set_start(struct iotide_result_set *set);
void iotide_result_set_cell(struct iotide_result_set *set, struct iotide_value_cell cell);
/* Returns -1 if memory ran out. */
int iotide_result_set_end(struct iotide_result_set *set);

#endif
