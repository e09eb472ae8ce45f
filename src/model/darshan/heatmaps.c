#include "model/darshan/heatmaps.h"

#include <math.h>
#include <stdlib.h>

/* Darshan makes at most 200 bins, and its parser has room for 5117. */
enum { USUAL_BINS = 200, MOST_BINS = 5117 };
static const double FIRST_WIDTH_S = 0.1;

struct entry {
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

static size_t bin_at(const struct iotide_timeline *grid, double time_s)
{
    return (size_t)fmin(fmax(time_s / grid->width_s, 0), (double)(grid->bin_count - 1));
}

/* Shares the bytes by overlap. Rounding the running sum keeps the total exact. */
static void spread(const struct iotide_timeline *grid, int64_t *bins, double start_s,
                   double width_s, int64_t bytes)
{
    size_t last = bin_at(grid, start_s + width_s);
    int64_t given = 0;
    for (size_t bin = bin_at(grid, start_s); bytes > 0 && bin <= last; bin++) {
        double due = round(((double)(bin + 1) * grid->width_s - start_s) / width_s * (double)bytes);
        int64_t so_far = bin < last && due < (double)bytes ? (int64_t)fmax(due, 0) : bytes;
        bins[bin] = (int64_t)((uint64_t)bins[bin] + (uint64_t)(so_far - given));
        given = so_far;
    }
}

static void add_timeline(const struct iotide_timeline *grid, const struct iotide_timeline *from)
{
    for (size_t bin = 0; bin < from->bin_count; bin++) {
        double start_s = from->origin_s + (double)bin * from->width_s;
        if (from->read[bin])
            spread(grid, grid->read, start_s, from->width_s, from->read[bin]);
        if (from->written[bin])
            spread(grid, grid->written, start_s, from->width_s, from->written[bin]);
    }
}

static int by_rank_and_layer(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (int)a->timeline->layer - (int)b->timeline->layer;
}

static int visit_rebinned(const struct iotide_job *job, const struct entry *entries, size_t count,
                          iotide_heatmap_visitor *visit, void *context)
{
    int64_t bins[2][USUAL_BINS] = {0};
    static const int64_t NOTHING[2][USUAL_BINS];
    struct iotide_timeline grid = {.width_s = FIRST_WIDTH_S, .read = bins[0], .written = bins[1]};
    double span_s = span_of(job);
    while (span_s / grid.width_s > USUAL_BINS)
        grid.width_s *= 2;
    grid.bin_count = (size_t)fmax(ceil(span_s / grid.width_s), 1);
    for (size_t i = 0; i < count; i++) {
        add_timeline(&grid, entries[i].timeline);
        if (i + 1 < count && by_rank_and_layer(&entries[i], &entries[i + 1]) == 0)
            continue;
        grid.process = entries[i].timeline->process;
        grid.layer = entries[i].timeline->layer;
        if (memcmp(bins, NOTHING, sizeof bins) != 0 && visit(context, &grid) != 0)
            return -1;
        memset(bins, 0, sizeof bins);
    }
    return 0;
}

int iotide_heatmaps_visit(const struct iotide_darshan_view *view, bool rebin,
                          iotide_heatmap_visitor *visit, void *context, struct iotide_error *error)
{
    const struct iotide_job *job = view->job;
    struct entry *entries = calloc(job->timelines.count + 1, sizeof *entries);
    if (!entries)
        return iotide_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        if (is_heatmap(timeline))
            entries[count++] =
                (struct entry){iotide_darshan_rank(view, timeline->process), timeline};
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
