/* combine.c: groups a table's rows by object and owner, and merges each group column by column. */
#include "model/combine.h"

#include <stdio.h>
#include <stdlib.h>

#include "model/row_groups.h"

uint32_t *iotide_rank_leaders(const struct iotide_job *job)
{
    uint32_t *leaders = calloc(job->processes.count + 1, sizeof *leaders);
    struct iotide_map by_rank = {0};
    for (uint32_t i = 0; leaders && i < job->processes.count; i++) {
        int64_t rank = job->processes.items[i].rank;
        uint64_t key = rank < 0 ? UINT64_MAX : (uint64_t)rank;
        uint32_t leader = iotide_map_get(&by_rank, key);
        leaders[i] = leader == IOTIDE_NONE ? i : leader;
        if (iotide_map_put(&by_rank, key, leaders[i]) < 0) {
            free(leaders);
            leaders = NULL;
        }
    }
    iotide_map_free(&by_rank);
    return leaders;
}

static int64_t merge_ints(enum iotide_merge merge, int64_t a, int64_t b)
{
    int64_t sum;
    switch (merge) {
    case IOTIDE_MERGE_SUM:
        return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? IOTIDE_UNKNOWN : sum;
    case IOTIDE_MERGE_MAX:
        return b > a ? b : a;
    case IOTIDE_MERGE_MIN:
        return b > 0 && (a <= 0 || b < a) ? b : a;
    case IOTIDE_MERGE_ANY:
        return (a == 0 || a == IOTIDE_UNKNOWN) && b ? b : a;
    default:
        return a;
    }
}

static int64_t merge_doubles(enum iotide_merge merge, int64_t a_bits, int64_t b_bits)
{
    double a = iotide_double_of(a_bits), b = iotide_double_of(b_bits);
    switch (merge) {
    case IOTIDE_MERGE_SUM:
        return iotide_bits_of(a == IOTIDE_UNKNOWN || b == IOTIDE_UNKNOWN ? IOTIDE_UNKNOWN : a + b);
    case IOTIDE_MERGE_MAX:
        return b > a ? b_bits : a_bits;
    case IOTIDE_MERGE_MIN:
        return b > 0 && (a <= 0 || b < a) ? b_bits : a_bits;
    case IOTIDE_MERGE_ANY:
        return a > 0 ? a_bits : b_bits;
    default:
        return a_bits;
    }
}

/* For a counter such as MAX_READ_TIME_SIZE, the column of its time (F_MAX_READ_TIME); else NULL. */
static const struct iotide_column *time_of(const struct iotide_table *table,
                                           const struct iotide_counter_column *column)
{
    char name[64];
    if (column->counter->merge != IOTIDE_MERGE_SLOWEST)
        return NULL;
    snprintf(name, sizeof name, "F_%.*s", (int)(strlen(column->name) - strlen("_SIZE")),
             column->name);
    return iotide_table_find_named(table, name);
}

static int combine_column(const struct iotide_row_groups *groups,
                          const struct iotide_counter_column *from)
{
    struct iotide_column *to = iotide_table_column_named(groups->to, from->name);
    const struct iotide_column *time = time_of(groups->from, from);
    enum iotide_merge merge = from->counter->merge;
    bool is_double = iotide_unit_is_double(from->counter->unit);
    for (size_t group = 0; to && group < groups->to->row_count; group++) {
        uint32_t slowest = groups->rows[groups->starts[group]];
        int64_t value = iotide_column_get(&from->cells, slowest);
        for (uint32_t at = groups->starts[group] + 1; at < groups->starts[group + 1]; at++) {
            uint32_t row = groups->rows[at];
            int64_t next = iotide_column_get(&from->cells, row);
            if (time &&
                iotide_column_get_double(time, row) > iotide_column_get_double(time, slowest)) {
                slowest = row;
                value = next;
            }
            value = is_double ? merge_doubles(merge, value, next) : merge_ints(merge, value, next);
        }
        if (iotide_column_set(to, group, value) < 0)
            return -1;
    }
    return to ? 0 : -1;
}

/* Adds the rows of `to`, and replaces each row's owner by its group. */
static int number_groups(const struct iotide_row_groups *groups, uint32_t *owners)
{
    struct iotide_map by_key = {0};
    int result = 0;
    for (size_t row = 0; result == 0 && row < groups->from->row_count; row++) {
        uint32_t object = iotide_table_object(groups->from, row);
        uint64_t key = (uint64_t)object << 32 | owners[row];
        uint32_t group = iotide_map_get(&by_key, key);
        if (group == IOTIDE_NONE) {
            group = iotide_table_add_row(groups->to, object, owners[row]);
            result = group == IOTIDE_NONE ? -1 : iotide_map_put(&by_key, key, group);
        }
        owners[row] = group;
    }
    iotide_map_free(&by_key);
    return result;
}

static int sort_rows(struct iotide_row_groups *groups, const uint32_t *group_of_row)
{
    size_t row_count = groups->from->row_count, group_count = groups->to->row_count;
    groups->rows = calloc(row_count + 1, sizeof *groups->rows);
    groups->starts = calloc(group_count + 2, sizeof *groups->starts);
    if (!groups->rows || !groups->starts)
        return -1;
    for (size_t row = 0; row < row_count; row++)
        groups->starts[group_of_row[row] + 2]++;
    for (size_t group = 0; group < group_count; group++)
        groups->starts[group + 2] += groups->starts[group + 1];
    for (uint32_t row = 0; row < row_count; row++)
        groups->rows[groups->starts[group_of_row[row] + 1]++] = row;
    return 0;
}

/* `owners` gives the process that each row will belong to. This function frees it. */
static int combine(struct iotide_row_groups groups, uint32_t *owners)
{
    groups.to->partial = groups.from->partial;
    bool failed = !owners || number_groups(&groups, owners) < 0 || sort_rows(&groups, owners) < 0;
    for (size_t i = 0; !failed && i < groups.from->columns.count; i++)
        failed = combine_column(&groups, groups.from->columns.items[i]) < 0;
    failed = failed || iotide_combine_commonest(&groups, "ACCESS", "SIZES_UNTALLIED") < 0 ||
             iotide_combine_commonest(&groups, "STRIDE", "STRIDES_UNTALLIED") < 0 ||
             iotide_combine_rank_metrics(&groups) < 0;
    free(owners);
    free(groups.rows);
    free(groups.starts);
    return failed ? -1 : 0;
}

int iotide_table_by_rank(const struct iotide_job *job, const struct iotide_table *from,
                         const uint32_t *leaders, struct iotide_table *to)
{
    uint32_t *owners = calloc(from->row_count + 1, sizeof *owners);
    for (size_t row = 0; owners && row < from->row_count; row++) {
        uint32_t process = iotide_table_process(from, row);
        owners[row] = leaders && process != IOTIDE_NONE ? leaders[process] : process;
    }
    return combine((struct iotide_row_groups){job, from, to, NULL, NULL}, owners);
}

/* Each row's owner: IOTIDE_NONE if several ranks used its object, otherwise its own process. The
 * first pass finds the shared objects. Rows of a process with no rank are never folded. */
static uint32_t *shared_owners(const struct iotide_job *job, const struct iotide_table *table,
                               const uint32_t *leaders)
{
    const uint32_t unused = 0, shared = IOTIDE_NONE;
    uint32_t *owners = calloc(table->row_count + 1, sizeof *owners);
    uint32_t *users = calloc(job->objects.count + 1, sizeof *users); /* or a leader plus one */
    for (int pass = 0; owners && users && pass < 2; pass++) {
        for (size_t row = 0; row < table->row_count; row++) {
            uint32_t process = owners[row] = iotide_table_process(table, row);
            if (process != IOTIDE_NONE && job->processes.items[process].rank < 0)
                continue;
            uint32_t *user = &users[iotide_table_object(table, row)];
            uint32_t this_one = process == IOTIDE_NONE ? shared : leaders[process] + 1;
            *user = *user == unused || *user == this_one ? this_one : shared;
            owners[row] = *user == shared ? IOTIDE_NONE : process;
        }
    }
    if (!users) {
        free(owners);
        return NULL;
    }
    free(users);
    return owners;
}

int iotide_job_fold_shared(struct iotide_job *job)
{
    uint32_t *leaders = iotide_rank_leaders(job);
    int result = leaders ? 0 : -1;
    for (int layer = 0; result == 0 && layer < IOTIDE_LAYER_COUNT; layer++) {
        struct iotide_table *table = &job->layers[layer], folded = {0};
        if (iotide_layer_role(layer) == IOTIDE_ROLE_FACTS || !table->row_count)
            continue;
        result = combine((struct iotide_row_groups){job, table, &folded, NULL, NULL},
                         shared_owners(job, table, leaders));
        iotide_table_free(table);
        *table = folded;
    }
    free(leaders);
    return result;
}
