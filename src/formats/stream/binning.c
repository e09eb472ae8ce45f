/* binning.c: keeps real-valued bins for each process and layer, and rounds them at the end. */
#include "formats/stream/binning.h"

#include <math.h>
#include <stdlib.h>

#include "model/bins.h"

enum { MOST_BINS = 2048, MOST_BINS_IN_ALL = 1 << 20 };
enum { READ_SERIES, WRITTEN_SERIES, BUSY_SERIES, SERIES_COUNT };
static const double NARROWEST_BIN_S = 1e-6;

struct iotide_growing_timeline {
    uint32_t process;
    enum iotide_layer layer;
    bool has_samples;
    int64_t totals[SERIES_COUNT];
    double cells[]; /* for each series, its bins and then their steps */
};

void iotide_binning_start(struct iotide_binning *binning, double first_s, double last_s,
                          size_t most_timelines)
{
    size_t count = MOST_BINS;
    while (count > 1 && count * most_timelines > MOST_BINS_IN_ALL)
        count /= 2;
    binning->origin_s = first_s;
    binning->width_s = fmax((last_s - first_s) / (double)count, NARROWEST_BIN_S);
    binning->bin_count = count;
}

static struct iotide_growing_timeline *timeline_for(struct iotide_binning *binning,
                                                    const struct iotide_operation *operation)
{
    uint64_t key = (uint64_t)operation->process << 8 | operation->layer;
    uint32_t index = iotide_map_get(&binning->timeline_by_key, key);
    if (index != IOTIDE_NONE)
        return binning->timelines.items[index];
    struct iotide_growing_timeline **place = iotide_push(&binning->timelines);
    if (!place || !(*place = calloc(1, sizeof **place +
                                           SERIES_COUNT * 2 * binning->bin_count * sizeof(double))))
        return NULL;
    (*place)->process = operation->process;
    (*place)->layer = operation->layer;
    index = (uint32_t)binning->timelines.count - 1;
    return iotide_map_put(&binning->timeline_by_key, key, index) < 0 ? NULL : *place;
}

static struct iotide_bins bins_of(const struct iotide_binning *binning,
                                  struct iotide_growing_timeline *timeline, size_t series)
{
    return (struct iotide_bins){binning->origin_s, binning->width_s, binning->bin_count,
                                timeline->cells + series * 2 * binning->bin_count};
}

static void add(const struct iotide_binning *binning, struct iotide_growing_timeline *timeline,
                size_t series, struct iotide_span span, int64_t amount)
{
    struct iotide_bins bins = bins_of(binning, timeline, series);
    if (amount > 0)
        iotide_bins_add(&bins, bins.values + bins.count, span, (double)amount);
    timeline->totals[series] = iotide_known_sum(timeline->totals[series], amount);
}

int iotide_binning_add(struct iotide_binning *binning, const struct iotide_operation *operation,
                       int64_t bytes, double time_s)
{
    struct iotide_span span = {operation->start_s, operation->end_s};
    struct iotide_growing_timeline *timeline = timeline_for(binning, operation);
    if (!timeline)
        return -1;
    timeline->has_samples |= time_s < 0;
    add(binning, timeline, operation->kind == IOTIDE_KIND_WRITE ? WRITTEN_SERIES : READ_SERIES,
        span, bytes);
    if (!timeline->has_samples)
        add(binning, timeline, BUSY_SERIES, span, llrint(fmin(time_s * 1e9, 0x1p62)));
    return 0;
}

int iotide_binning_finish(const struct iotide_binning *binning, struct iotide_job *job)
{
    for (size_t i = 0; i < binning->timelines.count; i++) {
        struct iotide_growing_timeline *from = binning->timelines.items[i];
        struct iotide_timeline *timeline =
            iotide_job_add_timeline(job, binning->bin_count, !from->has_samples);
        if (!timeline)
            return -1;
        timeline->process = from->process;
        timeline->layer = from->layer;
        timeline->origin_s = binning->origin_s;
        timeline->width_s = binning->width_s;
        int64_t *targets[SERIES_COUNT] = {timeline->read, timeline->written, timeline->busy_ns};
        for (size_t series = 0; series < SERIES_COUNT && targets[series]; series++) {
            struct iotide_bins bins = bins_of(binning, from, series);
            iotide_bins_apply_steps(&bins, bins.values + bins.count);
            iotide_bins_apportion(&bins, from->totals[series], targets[series]);
        }
    }
    return 0;
}

void iotide_binning_free(struct iotide_binning *binning)
{
    for (size_t i = 0; i < binning->timelines.count; i++)
        free(binning->timelines.items[i]);
    free(binning->timelines.items);
    iotide_map_free(&binning->timeline_by_key);
}
