/* burst_metrics.c: when the bursts of a train begin and end, and how many bytes they move. Medians
 * are taken over at most MOST_MEASURED bursts. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/burst_train.h"

enum { MOST_MEASURED = 501, CLOSELY_MEASURED = 5, ENOUGH_BINS = 64, ZOOM_BINS = 1024, ZOOMS = 3 };

struct measured_burst {
    struct iotide_span span;
    double bytes;
    double threshold; /* bytes a second */
};

static struct iotide_span span_of(const struct iotide_bins *bins, size_t first, size_t past)
{
    return (struct iotide_span){bins->origin_s + (double)first * bins->width_s,
                                bins->origin_s + (double)past * bins->width_s};
}

/* A burst is the maximum subarray of its cycle, above a threshold between the background and the
 * mean. Pauses within it count as part of it. */
static struct measured_burst find_burst(const struct iotide_search *search,
                                        const struct iotide_burst_train *train, size_t index)
{
    const struct iotide_cycle *cycle = &train->cycle;
    const double *times = train->times + index;
    double period = train->period, idle = (1 - cycle->duty) * period;
    double early = index > 0 ? fmax(period - (times[0] - times[-1]), 0) : 0;
    double soon = index + 1 < train->count ? fmax(period - (times[1] - times[0]), 0) : 0;
    double start = times[0] + cycle->burst_from * period;
    /* Look far from the expected time only if there is no noise or other train to mistake for
     * it. */
    bool is_clean = cycle->contrast > 0.9 && index > 0 && index + 1 < train->count;
    double margin = fmin(idle, is_clean ? period : fmax(cycle->duty * period, 2)) / 2;
    double count = (double)search->bins.count;
    double from = start - fmin(margin, fmax(idle - early, 0) / 2);
    double to = start + cycle->duty * period + fmin(margin, (idle - soon) / 2);
    size_t first = (size_t)iotide_clamp(round(from), 0, count - 1);
    size_t past = (size_t)iotide_clamp(round(to), (double)first + 1, count);

    double mean = iotide_search_bytes(search, (double)first, (double)past) / (double)(past - first);
    double threshold = cycle->background + (1.1 - cycle->contrast) / 2 * (mean - cycle->background);
    struct iotide_subarray best =
        iotide_max_subarray(search->bins.values + first, past - first, fmax(threshold, 0));
    if (best.past == 0)
        best.past = past - first;
    double slack = 1 + (double)(best.past - best.first) / 4;
    from = fmax((double)(first + best.first) - slack, (double)first);
    to = fmin((double)(first + best.past) + slack, (double)past);
    /* The bytes just outside the span count too, as far as they exceed the background. */
    double edges = to - from - (double)(best.past - best.first);
    return (struct measured_burst){
        span_of(&search->bins, first + best.first, first + best.past),
        fmax(iotide_search_bytes(search, from, to) - cycle->background * edges, 0),
        threshold / search->bins.width_s};
}

/* Rebins the signal's intervals more finely around a burst that is too few bins long to time. */
static int zoom_in(const struct iotide_search *search, struct measured_burst *burst)
{
    double width_s = search->bins.width_s;
    for (int zoom = 0; zoom < ZOOMS && iotide_span_length(burst->span) < ENOUGH_BINS * width_s;
         zoom++) {
        struct iotide_bins bins = {burst->span.start_s - width_s,
                                   (iotide_span_length(burst->span) + 2 * width_s) / ZOOM_BINS,
                                   ZOOM_BINS, NULL};
        if (search->extent.resolution_s > 0 || bins.width_s < 1e-9)
            break;
        if (iotide_signal_integrate(search->signal, &bins) != 0)
            return -1;
        struct iotide_subarray best =
            iotide_max_subarray(bins.values, bins.count, burst->threshold * bins.width_s);
        free(bins.values);
        if (best.past > 0)
            burst->span = span_of(&bins, best.first, best.past);
        width_s = bins.width_s;
    }
    return 0;
}

/* The index of the nth of `count` bursts that are spread evenly from the first to the last. */
static size_t nth_of(const struct iotide_burst_train *train, size_t nth, size_t count)
{
    return nth * (train->count - 1) / (count - 1);
}

int iotide_train_measure(const struct iotide_search *search, const struct iotide_burst_train *train,
                         struct iotide_phase *phase)
{
    double lengths[MOST_MEASURED], sizes[MOST_MEASURED];
    size_t count = train->count < MOST_MEASURED ? train->count : MOST_MEASURED;
    for (size_t i = 0; i < count; i++) {
        struct measured_burst burst = find_burst(search, train, nth_of(train, i, count));
        lengths[i] = iotide_span_length(burst.span);
        sizes[i] = burst.bytes;
    }
    *phase = (struct iotide_phase){.period_s = train->period * search->bins.width_s,
                                   .bursts = (int64_t)train->count,
                                   .missed_bursts = (int64_t)train->missed,
                                   .burst_s = iotide_median(lengths, count),
                                   .burst_bytes = iotide_median(sizes, count),
                                   .jitter = train->jitter};
    /* Each zoom reads every interval again, so a long signal gets it for only a few bursts. */
    size_t affordable = CLOSELY_MEASURED + 100000 / (search->signal->kept.count + ZOOM_BINS);
    count = count < affordable ? count : affordable;
    for (size_t i = 0; i < count; i++) {
        struct measured_burst burst = find_burst(search, train, nth_of(train, i, count));
        if (zoom_in(search, &burst) != 0)
            return -1;
        lengths[i] = iotide_span_length(burst.span);
        if (i == 0)
            phase->span.start_s = fmax(burst.span.start_s, search->extent.span.start_s);
        phase->span.end_s = fmin(burst.span.end_s, search->extent.span.end_s);
        phase->last_burst_s = burst.span.start_s;
    }
    if (phase->burst_s < ENOUGH_BINS * search->bins.width_s)
        phase->burst_s = iotide_median(lengths, count);
    return 0;
}

int iotide_train_list_bursts(const struct iotide_search *search,
                             const struct iotide_burst_train *train, struct iotide_period *result)
{
    for (size_t i = 0; train->count <= MOST_MEASURED && i < train->count; i++)
        if (iotide_append(&result->bursts, find_burst(search, train, i).span) != 0)
            return -1;
    return 0;
}
