/* time.c: what a summary takes from timelines, whose bins differ in origin and width. */
#include <math.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"

enum { BUSY_CELLS = 1024 };

struct cells {
    double origin_s, width_s;
    size_t count;
};

int64_t iotide_timeline_sum(const struct iotide_timeline *timeline, const int64_t *series)
{
    int64_t sum = 0;
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        sum = iotide_known_sum(sum, series[bin]);
    return sum;
}

/* NaN gives `low`. fmin() and fmax() are calls, which would be most of a bin's cost. */
static double within(double value, double low, double high)
{
    return !(value > low) ? low : value < high ? value : high;
}

/* Adds each bin to the cells that it overlaps. A bin that reaches past an end is squeezed in. */
static void spread(const struct iotide_timeline *timeline, const int64_t *series,
                   const struct cells *cells, double *sums)
{
    double limit = (double)cells->count, step = timeline->width_s / cells->width_s;
    double origin = (timeline->origin_s - cells->origin_s) / cells->width_s;
    for (size_t bin = 0; bin < timeline->bin_count; bin++) {
        if (series[bin] <= 0)
            continue;
        double from = within(origin + (double)bin * step, 0, limit);
        double to = within(origin + (double)(bin + 1) * step, from, limit);
        size_t cell = from < limit ? (size_t)from : cells->count - 1;
        if (to <= (double)cell + 1) {
            sums[cell] += (double)series[bin];
            continue;
        }
        for (double density = (double)series[bin] / (to - from); (double)cell < to; cell++)
            sums[cell] +=
                density * (within(to, 0, (double)cell + 1) - within(from, (double)cell, limit));
    }
}

static double end_of(const struct iotide_timeline *timeline)
{
    return timeline->origin_s + timeline->width_s * (double)timeline->bin_count;
}

void iotide_summarise_chart(struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    double span_s = job->wall_s;
    for (size_t i = 0; !(job->wall_s > 0) && i < job->timelines.count; i++)
        span_s = fmax(span_s, end_of(&job->timelines.items[i]));
    struct cells cells = {0, span_s / IOTIDE_CHART_BINS, IOTIDE_CHART_BINS};
    summary->chart_bin_s = IOTIDE_UNKNOWN;
    for (size_t i = 0; isnormal(cells.width_s) && span_s > 0 && i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        if (!summary->layers[timeline->layer].counted)
            continue;
        spread(timeline, timeline->read, &cells, summary->chart[IOTIDE_READING]);
        spread(timeline, timeline->written, &cells, summary->chart[IOTIDE_WRITING]);
        summary->chart_bin_s = cells.width_s;
    }
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        for (size_t bin = 0; summary->chart_bin_s > 0 && bin < IOTIDE_CHART_BINS; bin++)
            summary->chart[direction][bin] /= cells.width_s;
}

int iotide_choose_busy_timelines(const struct iotide_summary *summary,
                                 const struct iotide_timeline **chosen, size_t *count)
{
    const struct iotide_job *job = summary->job;
    struct choice {
        int64_t counted_ns, library_ns;
        enum iotide_layer library;
    } *choices = calloc(job->processes.count + 1, sizeof *choices);
    if (!choices)
        return -1;
    for (size_t i = 0; i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        struct choice *choice = &choices[timeline->process];
        int64_t ns = timeline->busy_ns ? iotide_timeline_sum(timeline, timeline->busy_ns) : 0;
        if (summary->layers[timeline->layer].counted) {
            choice->counted_ns = iotide_known_sum(choice->counted_ns, ns);
        } else if (iotide_layer_role(timeline->layer) == IOTIDE_ROLE_LIBRARY &&
                   ns > choice->library_ns) {
            choice->library_ns = ns;
            choice->library = timeline->layer;
        }
    }
    *count = 0;
    for (size_t i = 0; i < job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &job->timelines.items[i];
        const struct choice *choice = &choices[timeline->process];
        if (choice->library_ns > choice->counted_ns ? timeline->layer == choice->library
                                                    : summary->layers[timeline->layer].counted)
            chosen[(*count)++] = timeline;
    }
    free(choices);
    return 0;
}

double iotide_busy_of_timelines(const struct iotide_timeline *const *timelines, size_t count)
{
    double first_s = INFINITY, last_s = -INFINITY, busy[BUSY_CELLS] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!timelines[i]->busy_ns)
            return IOTIDE_UNKNOWN;
        first_s = fmin(first_s, timelines[i]->origin_s);
        last_s = fmax(last_s, end_of(timelines[i]));
    }
    struct cells cells = {first_s, (last_s - first_s) / BUSY_CELLS, BUSY_CELLS};
    if (!isnormal(cells.width_s))
        return IOTIDE_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        double ns[BUSY_CELLS] = {0}, cell_ns = cells.width_s * 1e9;
        spread(timelines[i], timelines[i]->busy_ns, &cells, ns);
        for (size_t cell = 0; cell < BUSY_CELLS; cell++)
            if (ns[cell] > 0)
                busy[cell] += (1 - busy[cell]) * fmin(1, ns[cell] / cell_ns);
    }
    for (size_t cell = 0; cell < BUSY_CELLS; cell++)
        total += busy[cell];
    return total * cells.width_s;
}
