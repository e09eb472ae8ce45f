/* signal.c: keeps a signal's intervals, and bins or samples them on request. */
#include "analysis/period/signal.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_KEPT = 1 << 20, OVERFLOW_BINS = 1 << 21 };

static const double FARTHEST_S = 1e15;
static const double MOST_BYTES = 1e30;

/* `steps` is a difference array, as model/bins.h describes. */
static void deposit(const struct iotide_bins *bins, double *steps, struct iotide_interval interval)
{
    iotide_bins_add_overlap(bins, steps, (struct iotide_span){interval.start_s, interval.end_s},
                            interval.bytes);
}

/* Rebins the overflow so that the bins together cover at least twice `needed`, centred on it. The
 * doubling keeps the number of such moves logarithmic. */
static int grow_overflow(struct iotide_signal *signal, struct iotide_span needed)
{
    struct iotide_bins *old = &signal->overflow;
    double least = fmax(2 * (needed.end_s - needed.start_s) / OVERFLOW_BINS, old->width_s);
    least = fmax(least, 1e-9 + 1e-15 * fmax(fabs(needed.start_s), fabs(needed.end_s)));
    struct iotide_bins bins = {.width_s = exp2(ceil(log2(least))), .count = OVERFLOW_BINS};
    double middle = floor((needed.start_s + needed.end_s) / 2 / bins.width_s);
    bins.origin_s = (middle - OVERFLOW_BINS / 2.0) * bins.width_s;
    if (!signal->overflow_steps &&
        !(signal->overflow_steps = calloc(OVERFLOW_BINS, sizeof(double))))
        return -1;
    if (!(bins.values = calloc(OVERFLOW_BINS, sizeof(double))))
        return -1;
    if (old->values)
        iotide_bins_apply_steps(old, signal->overflow_steps);
    for (size_t i = 0; old->values && i < old->count; i++) {
        double centre_s = old->origin_s + ((double)i + 0.5) * old->width_s;
        if (old->values[i] > 0)
            deposit(&bins, signal->overflow_steps,
                    (struct iotide_interval){centre_s, centre_s, old->values[i]});
    }
    free(old->values);
    *old = bins;
    return 0;
}

static void widen(struct iotide_span *span, double start_s, double end_s)
{
    iotide_span_include(span, (struct iotide_span){start_s, end_s});
}

static int add_to_overflow(struct iotide_signal *signal, struct iotide_interval interval)
{
    const struct iotide_bins *bins = &signal->overflow;
    if (!bins->values)
        signal->overflow_span = (struct iotide_span){interval.start_s, interval.end_s};
    widen(&signal->overflow_span, interval.start_s, interval.end_s);
    bool fits = bins->values && interval.start_s >= bins->origin_s &&
                interval.end_s < bins->origin_s + OVERFLOW_BINS * bins->width_s;
    if (!fits && grow_overflow(signal, signal->overflow_span) != 0)
        return -1;
    deposit(bins, signal->overflow_steps, interval);
    return 0;
}

int iotide_signal_add(struct iotide_signal *signal, double start_s, double end_s, double bytes)
{
    if (!(bytes > 0 && bytes < MOST_BYTES && fabs(start_s) < FARTHEST_S &&
          fabs(end_s) < FARTHEST_S))
        return 0;
    struct iotide_interval interval = {start_s, end_s > start_s ? end_s : start_s, bytes};
    if (signal->kept.count < MOST_KEPT) {
        struct iotide_interval *kept = iotide_push(&signal->kept);
        if (!kept)
            return -1;
        *kept = interval;
    } else if (add_to_overflow(signal, interval) != 0) {
        return -1;
    }
    if (signal->interval_count++ == 0)
        signal->span = (struct iotide_span){interval.start_s, interval.end_s};
    widen(&signal->span, interval.start_s, interval.end_s);
    signal->bytes += bytes;
    return 0;
}

void iotide_signal_forget(struct iotide_signal *signal, double before_s)
{
    size_t count = 0;
    for (size_t i = 0; i < signal->kept.count; i++)
        if (signal->kept.items[i].end_s >= before_s)
            signal->kept.items[count++] = signal->kept.items[i];
    signal->kept.count = count;
    if (signal->overflow.values && signal->overflow_span.end_s < before_s) {
        free(signal->overflow.values);
        free(signal->overflow_steps);
        signal->overflow = (struct iotide_bins){0};
        signal->overflow_steps = NULL;
    }
}

void iotide_signal_free(struct iotide_signal *signal)
{
    free(signal->kept.items);
    free(signal->overflow.values);
    free(signal->overflow_steps);
    *signal = (struct iotide_signal){0};
}

/* Goes through the kept intervals, and then the overflow bins that are not empty. */
struct interval_cursor {
    const struct iotide_signal *signal;
    size_t kept, bin;
    struct iotide_step_sum sum;
};

static bool next_interval(struct interval_cursor *walk, struct iotide_interval *interval)
{
    const struct iotide_signal *signal = walk->signal;
    if (walk->kept < signal->kept.count) {
        *interval = signal->kept.items[walk->kept++];
        return true;
    }
    const struct iotide_bins *bins = &signal->overflow;
    while (walk->bin < bins->count) {
        size_t i = walk->bin++;
        double bytes = bins->values[i] + iotide_step_sum_add(&walk->sum, signal->overflow_steps[i]);
        if (bytes > 0) {
            double start_s = bins->origin_s + (double)i * bins->width_s;
            *interval = (struct iotide_interval){start_s, start_s + bins->width_s, bytes};
            return true;
        }
    }
    return false;
}

struct iotide_extent iotide_signal_extent(const struct iotide_signal *signal,
                                          struct iotide_span window)
{
    const struct iotide_span nothing = {INFINITY, -INFINITY};
    struct iotide_extent extent = {nothing, nothing, 0, 0, signal->resolution_s, 0};
    double shortest_s = INFINITY, longest_s = -INFINITY;
    double previous_end_s = NAN;
    bool some_adjoin = false;
    struct interval_cursor walk = {.signal = signal};
    for (struct iotide_interval it; next_interval(&walk, &it);) {
        if (it.end_s < window.start_s || it.start_s > window.end_s)
            continue;
        double from = it.start_s < window.start_s ? window.start_s : it.start_s;
        double to = it.end_s > window.end_s ? window.end_s : it.end_s;
        double length = it.end_s - it.start_s;
        if (from == it.start_s)
            widen(&extent.edges, from, from);
        if (to == it.end_s)
            widen(&extent.edges, to, to);
        if (length > 0 && to == from)
            continue;
        widen(&extent.span, from, to);
        extent.bytes += length > 0 ? it.bytes * ((to - from) / length) : it.bytes;
        shortest_s = length < shortest_s ? length : shortest_s;
        longest_s = length > longest_s ? length : longest_s;
        some_adjoin = some_adjoin || fabs(it.start_s - previous_end_s) < 1e-3 * length;
        previous_end_s = it.end_s;
        if (walk.bin > 0 && signal->overflow.width_s > extent.resolution_s)
            extent.resolution_s = signal->overflow.width_s;
        extent.interval_count++;
    }
    /* Equal intervals that adjoin and fill a tenth of the span mean that the input came binned. */
    double filled_s = longest_s * (double)extent.interval_count;
    if (longest_s < 1.01 * shortest_s && some_adjoin &&
        filled_s > 0.1 * (extent.span.end_s - extent.span.start_s))
        extent.grain_s = longest_s;
    return extent;
}

/* Takes the rate at each bin's start, so an interval that covers no such instant is lost. */
static void deposit_samples(const struct iotide_bins *bins, double *steps,
                            struct iotide_interval interval)
{
    double first = fmax(ceil((interval.start_s - bins->origin_s) / bins->width_s - 1e-9), 0);
    double past = ceil((interval.end_s - bins->origin_s) / bins->width_s - 1e-9);
    if (past <= first || first >= (double)bins->count)
        return;
    double per_bin = interval.bytes / (interval.end_s - interval.start_s) * bins->width_s;
    steps[(size_t)first] += per_bin;
    if (past < (double)bins->count)
        steps[(size_t)past] -= per_bin;
}

static int fill(const struct iotide_signal *signal, struct iotide_bins *bins, bool at_instants)
{
    double *steps = calloc(bins->count, sizeof *steps);
    bins->values = calloc(bins->count, sizeof *bins->values);
    if (!steps || !bins->values) {
        free(steps);
        free(bins->values);
        bins->values = NULL;
        return -1;
    }
    struct interval_cursor walk = {.signal = signal};
    for (struct iotide_interval interval; next_interval(&walk, &interval);) {
        if (at_instants)
            deposit_samples(bins, steps, interval);
        else
            deposit(bins, steps, interval);
    }
    iotide_bins_apply_steps(bins, steps);
    free(steps);
    return 0;
}

int iotide_signal_integrate(const struct iotide_signal *signal, struct iotide_bins *bins)
{
    return fill(signal, bins, false);
}

int iotide_signal_sample(const struct iotide_signal *signal, struct iotide_bins *bins)
{
    return fill(signal, bins, true);
}
