/* measure.c: when the bursts of a rhythm begin and end, and how many bytes they move. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/rhythm.h"

enum { MOST_MEASURED = 501, CLOSELY_MEASURED = 5, ENOUGH_BINS = 64, ZOOM_BINS = 1024, ZOOMS = 3 };

struct burst {
    struct iotide_span span;
    double bytes;
    double threshold; /* bytes a second */
};

static double length_of(const struct burst *burst)
{
    return burst->span.end_s - burst->span.start_s;
}

static struct iotide_span span_of(const struct iotide_bins *bins, size_t first, size_t past)
{
    return (struct iotide_span){bins->origin_s + (double)first * bins->width_s,
                                bins->origin_s + (double)past * bins->width_s};
}

/* A burst is the stretch of its cycle that most exceeds a bar between background and mean. Pauses
 * within it count as part of it. */
static struct burst find_burst(const struct iotide_search *search,
                               const struct iotide_rhythm *rhythm, size_t index)
{
    const struct iotide_cycle *cycle = &rhythm->cycle;
    const double *times = rhythm->times + index;
    double period = rhythm->period, lull = (1 - cycle->duty) * period;
    double early = index > 0 ? fmax(period - (times[0] - times[-1]), 0) : 0;
    double soon = index + 1 < rhythm->count ? fmax(period - (times[1] - times[0]), 0) : 0;
    double start = times[0] + cycle->burst_from * period;
    /* Far from the usual place, only noise or another rhythm may be mistaken for the burst. */
    bool is_alone = cycle->contrast > 0.9 && index > 0 && index + 1 < rhythm->count;
    double margin = fmin(lull, is_alone ? period : fmax(cycle->duty * period, 2)) / 2;
    double count = (double)search->bins.count;
    double from = start - fmin(margin, fmax(lull - early, 0) / 2);
    double to = start + cycle->duty * period + fmin(margin, (lull - soon) / 2);
    size_t first = (size_t)iotide_clamp(round(from), 0, count - 1);
    size_t past = (size_t)iotide_clamp(round(to), (double)first + 1, count);

    double mean = iotide_search_bytes(search, (double)first, (double)past) / (double)(past - first);
    double bar = cycle->background + (1.1 - cycle->contrast) / 2 * (mean - cycle->background);
    struct iotide_stretch best =
        iotide_best_stretch(search->bins.values + first, past - first, fmax(bar, 0));
    if (best.past == 0)
        best.past = past - first;
    double slack = 1 + (double)(best.past - best.first) / 4;
    from = fmax((double)(first + best.first) - slack, (double)first);
    to = fmin((double)(first + best.past) + slack, (double)past);
    /* Its thin edges count for the bytes, as far as they exceed the background. */
    double edges = to - from - (double)(best.past - best.first);
    return (struct burst){
        span_of(&search->bins, first + best.first, first + best.past),
        fmax(iotide_search_bytes(search, from, to) - cycle->background * edges, 0),
        bar / search->bins.width_s};
}

/* Goes back to the intervals for the edges of a burst that is only a few bins long. */
static int zoom_in(const struct iotide_search *search, struct burst *burst)
{
    double width_s = search->bins.width_s;
    for (int zoom = 0; zoom < ZOOMS && length_of(burst) < ENOUGH_BINS * width_s; zoom++) {
        struct iotide_bins bins = {burst->span.start_s - width_s,
                                   (length_of(burst) + 2 * width_s) / ZOOM_BINS, ZOOM_BINS, NULL};
        if (search->extent.resolution_s > 0 || bins.width_s < 1e-9)
            break;
        if (iotide_signal_integrate(search->signal, &bins) != 0)
            return -1;
        struct iotide_stretch best =
            iotide_best_stretch(bins.values, bins.count, burst->threshold * bins.width_s);
        free(bins.values);
        if (best.past > 0)
            burst->span = span_of(&bins, best.first, best.past);
        width_s = bins.width_s;
    }
    return 0;
}

/* Of `count` bursts spread evenly from the first to the last. */
static size_t nth_of(const struct iotide_rhythm *rhythm, size_t nth, size_t count)
{
    return nth * (rhythm->count - 1) / (count - 1);
}

int iotide_rhythm_measure(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                          struct iotide_phase *phase)
{
    double lengths[MOST_MEASURED], sizes[MOST_MEASURED];
    size_t count = rhythm->count < MOST_MEASURED ? rhythm->count : MOST_MEASURED;
    for (size_t i = 0; i < count; i++) {
        struct burst burst = find_burst(search, rhythm, nth_of(rhythm, i, count));
        lengths[i] = length_of(&burst);
        sizes[i] = burst.bytes;
    }
    *phase = (struct iotide_phase){.period_s = rhythm->period * search->bins.width_s,
                                   .bursts = (int64_t)rhythm->count,
                                   .missed_bursts = (int64_t)rhythm->missed,
                                   .burst_s = iotide_median(lengths, count),
                                   .burst_bytes = iotide_median(sizes, count),
                                   .jitter = rhythm->jitter};
    /* Zooming reads every interval again, so a long signal has few bursts measured in that way. */
    size_t affordable = CLOSELY_MEASURED + 100000 / (search->signal->kept.count + ZOOM_BINS);
    count = count < affordable ? count : affordable;
    for (size_t i = 0; i < count; i++) {
        struct burst burst = find_burst(search, rhythm, nth_of(rhythm, i, count));
        if (zoom_in(search, &burst) != 0)
            return -1;
        lengths[i] = length_of(&burst);
        if (i == 0)
            phase->span.start_s = fmax(burst.span.start_s, search->extent.span.start_s);
        phase->span.end_s = fmin(burst.span.end_s, search->extent.span.end_s);
        phase->last_burst_s = burst.span.start_s;
    }
    if (phase->burst_s < ENOUGH_BINS * search->bins.width_s)
        phase->burst_s = iotide_median(lengths, count);
    return 0;
}

int iotide_rhythm_list(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                       struct iotide_period *result)
{
    for (size_t i = 0; rhythm->count <= MOST_MEASURED && i < rhythm->count; i++) {
        struct iotide_span *span = iotide_push(&result->bursts);
        if (!span)
            return -1;
        *span = find_burst(search, rhythm, i).span;
    }
    return 0;
}
