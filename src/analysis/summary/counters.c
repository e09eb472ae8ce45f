/* counters.c: sums families of counters over the job: sizes, latencies and kinds of failure. */
#include <stdlib.h>

#include "analysis/summary/steps.h"
#include "base/extremes.h"

static struct iotide_time_range percentile(const int64_t *bins, double share)
{
    double total = 0, below = iotide_max(0, (double)bins[0]);
    for (size_t bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++)
        total += iotide_max(0, (double)bins[bin]);
    struct iotide_time_range range = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN};
    if (total <= 0)
        return range;
    unsigned bin = 0;

    while (below < share * total && bin + 1 < IOTIDE_LATENCY_BIN_COUNT)
        below += iotide_max(0, (double)bins[++bin]);
    range.low_s = (double)iotide_latency_bin_start(bin) / 1e9;
    if (bin + 1 < IOTIDE_LATENCY_BIN_COUNT)
        range.high_s = (double)iotide_latency_bin_start(bin + 1) / 1e9;
    return range;
}

void iotide_summarise_histograms(struct iotide_summary *summary)
{
    const struct iotide_rollup *rollup = &summary->rollup;
    struct iotide_histograms sums = iotide_rollup_histograms(rollup, rollup->counted);
    memcpy(summary->sizes, sums.sizes, sizeof summary->sizes);
    for (size_t activity = 0; activity < IOTIDE_ACTIVITY_COUNT; activity++) {
        /* No counter has the slowest metadata call. */
        double slowest_s =
            activity == IOTIDE_METADATA
                ? 0
                : iotide_rollup_max(rollup, rollup->counted,
                                    iotide_counter_for(IOTIDE_COUNTER_F_MAX_READ_TIME, activity));
        summary->latencies[activity] = (struct iotide_latency){
            percentile(sums.latencies[activity], 0.5), percentile(sums.latencies[activity], 0.99),
            slowest_s > 0 ? slowest_s : IOTIDE_UNKNOWN};
    }
}

static int add_failure(struct iotide_summary *summary, const char *name, int64_t count)
{
    struct iotide_failure *failure = NULL;
    for (size_t i = 0; !failure && i < summary->failures.count; i++)
        if (strcmp(summary->failures.items[i].name, name) == 0)
            failure = &summary->failures.items[i];
    if (!failure && !(failure = iotide_push(&summary->failures)))
        return -1;
    *failure = (struct iotide_failure){name, iotide_known_sum(failure->count, count)};
    return 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct iotide_failure *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

int iotide_summarise_failures(struct iotide_summary *summary)
{
    static const char PREFIX[] = "FAILED_";
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &summary->job->layers[layer];
        for (size_t i = 0; summary->layers[layer].counted && i < table->columns.count; i++) {
            const struct iotide_counter_column *column = table->columns.items[i];
            if (strncmp(column->name, PREFIX, strlen(PREFIX)) != 0)
                continue;
            int64_t count = iotide_table_column_sum(table, &column->cells);
            if (count && add_failure(summary, column->name + strlen(PREFIX), count) < 0)
                return -1;
        }
    }
    if (summary->failures.count)
        qsort(summary->failures.items, summary->failures.count, sizeof *summary->failures.items,
              commonest_first);
    return 0;
}
