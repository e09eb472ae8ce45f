/* heatmaps.c: rebins each rank's timelines onto Darshan's grid. */
#include "model/darshan/heatmaps.h"

#include <math.h>
#include <stdlib.h>

#include "model/timeline.h"

/* Darshan makes at most 200 bins, and its parser has room for 5117. */
enum { USUAL_BINS = 200, MOST_BINS = 5117 };
static const double FIRST_WIDTH_S = 0.1;

struct ranked_timeline {
    int64_t rank;
    const struct iotide_timeline *timeline;
};

static bool is_heatmap(const struct iotide_timeline *timeline)
{
    return timeline->bin_count && iotide_darshan_heatmap_name(timeline->layer);
}

bool iotide_heatmaps_need_rebinning(const struct iotide_darshan_view *view)
{
    const struct iotide_timeline *timelines = view->job->timelines.items;
    for (size_t i = 0; i < view->job->timelines.count; i++)
        if (view->shares_ranks || timelines[i].origin_s != 0 ||
            timelines[i].width_s != timelines[0].width_s ||
            timelines[i].bin_count != timelines[0].bin_count || timelines[i].bin_count > MOST_BINS)
            return true;
    return false;
}

static double span_of(const struct iotide_job *job)
{
    double span_s = job->wall_s;
    for (size_t i = 0; job->wall_s <= 0 && i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        size_t used = timeline->bin_count;
        while (used && !timeline->read[used - 1] && !timeline->written[used - 1])
            used--;
        span_s = fmax(span_s, timeline->origin_s + (double)used * timeline->width_s);
    }
    return isfinite(span_s) ? span_s : 0;
}

/* Fills one direction of the grid with the sum of the timelines. False if they have no bytes. */
static bool fill(const struct iotide_timeline *grid, const struct ranked_timeline *entries,
                 size_t count, size_t direction, int64_t *series)
{
    double values[USUAL_BINS] = {0};
    struct iotide_bins bins = {0, grid->width_s, grid->bin_count, values};
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t *from = iotide_timeline_series(entries[i].timeline, direction);
        iotide_timeline_rebin(entries[i].timeline, from, &bins);
        total = iotide_known_sum(total, iotide_timeline_sum(entries[i].timeline, from));
    }
    return iotide_bins_apportion(&bins, total, series) == 0;
}

static int by_rank_and_layer(const void *left, const void *right)
{
    const struct ranked_timeline *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (int)a->timeline->layer - (int)b->timeline->layer;
}

static int visit_rebinned(const struct iotide_job *job, const struct ranked_timeline *entries,
                          size_t count, iotide_heatmap_visitor *visit, void *context)
{
    int64_t bins[IOTIDE_DIRECTION_COUNT][USUAL_BINS];
    struct iotide_timeline grid = {.width_s = FIRST_WIDTH_S, .read = bins[0], .written = bins[1]};
    double span_s = span_of(job);
    while (span_s / grid.width_s > USUAL_BINS)
        grid.width_s *= 2;
    grid.bin_count = (size_t)fmax(ceil(span_s / grid.width_s), 1);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_rank_and_layer(&entries[first], &entries[end]) == 0)
            end++;
        bool has_bytes = false;
        memset(bins, 0, sizeof bins);
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
            has_bytes |= fill(&grid, entries + first, end - first, direction, bins[direction]);
        grid.process = entries[first].timeline->process;
        grid.layer = entries[first].timeline->layer;
        if (has_bytes && visit(context, &grid) != 0)
            return -1;
    }
    return 0;
}

int iotide_heatmaps_visit(const struct iotide_darshan_view *view, bool rebin,
                          iotide_heatmap_visitor *visit, void *context, struct iotide_error *error)
{
    const struct iotide_job *job = view->job;
    struct ranked_timeline *entries = calloc(job->timelines.count + 1, sizeof *entries);
    if (!entries)
        return iotide_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        if (is_heatmap(timeline))
            entries[count++] =
                (struct ranked_timeline){iotide_darshan_rank(view, timeline->process), timeline};
    }
    int result = 0;
    if (rebin) {
        qsort(entries, count, sizeof *entries, by_rank_and_layer);
        result = visit_rebinned(job, entries, count, visit, context);
    }
    for (size_t i = 0; !rebin && result == 0 && i < count; i++)
        result = visit(context, entries[i].timeline);
    free(entries);
    return result;
}
