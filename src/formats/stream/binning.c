#include "formats/stream/binning.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BINS = 2048, MOST_BINS_IN_ALL = 1 << 20 };
static const double NARROWEST_BIN_S = 1e-6;

/* A bin holds its own `bytes`, and the sum of `step` up to it for operations that span it. */
struct bin {
    double bytes, step;
};

struct iotide_binned_lane {
    uint32_t process;
    enum iotide_layer layer;
    int64_t totals[2];
    struct bin bins[]; /* reads, then writes */
};

void iotide_binning_start(struct iotide_binning *binning, double first_s, double last_s,
                          size_t most_lanes)
{
    size_t count = MOST_BINS;
    while (count > 1 && count * most_lanes > MOST_BINS_IN_ALL)
        count /= 2;
    binning->origin_s = first_s;
    binning->width_s = fmax((last_s - first_s) / (double)count, NARROWEST_BIN_S);
    binning->bin_count = count;
}

static struct iotide_binned_lane *lane_for(struct iotide_binning *binning,
                                           const struct iotide_operation *operation)
{
    uint64_t key = (uint64_t)operation->process << 8 | operation->layer;
    uint32_t index = iotide_map_get(&binning->lane_by_key, key);
    if (index != IOTIDE_NONE)
        return binning->lanes.items[index];
    struct iotide_binned_lane **place = iotide_push(&binning->lanes);
    if (!place ||
        !(*place = calloc(1, sizeof **place + 2 * binning->bin_count * sizeof(struct bin))))
        return NULL;
    (*place)->process = operation->process;
    (*place)->layer = operation->layer;
    index = (uint32_t)binning->lanes.count - 1;
    return iotide_map_put(&binning->lane_by_key, key, index) < 0 ? NULL : *place;
}

static size_t bin_at(const struct iotide_binning *binning, double position)
{
    return position < (double)binning->bin_count ? (size_t)position : binning->bin_count - 1;
}

int iotide_binning_add(struct iotide_binning *binning, const struct iotide_operation *operation)
{
    struct iotide_binned_lane *lane = lane_for(binning, operation);
    if (!lane)
        return -1;
    bool writes = operation->kind == IOTIDE_KIND_WRITE;
    struct bin *bins = lane->bins + writes * binning->bin_count;
    lane->totals[writes] += operation->moved;
    double from = (operation->start_s - binning->origin_s) / binning->width_s;
    double to = (operation->end_s - binning->origin_s) / binning->width_s;
    size_t first = bin_at(binning, from), last = bin_at(binning, to);
    if (first == last) {
        bins[first].bytes += (double)operation->moved;
        return 0;
    }
    double per_bin = (double)operation->moved / (to - from);
    bins[first].bytes += per_bin * ((double)first + 1 - from);
    bins[last].bytes += per_bin * (to - (double)last);
    if (last > first + 1) {
        bins[first + 1].step += per_bin;
        bins[last].step -= per_bin;
    }
    return 0;
}

static void round_bins(const struct bin *bins, size_t count, int64_t total, int64_t *out)
{
    double spanning = 0, sum = 0;
    int64_t given = 0;
    size_t fullest = 0;
    for (size_t i = 0; i < count; i++) {
        spanning += bins[i].step;
        sum += fmax(bins[i].bytes + spanning, 0);
        int64_t due = llrint(sum);
        out[i] = (due < total ? due : total) - given;
        given += out[i];
        fullest = out[i] > out[fullest] ? i : fullest;
    }
    out[fullest] += total - given;
}

int iotide_binning_finish(const struct iotide_binning *binning, struct iotide_job *job)
{
    size_t count = binning->bin_count;
    for (size_t i = 0; i < binning->lanes.count; i++) {
        const struct iotide_binned_lane *lane = binning->lanes.items[i];
        struct iotide_timeline *timeline = iotide_job_add_timeline(job, count, false);
        if (!timeline)
            return -1;
        timeline->process = lane->process;
        timeline->layer = lane->layer;
        timeline->origin_s = binning->origin_s;
        timeline->width_s = binning->width_s;
        round_bins(lane->bins, count, lane->totals[0], timeline->read);
        round_bins(lane->bins + count, count, lane->totals[1], timeline->written);
    }
    return 0;
}

void iotide_binning_free(struct iotide_binning *binning)
{
    for (size_t i = 0; i < binning->lanes.count; i++)
        free(binning->lanes.items[i]);
    free(binning->lanes.items);
    iotide_map_free(&binning->lane_by_key);
}
