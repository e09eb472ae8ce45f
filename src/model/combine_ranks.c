/* combine_ranks.c: when a shared file's rows are folded, stores its fastest and slowest rank and
 * the variance over its ranks. */
#include <stdlib.h>

#include "model/row_groups.h"
#include "model/shared_files.h"

static int64_t int_at(const struct iotide_table *table, size_t row, enum iotide_counter_id counter)
{
    return iotide_table_get_or(table, counter, row, 0);
}

static struct iotide_rank_share share_of_row(const struct iotide_row_groups *groups, uint32_t row)
{
    const struct iotide_table *from = groups->from;
    struct iotide_rank_share share = {
        .rank = groups->job->processes.items[iotide_table_process(from, row)].rank,
        .bytes = iotide_known_sum(int_at(from, row, IOTIDE_COUNTER_BYTES_READ),
                                  int_at(from, row, IOTIDE_COUNTER_BYTES_WRITTEN))};
    for (size_t activity = 0; activity < IOTIDE_ACTIVITY_COUNT; activity++)
        share.seconds += iotide_double_of(
            int_at(from, row, iotide_counter_for(IOTIDE_COUNTER_F_READ_TIME, activity)));
    return share;
}

/* `shares` has room for the group's rows. A row that is folded already tells only its fastest and
 * slowest rank, so with one in the group the variances are unknown. */
static struct iotide_shared_file compare_group(const struct iotide_row_groups *groups, size_t group,
                                               struct iotide_rank_share *shares)
{
    const uint32_t *first = &groups->rows[groups->starts[group]],
                   *end = &groups->rows[groups->starts[group + 1]];
    size_t count = 0;
    for (const uint32_t *row = first; row < end; row++)
        if (iotide_table_process(groups->from, *row) != IOTIDE_NONE)
            shares[count++] = share_of_row(groups, *row);
    struct iotide_shared_file file = iotide_compare_ranks(shares, count);
    for (const uint32_t *row = first; row < end; row++) {
        if (iotide_table_process(groups->from, *row) != IOTIDE_NONE)
            continue;
        struct iotide_shared_file folded = iotide_folded_ranks(groups->from, *row);
        if (!file.ranks || folded.fastest.seconds < file.fastest.seconds)
            file.fastest = folded.fastest;
        if (!file.ranks || folded.slowest.seconds > file.slowest.seconds)
            file.slowest = folded.slowest;
        file.ranks = IOTIDE_UNKNOWN;
        file.time_variance = file.bytes_variance = IOTIDE_UNKNOWN;
    }
    return file;
}

static int store(const struct iotide_row_groups *groups, size_t group,
                 struct iotide_shared_file file)
{
    const struct {
        enum iotide_counter_id counter;
        int64_t cell;
    } cells[] = {{IOTIDE_COUNTER_FASTEST_RANK, file.fastest.rank},
                 {IOTIDE_COUNTER_FASTEST_RANK_BYTES, file.fastest.bytes},
                 {IOTIDE_COUNTER_F_FASTEST_RANK_TIME, iotide_bits_of(file.fastest.seconds)},
                 {IOTIDE_COUNTER_SLOWEST_RANK, file.slowest.rank},
                 {IOTIDE_COUNTER_SLOWEST_RANK_BYTES, file.slowest.bytes},
                 {IOTIDE_COUNTER_F_SLOWEST_RANK_TIME, iotide_bits_of(file.slowest.seconds)},
                 {IOTIDE_COUNTER_F_VARIANCE_RANK_TIME, iotide_bits_of(file.time_variance)},
                 {IOTIDE_COUNTER_F_VARIANCE_RANK_BYTES, iotide_bits_of(file.bytes_variance)}};
    /* A layer that keeps the two ranks without the variances gains no variances. */
    bool with_variances = iotide_table_find(groups->from, IOTIDE_COUNTER_F_VARIANCE_RANK_TIME) ||
                          !iotide_table_find(groups->from, IOTIDE_COUNTER_FASTEST_RANK);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(cells) - (with_variances ? 0 : 2); i++) {
        struct iotide_column *column = iotide_table_column(groups->to, cells[i].counter);
        if (!column || iotide_column_set(column, group, cells[i].cell) < 0)
            return -1;
    }
    return 0;
}

int iotide_combine_rank_metrics(const struct iotide_row_groups *groups)
{
    if (!iotide_table_find(groups->from, IOTIDE_COUNTER_F_READ_TIME))
        return 0;
    struct iotide_rank_share *shares = calloc(groups->from->row_count + 1, sizeof *shares);
    int status = shares ? 0 : -1;
    for (size_t group = 0; status == 0 && group < groups->to->row_count; group++)
        if (iotide_table_process(groups->to, group) == IOTIDE_NONE &&
            groups->starts[group + 1] - groups->starts[group] > 1)
            status = store(groups, group, compare_group(groups, group, shares));
    free(shares);
    return status;
}
