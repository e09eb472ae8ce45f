#include "analysis/advice/costs.h"

#include <math.h>

enum { SYNC_BYTES = 256 * IOTIDE_KIB, STATS_AN_OPEN = 3 };
static const double BEST_BYTES_PER_S = 2e9, LIGHT_CALL = 0.1;

double iotide_call_bytes(const struct iotide_surveyed_file *file)
{
    return (file->medium == IOTIDE_MEDIUM_REMOTE ? 256 : 4) * IOTIDE_KIB;
}

double iotide_jump_bytes(const struct iotide_surveyed_file *file)
{
    return (file->medium == IOTIDE_MEDIUM_REMOTE ? 512 : 64) * IOTIDE_KIB;
}

double iotide_jumps(const struct iotide_use *use, size_t direction)
{
    double following = iotide_use_sum(use, iotide_clue_for(IOTIDE_CLUE_CONSEC_READS, direction));
    double firsts = iotide_max(use->opens, (double)use->row_count);
    return following < 0 ? IOTIDE_UNKNOWN
                         : iotide_max(0, use->transfers[direction] - following - firsts);
}

/* Only libcurl's ranges are counted; others show as reads of less than the object. */
bool iotide_reads_ranges(const struct iotide_use *use)
{
    double reads = use->transfers[IOTIDE_READING];
    return iotide_use_count(use, IOTIDE_CLUE_RANGES) > 0 ||
           (reads > 0 &&
            iotide_use_bytes(use, IOTIDE_READING) * 2 <= reads * use->extents[IOTIDE_READING]);
}

double iotide_collective_calls(const struct iotide_use *use, size_t direction)
{
    return iotide_use_count(use, iotide_clue_for(IOTIDE_CLUE_COLL_READS, direction)) +
           iotide_use_count(use, iotide_clue_for(IOTIDE_CLUE_SPLIT_READS, direction));
}

static double syncs_of(const struct iotide_use *use)
{
    return iotide_use_count(use, IOTIDE_CLUE_FSYNCS) + iotide_use_count(use, IOTIDE_CLUE_FDSYNCS);
}

/* Syncs are in the time of writes but not in their histogram, so that tells the two apart. */
double iotide_sync_share(const struct iotide_use *use)
{
    double syncs = syncs_of(use), writes = iotide_max(0, iotide_use_calls(use, IOTIDE_WRITING));
    if (!(syncs > 0))
        return 0;
    double binned = 0, binned_s = 0, seconds = use->usage.seconds[IOTIDE_WRITING];
    for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++) {
        double count = (double)iotide_use_column_sum(use, use->view->write_latencies[bin]);
        double ns = (double)(iotide_latency_bin_start(bin) + iotide_latency_bin_start(bin + 1)) / 2;
        binned += iotide_max(0, count);
        binned_s += iotide_max(0, count) * ns / 1e9;
    }
    if (binned >= writes && seconds > 0)
        return iotide_max(0, 1 - binned_s / seconds);
    double rest = writes * 4 * IOTIDE_KIB + iotide_max(0, iotide_use_bytes(use, IOTIDE_WRITING));
    return syncs * SYNC_BYTES / (syncs * SYNC_BYTES + rest);
}

double iotide_spared_share(const struct iotide_use *use, size_t direction, double spared,
                           double cost_bytes)
{
    double bytes = iotide_max(0, iotide_use_bytes(use, direction));
    double calls = iotide_max(spared, use->transfers[direction]);
    double share = spared * cost_bytes / (calls * cost_bytes + bytes);
    double moving = direction == IOTIDE_WRITING ? 1 - iotide_sync_share(use) : 1;
    double moving_s = use->usage.seconds[direction] * moving;
    if (moving_s > 0)
        share = iotide_min(share, 1 - bytes / BEST_BYTES_PER_S / moving_s);
    return share * moving;
}

struct iotide_metadata_calls iotide_metadata_calls(const struct iotide_use *use)
{
    const int64_t *figures = use->usage.metrics;
    double opens = iotide_max(0, (double)figures[IOTIDE_OPENS]);
    double light = iotide_use_count(use, IOTIDE_CLUE_SEEKS) +
                   iotide_use_count(use, IOTIDE_CLUE_READDIRS) +
                   iotide_use_count(use, IOTIDE_CLUE_FLUSHES);
    struct iotide_metadata_calls calls = {
        .opening = opens + iotide_use_count(use, IOTIDE_CLUE_CLOSES) +
                   iotide_min(iotide_max(0, (double)figures[IOTIDE_STATS]), STATS_AN_OPEN * opens),
        .failed = iotide_max(0, (double)figures[IOTIDE_ERRORS])};
    if (use->view->clues[IOTIDE_CLUE_CLOSES])
        light += iotide_use_count(use, IOTIDE_CLUE_DUPS) +
                 iotide_use_count(use, IOTIDE_CLUE_FILENOS) +
                 iotide_use_count(use, IOTIDE_CLUE_FDOPENS);
    double moving = iotide_max(0, (double)figures[IOTIDE_READS]) +
                    iotide_max(0, (double)figures[IOTIDE_WRITES]) + syncs_of(use);
    calls.queries = iotide_max(0, (double)figures[IOTIDE_OPERATIONS] - moving - light -
                                      calls.opening - calls.failed);
    calls.weight = iotide_max(1, calls.opening + calls.queries + calls.failed + light * LIGHT_CALL);
    return calls;
}
