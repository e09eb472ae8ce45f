#include "analysis/advice/costs.h"

#include <math.h>

enum { SYNC_BYTES = 256 * IOTIDE_KIB, STATS_AN_OPEN = 3 };
static const double BEST_BYTES_PER_S = 2e9, LIGHT_CALL = 0.1;

double iotide_call_bytes(const struct iotide_file_stats *file)
{
    return (file->is_remote ? 256 : 4) * IOTIDE_KIB;
}

double iotide_jump_bytes(const struct iotide_file_stats *file)
{
    return (file->is_remote ? 512 : 64) * IOTIDE_KIB;
}

double iotide_jumps(const struct iotide_file_layer_stats *stats, size_t direction)
{
    double following =
        iotide_stats_sum(stats, iotide_counter_for(IOTIDE_COUNTER_CONSEC_READS, direction));
    double firsts = iotide_max(stats->opens, (double)stats->row_count);
    return following < 0 ? IOTIDE_UNKNOWN
                         : iotide_max(0, stats->transfers[direction] - following - firsts);
}

/* Only libcurl's ranges are counted; others show as reads of less than the object. */
bool iotide_reads_ranges(const struct iotide_file_layer_stats *stats)
{
    double reads = stats->transfers[IOTIDE_READING];
    return iotide_stats_count(stats, IOTIDE_COUNTER_RANGES) > 0 ||
           (reads > 0 && iotide_stats_bytes(stats, IOTIDE_READING) * 2 <=
                             reads * stats->extents[IOTIDE_READING]);
}

double iotide_collective_calls(const struct iotide_file_layer_stats *stats, size_t direction)
{
    return iotide_stats_count(stats, iotide_counter_for(IOTIDE_COUNTER_COLL_READS, direction)) +
           iotide_stats_count(stats, iotide_counter_for(IOTIDE_COUNTER_SPLIT_READS, direction));
}

static double syncs_of(const struct iotide_file_layer_stats *stats)
{
    return iotide_stats_count(stats, IOTIDE_COUNTER_FSYNCS) +
           iotide_stats_count(stats, IOTIDE_COUNTER_FDSYNCS);
}

/* Syncs are in the time of writes but not in their histogram, so that tells the two apart. */
double iotide_sync_share(const struct iotide_file_layer_stats *stats)
{
    double syncs = syncs_of(stats),
           writes = iotide_max(0, iotide_stats_calls(stats, IOTIDE_WRITING));
    if (!(syncs > 0))
        return 0;
    double binned = 0, binned_s = 0, seconds = stats->usage.seconds[IOTIDE_WRITING];
    for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++) {
        double count =
            (double)iotide_stats_column_sum(stats, stats->view->latencies[IOTIDE_WRITING][bin]);
        double ns = (double)(iotide_latency_bin_start(bin) + iotide_latency_bin_start(bin + 1)) / 2;
        binned += iotide_max(0, count);
        binned_s += iotide_max(0, count) * ns / 1e9;
    }
    if (binned >= writes && seconds > 0)
        return iotide_max(0, 1 - binned_s / seconds);
    double rest =
        writes * 4 * IOTIDE_KIB + iotide_max(0, iotide_stats_bytes(stats, IOTIDE_WRITING));
    return syncs * SYNC_BYTES / (syncs * SYNC_BYTES + rest);
}

double iotide_spared_share(const struct iotide_file_layer_stats *stats, size_t direction,
                           double spared, double cost_bytes)
{
    double bytes = iotide_max(0, iotide_stats_bytes(stats, direction));
    double calls = iotide_max(spared, stats->transfers[direction]);
    double share = spared * cost_bytes / (calls * cost_bytes + bytes);
    double moving = direction == IOTIDE_WRITING ? 1 - iotide_sync_share(stats) : 1;
    double moving_s = stats->usage.seconds[direction] * moving;
    if (moving_s > 0)
        share = iotide_min(share, 1 - bytes / BEST_BYTES_PER_S / moving_s);
    return share * moving;
}

struct iotide_metadata_calls iotide_metadata_calls(const struct iotide_file_layer_stats *stats)
{
    const int64_t *metrics = stats->usage.metrics;
    double opens = iotide_max(0, (double)metrics[IOTIDE_OPENS]);
    double light = iotide_stats_count(stats, IOTIDE_COUNTER_SEEKS) +
                   iotide_stats_count(stats, IOTIDE_COUNTER_READDIRS) +
                   iotide_stats_count(stats, IOTIDE_COUNTER_FLUSHES);
    struct iotide_metadata_calls calls = {
        .opening = opens + iotide_stats_count(stats, IOTIDE_COUNTER_CLOSES) +
                   iotide_min(iotide_max(0, (double)metrics[IOTIDE_STATS]), STATS_AN_OPEN * opens),
        .failed = iotide_max(0, (double)metrics[IOTIDE_ERRORS])};
    if (stats->view->counters[IOTIDE_COUNTER_CLOSES])
        light += iotide_stats_count(stats, IOTIDE_COUNTER_DUPS) +
                 iotide_stats_count(stats, IOTIDE_COUNTER_FILENOS) +
                 iotide_stats_count(stats, IOTIDE_COUNTER_FDOPENS);
    double moving = iotide_max(0, (double)metrics[IOTIDE_READS]) +
                    iotide_max(0, (double)metrics[IOTIDE_WRITES]) + syncs_of(stats);
    calls.queries = iotide_max(0, (double)metrics[IOTIDE_OPERATIONS] - moving - light -
                                      calls.opening - calls.failed);
    calls.weight = iotide_max(1, calls.opening + calls.queries + calls.failed + light * LIGHT_CALL);
    return calls;
}
