/* darshan_totals.c: darshan-parser's --total. Scripts compare the two outputs, so this follows that
 * program even where model/combine.c is more careful: in adding counters that were not measured,
 * and in merging the commonest values. */

#include "analysis/darshan_metrics.h"

enum { SLOTS = 4 };

struct darshan_totals {
    const struct iotide_darshan_view *view;
    const struct iotide_table *table;
    enum iotide_layer layer;
    const struct iotide_darshan_cells *counters;
    size_t count;
    int64_t *cells;
};

/* The counter's index in `counters`, or `count` if this layout lacks it. */
static size_t index_of(const struct darshan_totals *totals, enum iotide_counter_id id)
{
    const char *name = iotide_counter_name(id);
    size_t at = 0;
    while (at < totals->count && strcmp(totals->counters[at].name, name) != 0)
        at++;
    return at;
}

static int64_t total_of_ints(const struct darshan_totals *totals,
                             const struct iotide_darshan_cells *from)
{
    bool may_go_negative =
        totals->layer == IOTIDE_LAYER_STDIO || totals->layer == IOTIDE_LAYER_MPIIO;
    enum iotide_merge merge = from->counter->merge;
    int64_t total = 0;
    for (size_t row = 0; row < totals->table->row_count; row++) {
        int64_t value = iotide_darshan_cell(from, row);
        if (merge == IOTIDE_MERGE_SUM) {
            total = iotide_wrapping_add(total, value);
            total = total < 0 && !may_go_negative ? IOTIDE_UNKNOWN : total;
        } else if (merge == IOTIDE_MERGE_ANY || (merge == IOTIDE_MERGE_MAX && value > total)) {
            total = value;
        }
    }
    return total;
}

static double total_of_doubles(const struct darshan_totals *totals,
                               const struct iotide_darshan_cells *from)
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

/* The size of the slowest call comes from the first row that has the longest time. */
static void total_slowest_size(const struct darshan_totals *totals, enum iotide_counter_id size_id,
                               enum iotide_counter_id time_id)
{
    size_t size = index_of(totals, size_id), time = index_of(totals, time_id);
    if (size == totals->count || time == totals->count || !totals->cells[time])
        return;
    size_t row = 0;
    while (iotide_darshan_cell(&totals->counters[time], row) != totals->cells[time])
        row++;
    totals->cells[size] = iotide_darshan_cell(&totals->counters[size], row);
}

/* Merges one row's four commonest values into the total's. Each array holds four values and then
 * their four counts. */
static void add_commonest(int64_t *values, const int64_t *more)
{
    int64_t *counts = values + SLOTS;
    bool is_known[SLOTS] = {false};
    for (int i = 0; i < SLOTS * SLOTS; i++) {
        int from = i / SLOTS, to = i % SLOTS;
        if (values[to] == more[from]) {
            counts[to] = iotide_wrapping_add(counts[to], more[SLOTS + from]);
            is_known[from] = true;
        }
    }
    for (int from = 0; from < SLOTS; from++) {
        int64_t value = more[from], count = more[SLOTS + from];
        int to = 0;
        while (to < SLOTS && (counts[to] > count || (counts[to] == count && values[to] > value)))
            to++;
        if (is_known[from])
            continue;
        if (value == 0 || to == SLOTS)
            return;
        for (int i = SLOTS - 1; i > to; i--) {
            values[i] = values[i - 1];
            counts[i] = counts[i - 1];
        }
        values[to] = value;
        counts[to] = count;
    }
}

/* Every layout that has totals keeps such a table's eight counters together, from `first` on. */
static void total_commonest(const struct darshan_totals *totals, size_t first)
{
    if (first + 2 * SLOTS > totals->count)
        return;
    for (size_t row = 0; row < totals->table->row_count; row++) {
        int64_t more[2 * SLOTS];
        for (size_t i = 0; i < 2 * SLOTS; i++)
            more[i] = iotide_darshan_cell(&totals->counters[first + i], row);
        if (more[0] || totals->layer != IOTIDE_LAYER_MPIIO)
            add_commonest(&totals->cells[first], more);
    }
}

/* What one process did in a row: its rank, its bytes, and the bits of its I/O time. */
static void rank_cells(const struct darshan_totals *totals, size_t row, int64_t cells[3])
{
    const struct iotide_table *table = totals->table;
    cells[0] = iotide_darshan_rank(totals->view, iotide_table_process(table, row));
    cells[1] =
        iotide_wrapping_add(iotide_table_get_or(table, IOTIDE_COUNTER_BYTES_READ, row, 0),
                            iotide_table_get_or(table, IOTIDE_COUNTER_BYTES_WRITTEN, row, 0));
    cells[2] = iotide_bits_of(
        iotide_double_of(iotide_table_get_or(table, IOTIDE_COUNTER_F_READ_TIME, row, 0)) +
        iotide_double_of(iotide_table_get_or(table, IOTIDE_COUNTER_F_WRITE_TIME, row, 0)) +
        iotide_double_of(iotide_table_get_or(table, IOTIDE_COUNTER_F_META_TIME, row, 0)));
}

static bool is_one_file(const struct iotide_table *table)
{
    for (size_t row = 1; row < table->row_count; row++)
        if (iotide_table_object(table, row) != iotide_table_object(table, 0))
            return false;
    return true;
}

/* Sets the fastest (`sign` -1) or slowest (1) rank, which only a log of one file has. */
static void total_extreme_rank(const struct darshan_totals *totals, enum iotide_counter_id rank,
                               enum iotide_counter_id bytes, enum iotide_counter_id time,
                               double sign)
{
    size_t at[] = {index_of(totals, rank), index_of(totals, bytes), index_of(totals, time)};
    if (at[0] == totals->count || at[1] == totals->count || at[2] == totals->count)
        return;
    totals->cells[at[0]] = totals->cells[at[1]] = IOTIDE_UNKNOWN;
    size_t row_count = is_one_file(totals->table) ? totals->table->row_count : 0;
    for (size_t row = 0; row < row_count; row++) {
        uint32_t process = iotide_table_process(totals->table, row);
        int64_t candidate[3];
        rank_cells(totals, row, candidate);
        for (int i = 0; process == IOTIDE_NONE && i < 3; i++)
            candidate[i] = iotide_darshan_cell(&totals->counters[at[i]], row);
        bool wins = row == 0 || sign * iotide_double_of(candidate[2]) >
                                    sign * iotide_double_of(totals->cells[at[2]]);
        for (int i = 0; wins && i < 3; i++)
            totals->cells[at[i]] = candidate[i];
    }
}

void iotide_darshan_totals(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           const struct iotide_darshan_cells *counters, size_t count,
                           int64_t *totals)
{
    struct darshan_totals all = {view, view->tables[layer], layer, counters, count, totals};
    for (size_t i = 0; i < count; i++)
        totals[i] = iotide_unit_is_double(counters[i].counter->unit)
                        ? iotide_bits_of(total_of_doubles(&all, &counters[i]))
                        : total_of_ints(&all, &counters[i]);
    total_slowest_size(&all, IOTIDE_COUNTER_MAX_READ_TIME_SIZE, IOTIDE_COUNTER_F_MAX_READ_TIME);
    total_slowest_size(&all, IOTIDE_COUNTER_MAX_WRITE_TIME_SIZE, IOTIDE_COUNTER_F_MAX_WRITE_TIME);
    total_commonest(&all, index_of(&all, IOTIDE_COUNTER_ACCESS1_ACCESS));
    total_commonest(&all, index_of(&all, IOTIDE_COUNTER_STRIDE1_STRIDE));
    total_extreme_rank(&all, IOTIDE_COUNTER_FASTEST_RANK, IOTIDE_COUNTER_FASTEST_RANK_BYTES,
                       IOTIDE_COUNTER_F_FASTEST_RANK_TIME, -1);
    total_extreme_rank(&all, IOTIDE_COUNTER_SLOWEST_RANK, IOTIDE_COUNTER_SLOWEST_RANK_BYTES,
                       IOTIDE_COUNTER_F_SLOWEST_RANK_TIME, 1);
}
