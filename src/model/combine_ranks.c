/* combine_ranks.c: the fastest and slowest rank of a shared file, and the variance over its ranks.
 */
#include <stdlib.h>

#include "model/row_groups.h"

enum { FASTEST, SLOWEST, ENDS };

static const char *const NAMES[ENDS][3] = {
    {"FASTEST_RANK", "FASTEST_RANK_BYTES", "F_FASTEST_RANK_TIME"},
    {"SLOWEST_RANK", "SLOWEST_RANK_BYTES", "F_SLOWEST_RANK_TIME"},
};
static const char *const VARIANCE_NAMES[] = {"F_VARIANCE_RANK_TIME", "F_VARIANCE_RANK_BYTES"};

struct share {
    int64_t rank;
    uint64_t bytes;
    double time_s;
};

struct figures {
    const struct iotide_row_groups *groups;
    const struct iotide_column *bytes[2], *times[3], *folded[ENDS][3];
    struct iotide_column *ends[ENDS][3], *variances[2];
    IOTIDE_ARRAY(struct share) shares;
    struct iotide_map share_by_rank;
    bool has_folded_row; /* whose ranks are known only by their two ends */
};

static int add_folded_row(struct figures *figures, uint32_t row)
{
    figures->has_folded_row = true;
    for (int end = 0; end < ENDS; end++) {
        const struct iotide_column *const *stored = figures->folded[end];
        struct share *share = iotide_push(&figures->shares);
        if (!share)
            return -1;
        *share = (struct share){iotide_column_get_or(stored[0], row, 0),
                                (uint64_t)iotide_column_get_or(stored[1], row, 0),
                                iotide_double_of(iotide_column_get_or(stored[2], row, 0))};
    }
    return 0;
}

static int add_row(struct figures *figures, uint32_t row)
{
    uint32_t process = iotide_table_process(figures->groups->from, row);
    if (process == IOTIDE_NONE)
        return add_folded_row(figures, row);
    int64_t rank = figures->groups->job->processes.items[process].rank;
    uint32_t index = iotide_map_get(&figures->share_by_rank, (uint64_t)rank);
    if (index >= figures->shares.count) {
        index = (uint32_t)figures->shares.count;
        if (!iotide_push(&figures->shares) ||
            iotide_map_put(&figures->share_by_rank, (uint64_t)rank, index) < 0)
            return -1;
    }
    struct share *share = &figures->shares.items[index];
    share->rank = rank;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(figures->bytes); i++)
        share->bytes += (uint64_t)iotide_column_get_or(figures->bytes[i], row, 0);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(figures->times); i++)
        share->time_s += iotide_double_of(iotide_column_get_or(figures->times[i], row, 0));
    return 0;
}

static double variance(const struct figures *figures, bool of_bytes)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < figures->shares.count; i++) {
        const struct share *share = &figures->shares.items[i];
        double value = of_bytes ? (double)share->bytes : share->time_s, step = value - mean;
        mean += step / (double)(i + 1);
        squares += step * (value - mean);
    }
    return figures->has_folded_row ? IOTIDE_UNKNOWN : squares / (double)figures->shares.count;
}

static int store(const struct figures *figures, size_t group)
{
    struct share ends[ENDS] = {0};
    for (size_t i = 0; i < figures->shares.count; i++) {
        const struct share *share = &figures->shares.items[i];
        if (i == 0 || share->time_s < ends[FASTEST].time_s)
            ends[FASTEST] = *share;
        if (i == 0 || share->time_s > ends[SLOWEST].time_s)
            ends[SLOWEST] = *share;
    }
    int result = 0;
    for (int end = 0; end < ENDS; end++)
        result |= iotide_column_set(figures->ends[end][0], group, ends[end].rank) |
                  iotide_column_set(figures->ends[end][1], group, (int64_t)ends[end].bytes) |
                  iotide_column_set_double(figures->ends[end][2], group, ends[end].time_s);
    for (int i = 0; i < 2; i++)
        if (figures->variances[i])
            result |= iotide_column_set_double(figures->variances[i], group, variance(figures, i));
    return result;
}

/* A layer that keeps the two ends but no variances stays so. */
static int add_columns(struct figures *figures)
{
    const struct iotide_table *from = figures->groups->from;
    bool with_variances = iotide_table_find_named(from, VARIANCE_NAMES[0]) ||
                          !iotide_table_find_named(from, NAMES[0][0]);
    for (int i = 0; i < 3 * ENDS; i++) {
        const char *name = NAMES[i / 3][i % 3];
        figures->folded[i / 3][i % 3] = iotide_table_find_named(from, name);
        if (!(figures->ends[i / 3][i % 3] = iotide_table_column_named(figures->groups->to, name)))
            return -1;
    }
    for (int i = 0; with_variances && i < 2; i++)
        if (!(figures->variances[i] =
                  iotide_table_column_named(figures->groups->to, VARIANCE_NAMES[i])))
            return -1;
    return 0;
}

int iotide_combine_rank_metrics(const struct iotide_row_groups *groups)
{
    const struct iotide_table *from = groups->from;
    struct figures figures = {.groups = groups,
                              .bytes = {iotide_table_find(from, IOTIDE_COUNTER_BYTES_READ),
                                        iotide_table_find(from, IOTIDE_COUNTER_BYTES_WRITTEN)},
                              .times = {iotide_table_find(from, IOTIDE_COUNTER_F_READ_TIME),
                                        iotide_table_find(from, IOTIDE_COUNTER_F_WRITE_TIME),
                                        iotide_table_find(from, IOTIDE_COUNTER_F_META_TIME)}};
    int result = 0;
    for (size_t group = 0; figures.times[0] && !result && group < groups->to->row_count; group++) {
        if (iotide_table_process(groups->to, group) != IOTIDE_NONE ||
            groups->starts[group + 1] - groups->starts[group] < 2)
            continue;
        if (!figures.ends[0][0])
            result = add_columns(&figures);
        for (uint32_t at = groups->starts[group]; at < groups->starts[group + 1]; at++)
            result |= add_row(&figures, groups->rows[at]);
        result = result ? result : store(&figures, group);
        figures.shares.count = 0;
        figures.has_folded_row = false;
        iotide_map_free(&figures.share_by_rank);
    }
    free(figures.shares.items);
    return result;
}
