/* darshan_totals.c: --total. Scripts compare it with darshan-parser's, so it follows that program
 * where model/combine.c is more careful: over unmeasured counters, and in the commonest values. */
#include <stdio.h>

#include "analysis/darshan_metrics.h"

enum { PLACES = 4 };

struct totals {
    const struct iotide_darshan_view *view;
    const struct iotide_table *table;
    enum iotide_layer layer;
    const struct iotide_darshan_cells *counters;
    size_t count;
    int64_t *cells;
};

/* `count` if there is no such counter. */
static size_t index_of(const struct totals *totals, const char *format, const char *part)
{
    char name[64];
    snprintf(name, sizeof name, format, part, part);
    size_t at = 0;
    while (at < totals->count && strcmp(totals->counters[at].name, name) != 0)
        at++;
    return at;
}

static int64_t total_of_wholes(const struct totals *totals, const struct iotide_darshan_cells *from)
{
    bool may_go_negative =
        totals->layer == IOTIDE_LAYER_STDIO || totals->layer == IOTIDE_LAYER_MPIIO;
    enum iotide_merge merge = from->counter->merge;
    int64_t total = 0;
    for (size_t row = 0; row < totals->table->row_count; row++) {
        int64_t value = iotide_darshan_cell(from, row);
        if (merge == IOTIDE_MERGE_SUM) {
            total = (int64_t)((uint64_t)total + (uint64_t)value);
            total = total < 0 && !may_go_negative ? IOTIDE_UNKNOWN : total;
        } else if (merge == IOTIDE_MERGE_ANY || (merge == IOTIDE_MERGE_MAX && value > total)) {
            total = value;
        }
    }
    return total;
}

static double total_of_reals(const struct totals *totals, const struct iotide_darshan_cells *from)
{
    enum iotide_merge merge = from->counter->merge;
    double total = 0;
    for (size_t row = 0; row < totals->table->row_count; row++) {
        double value = iotide_double_of(iotide_darshan_cell(from, row));
        if (merge == IOTIDE_MERGE_SUM)
            total += value;
        else if ((merge == IOTIDE_MERGE_MAX && value > total) ||
                 (merge == IOTIDE_MERGE_MIN && value > 0 && (total == 0 || value < total)))
            total = value;
    }
    return total;
}

static void total_slowest_size(const struct totals *totals, const char *direction)
{
    size_t size = index_of(totals, "MAX_%s_TIME_SIZE", direction),
           time = index_of(totals, "F_MAX_%s_TIME", direction);
    if (size == totals->count || time == totals->count || !totals->cells[time])
        return;
    size_t row = 0;
    while (iotide_darshan_cell(&totals->counters[time], row) != totals->cells[time])
        row++;
    totals->cells[size] = iotide_darshan_cell(&totals->counters[size], row);
}

/* `values` is followed by the four counts. */
static void add_commonest(int64_t *values, const int64_t *more)
{
    int64_t *counts = values + PLACES;
    bool is_known[PLACES] = {false};
    for (int i = 0; i < PLACES * PLACES; i++) {
        int from = i / PLACES, to = i % PLACES;
        if (values[to] == more[from]) {
            counts[to] = (int64_t)((uint64_t)counts[to] + (uint64_t)more[PLACES + from]);
            is_known[from] = true;
        }
    }
    for (int from = 0; from < PLACES; from++) {
        int64_t value = more[from], count = more[PLACES + from];
        int to = 0;
        while (to < PLACES && (counts[to] > count || (counts[to] == count && values[to] > value)))
            to++;
        if (is_known[from])
            continue;
        if (value == 0 || to == PLACES)
            return;
        for (int i = PLACES - 1; i > to; i--) {
            values[i] = values[i - 1];
            counts[i] = counts[i - 1];
        }
        values[to] = value;
        counts[to] = count;
    }
}

/* In every layout that has totals, the eight counters of such a table stand together. */
static void total_commonest(const struct totals *totals, const char *table_name)
{
    size_t first = index_of(totals, "%s1_%s", table_name);
    if (first + 2 * PLACES > totals->count)
        return;
    for (size_t row = 0; row < totals->table->row_count; row++) {
        int64_t more[2 * PLACES];
        for (size_t i = 0; i < 2 * PLACES; i++)
            more[i] = iotide_darshan_cell(&totals->counters[first + i], row);
        if (more[0] || totals->layer != IOTIDE_LAYER_MPIIO)
            add_commonest(&totals->cells[first], more);
    }
}

static int64_t cell_named(const struct totals *totals, const char *name, size_t row)
{
    const struct iotide_column *column = iotide_table_find_named(totals->table, name);
    return column ? iotide_column_get(column, row) : 0;
}

static bool is_one_file(const struct iotide_table *table)
{
    for (size_t row = 1; row < table->row_count; row++)
        if (iotide_table_object(table, row) != iotide_table_object(table, 0))
            return false;
    return true;
}

/* `sign` is -1 for the fastest rank and 1 for the slowest. */
static void total_extreme_rank(const struct totals *totals, const char *which, double sign)
{
    size_t at[] = {index_of(totals, "%s_RANK", which), index_of(totals, "%s_RANK_BYTES", which),
                   index_of(totals, "F_%s_RANK_TIME", which)};
    if (at[0] == totals->count || at[1] == totals->count || at[2] == totals->count)
        return;
    totals->cells[at[0]] = totals->cells[at[1]] = IOTIDE_UNKNOWN;
    size_t row_count = is_one_file(totals->table) ? totals->table->row_count : 0;
    for (size_t row = 0; row < row_count; row++) {
        uint32_t process = iotide_table_process(totals->table, row);
        int64_t offer[] = {
            iotide_darshan_rank(totals->view, process),
            (int64_t)((uint64_t)cell_named(totals, "BYTES_READ", row) +
                      (uint64_t)cell_named(totals, "BYTES_WRITTEN", row)),
            iotide_bits_of(iotide_double_of(cell_named(totals, "F_READ_TIME", row)) +
                           iotide_double_of(cell_named(totals, "F_WRITE_TIME", row)) +
                           iotide_double_of(cell_named(totals, "F_META_TIME", row)))};
        for (int i = 0; process == IOTIDE_NONE && i < 3; i++)
            offer[i] = iotide_darshan_cell(&totals->counters[at[i]], row);
        bool wins = row == 0 || sign * iotide_double_of(offer[2]) >
                                    sign * iotide_double_of(totals->cells[at[2]]);
        for (int i = 0; wins && i < 3; i++)
            totals->cells[at[i]] = offer[i];
    }
}

void iotide_darshan_totals(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           const struct iotide_darshan_cells *counters, size_t count,
                           int64_t *totals)
{
    struct totals all = {view, view->tables[layer], layer, counters, count, totals};
    for (size_t i = 0; i < count; i++)
        totals[i] = iotide_unit_is_double(counters[i].counter->unit)
                        ? iotide_bits_of(total_of_reals(&all, &counters[i]))
                        : total_of_wholes(&all, &counters[i]);
    total_slowest_size(&all, "READ");
    total_slowest_size(&all, "WRITE");
    total_commonest(&all, "ACCESS");
    total_commonest(&all, "STRIDE");
    total_extreme_rank(&all, "FASTEST", -1);
    total_extreme_rank(&all, "SLOWEST", 1);
}
