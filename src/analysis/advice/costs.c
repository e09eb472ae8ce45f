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

double iotide_transfers(const struct iotide_use *use, size_t direction)
{
    double buffered = iotide_use_sum(use, iotide_clue_for(IOTIDE_CLUE_BUFFER_READS, direction));
    return buffered >= 0 ? buffered : iotide_use_calls(use, direction);
}

double iotide_extent(const struct iotide_use *use, size_t direction)
{
    int64_t last = iotide_use_most(use, iotide_clue_for(IOTIDE_CLUE_MAX_BYTE_READ, direction));
    return last < 0 ? IOTIDE_UNKNOWN : (double)last + 1;
}

double iotide_jumps(const struct iotide_use *use, size_t direction)
{
    double following = iotide_use_sum(use, iotide_clue_for(IOTIDE_CLUE_CONSEC_READS, direction));
    double firsts = fmax(iotide_real_opens(use), (double)use->row_count);
    return following < 0 ? IOTIDE_UNKNOWN
                         : fmax(0, iotide_transfers(use, direction) - following - firsts);
}

double iotide_collective_calls(const struct iotide_use *use, size_t direction)
{
    return iotide_use_count(use, iotide_clue_for(IOTIDE_CLUE_COLL_READS, direction)) +
           iotide_use_count(use, iotide_clue_for(IOTIDE_CLUE_SPLIT_READS, direction));
}

double iotide_real_opens(const struct iotide_use *use)
{
    double opens = (double)use->usage.figures[IOTIDE_OPENS];
    if (opens > 0 && !use->view->clues[IOTIDE_CLUE_CLOSES])
        opens -= iotide_use_count(use, IOTIDE_CLUE_DUPS) +
                 iotide_use_count(use, IOTIDE_CLUE_FILENOS) +
                 iotide_use_count(use, IOTIDE_CLUE_FDOPENS);
    return fmax(0, opens);
}

static double syncs_of(const struct iotide_use *use)
{
    return iotide_use_count(use, IOTIDE_CLUE_FSYNCS) + iotide_use_count(use, IOTIDE_CLUE_FDSYNCS);
}

/* Syncs are in the time of writes but not in their histogram, so that tells the two apart. */
double iotide_sync_share(const struct iotide_use *use)
{
    double syncs = syncs_of(use), writes = fmax(0, iotide_use_calls(use, IOTIDE_WRITING));
    if (!(syncs > 0))
        return 0;
    double binned = 0, binned_s = 0, seconds = use->usage.seconds[IOTIDE_WRITING];
    for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++) {
        double count = (double)iotide_use_column_sum(use, use->view->write_latencies[bin]);
        double ns = (double)(iotide_latency_bin_start(bin) + iotide_latency_bin_start(bin + 1)) / 2;
        binned += fmax(0, count);
        binned_s += fmax(0, count) * ns / 1e9;
    }
    if (binned >= writes && seconds > 0)
        return fmax(0, 1 - binned_s / seconds);
    double rest = writes * 4 * IOTIDE_KIB + fmax(0, iotide_use_bytes(use, IOTIDE_WRITING));
    return syncs * SYNC_BYTES / (syncs * SYNC_BYTES + rest);
}

double iotide_spared_share(const struct iotide_use *use, size_t direction, double spared,
                           double cost_bytes)
{
    double bytes = fmax(0, iotide_use_bytes(use, direction));
    double calls = fmax(spared, iotide_transfers(use, direction));
    double share = spared * cost_bytes / (calls * cost_bytes + bytes);
    double moving = direction == IOTIDE_WRITING ? 1 - iotide_sync_share(use) : 1;
    double moving_s = use->usage.seconds[direction] * moving;
    if (moving_s > 0)
        share = fmin(share, 1 - bytes / BEST_BYTES_PER_S / moving_s);
    return share * moving;
}

struct iotide_metadata_calls iotide_metadata_calls(const struct iotide_use *use)
{
    const int64_t *figures = use->usage.figures;
    double opens = fmax(0, (double)figures[IOTIDE_OPENS]);
    double light = iotide_use_count(use, IOTIDE_CLUE_SEEKS) +
                   iotide_use_count(use, IOTIDE_CLUE_READDIRS) +
                   iotide_use_count(use, IOTIDE_CLUE_FLUSHES);
    struct iotide_metadata_calls calls = {
        .opening = opens + iotide_use_count(use, IOTIDE_CLUE_CLOSES) +
                   fmin(fmax(0, (double)figures[IOTIDE_STATS]), STATS_AN_OPEN * opens),
        .failed = fmax(0, (double)figures[IOTIDE_ERRORS])};
    if (use->view->clues[IOTIDE_CLUE_CLOSES])
        light += iotide_use_count(use, IOTIDE_CLUE_DUPS) +
                 iotide_use_count(use, IOTIDE_CLUE_FILENOS) +
                 iotide_use_count(use, IOTIDE_CLUE_FDOPENS);
    double moving = fmax(0, (double)figures[IOTIDE_READS]) +
                    fmax(0, (double)figures[IOTIDE_WRITES]) + syncs_of(use);
    calls.queries =
        fmax(0, (double)figures[IOTIDE_OPERATIONS] - moving - light - calls.opening - calls.failed);
    calls.weight = fmax(1, calls.opening + calls.queries + calls.failed + light * LIGHT_CALL);
    return calls;
}

const struct iotide_use *iotide_bottom_use(const struct iotide_surveyed_file *file)
{
    const struct iotide_use *most = NULL;
    for (const struct iotide_use *use = file->uses; use < file->uses + file->use_count; use++)
        if (iotide_is_storage(use) &&
            (!most || iotide_usage_bytes(&use->usage) > iotide_usage_bytes(&most->usage)))
            most = use;
    return most;
}

const struct iotide_use *iotide_library_use(const struct iotide_surveyed_file *file)
{
    for (const struct iotide_use *use = file->uses; use < file->uses + file->use_count; use++)
        if (use->is_topmost && !iotide_is_storage(use))
            return use;
    return NULL;
}
