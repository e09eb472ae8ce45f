/* onsets.c: finds the onsets of bursts by peak detection in a Gaussian pyramid of the signal.
 *
 * No single scale or threshold suits all jobs: a checkpoint may come in pieces, and among log
 * lines. At each scale the peaks are therefore sorted by topographic prominence, and the few
 * thresholds at which prominence drops most each give a set of onsets for inter_arrival.c to fit.
 */
#include <math.h>
#include <string.h>

#include "analysis/period/detector/burst_train.h"

enum { CUTS_A_SCALE = 3, SHORTEST_SCALE = 16 };

/* A peak whose prominence is under this share of its height is a fluctuation of steady I/O. */
static const double LEAST_PROMINENCE = 0.2;
/* In bins of a scale. Smoothing alone leaves peaks about seven bins apart, even in noise. */
static const double SHORTEST_SMOOTHED_PERIOD = 9;
/* Peaks this many times more prominent than the next one down are taken not to be noise. */
static const double CLEAR_DROP = 1.6;
/* A burst's onset is where its rising edge passes this share of the way from trough to peak. */
static const double ONSET = 0.6;

struct pyramid_level {
    double first_centre, width; /* in bins of the search */
    size_t count;
    double *bytes;
    double *heights; /* square roots, so that one huge burst does not dwarf the rest */
};

struct prominent_peak {
    size_t at;
    double prominence;
};

/* Lowers each peak's prominence to its height above the lowest point between it and the nearest
 * higher peak on one side. Of equal peaks, the first counts as higher. `stack` is a monotonic stack
 * of (height, lowest point) pairs, which makes this linear. */
static void limit_prominence(const struct pyramid_level *scale, struct prominent_peak *peaks,
                             size_t count, bool leftwards, double *stack)
{
    size_t depth = 0, at = leftwards ? 0 : scale->count - 1;
    for (size_t i = 0; i < count; i++) {
        struct prominent_peak *peak = &peaks[leftwards ? i : count - 1 - i];
        double height = scale->heights[peak->at], lowest = height;
        for (; at != peak->at; at += leftwards ? 1 : -1)
            lowest = scale->heights[at] < lowest ? scale->heights[at] : lowest;
        for (; depth && (leftwards ? stack[depth - 2] < height : stack[depth - 2] <= height);
             depth -= 2)
            lowest = stack[depth - 1] < lowest ? stack[depth - 1] : lowest;
        stack[depth++] = height;
        stack[depth++] = lowest;
        if (height - lowest < peak->prominence)
            peak->prominence = height - lowest;
    }
}

/* Returns the count of peaks, and sets `noise` to the greatest prominence among those left out. */
static size_t find_peaks(const struct pyramid_level *scale, struct prominent_peak *peaks,
                         double *stack, double *noise)
{
    const double *heights = scale->heights;
    size_t count = 0, kept = 0;
    for (size_t i = 1; i + 1 < scale->count; i++)
        if (heights[i] > heights[i - 1] && heights[i] >= heights[i + 1])
            peaks[count++] = (struct prominent_peak){i, heights[i]};
    limit_prominence(scale, peaks, count, true, stack);
    limit_prominence(scale, peaks, count, false, stack);
    *noise = 0;
    for (size_t i = 0; i < count; i++) {
        if (peaks[i].prominence >= LEAST_PROMINENCE * heights[peaks[i].at])
            peaks[kept++] = peaks[i];
        else if (peaks[i].prominence > *noise)
            *noise = peaks[i].prominence;
    }
    return kept;
}

/* A cut's value is the least prominence that it keeps, and its score the ratio of that to the next
 * lower one. Ratios up to 1.02 separate nothing. */
static void choose_cuts(const struct prominent_peak *peaks, size_t count, double noise,
                        double *sorted, struct iotide_scored_value *cuts)
{
    for (size_t i = 0; i < count; i++)
        sorted[i] = peaks[i].prominence;
    iotide_sort(sorted, count);
    for (size_t i = 0; i + IOTIDE_LEAST_BURSTS <= count; i++) {
        /* Keeping every peak always scores at least 1.2, because bursts may be of any sizes. */
        double drop = i ? sorted[i] / sorted[i - 1] : fmax(sorted[0] / (noise + 1e-300), 1.2);
        if (drop > 1.02)
            iotide_keep_best(cuts, CUTS_A_SCALE, (struct iotide_scored_value){sorted[i], drop});
    }
}

static double onset(const struct pyramid_level *scale, size_t previous, size_t peak)
{
    const double *heights = scale->heights;
    double lowest = heights[peak];
    for (size_t i = previous; i < peak; i++)
        lowest = heights[i] < lowest ? heights[i] : lowest;
    double level = lowest + ONSET * (heights[peak] - lowest);
    size_t below = peak - 1;
    while (below > previous && heights[below] > level)
        below--;
    double rise = heights[below + 1] - heights[below];
    double at = (double)below + (rise > 0 ? (level - heights[below]) / rise : 0);
    return scale->first_centre + at * scale->width;
}

static int try_cut(struct iotide_search *search, const struct pyramid_level *scale,
                   const struct prominent_peak *peaks, size_t peak_count,
                   struct iotide_scored_value cut, double *times)
{
    size_t count = 0, previous = 0;
    for (size_t i = 0; i < peak_count; i++) {
        if (peaks[i].prominence >= cut.value) {
            times[count++] = onset(scale, previous, peaks[i].at);
            previous = peaks[i].at;
        }
    }
    if (cut.score >= CLEAR_DROP && count > search->most_bursts)
        search->most_bursts = count;
    struct iotide_arena scratch = {0};
    struct iotide_burst_train train;
    double ambiguity = iotide_clamp(1 - log(cut.score) / log(CLEAR_DROP), 0, 1);
    int status = iotide_fit_inter_arrivals(
        &scratch, &(struct iotide_onsets){times, count, search->source_bin, ambiguity}, &train);
    double shortest =
        scale->width > 1 ? SHORTEST_SMOOTHED_PERIOD * scale->width : IOTIDE_SHORTEST_PERIOD_BINS;
    if (status == 0 && train.evidence > 0 && train.period >= shortest) {
        double *copy = iotide_doubles(&search->arena, train.count);
        if (copy)
            train.times = memcpy(copy, train.times, train.count * sizeof *copy);
        status = copy ? iotide_append(&search->trains, train) : -1;
    }
    iotide_arena_free(&scratch);
    return status;
}

static int try_scale(struct iotide_search *search, const struct pyramid_level *scale,
                     struct prominent_peak *peaks, double *work)
{
    for (size_t i = 0; i < scale->count; i++)
        scale->heights[i] = sqrt(scale->bytes[i]);
    double noise;
    size_t count = find_peaks(scale, peaks, work, &noise);
    struct iotide_scored_value cuts[CUTS_A_SCALE] = {0};
    if (count < IOTIDE_LEAST_BURSTS && count > search->most_bursts)
        search->most_bursts = count;
    choose_cuts(peaks, count, noise, work, cuts);
    for (size_t i = 0; i < CUTS_A_SCALE && cuts[i].score > 0; i++)
        if (try_cut(search, scale, peaks, count, cuts[i], work) != 0)
            return -1;
    return 0;
}

/* The next level of the pyramid: smooths with a binomial kernel and keeps every second bin. A zero
 * stays at either end, so that a burst there still has both edges. */
static void halve(struct pyramid_level *scale)
{
    static const double WEIGHTS[] = {1, 4, 6, 4, 1};
    enum { MARGIN = 4 };
    size_t count = scale->count / 2 + MARGIN;
    for (size_t i = 0; i < count; i++) {
        scale->heights[i] = 0;
        for (size_t k = 0; k < IOTIDE_COUNT_OF(WEIGHTS); k++) {
            size_t from = 2 * i + k - MARGIN; /* wraps to a huge number before the start */
            if (from < scale->count)
                scale->heights[i] += WEIGHTS[k] / 8 * scale->bytes[from];
        }
    }
    *scale = (struct pyramid_level){scale->first_centre - 2 * scale->width, 2 * scale->width, count,
                                    scale->heights, scale->bytes};
}

int iotide_search_onsets(struct iotide_search *search)
{
    struct iotide_arena scratch = {0};
    size_t room = search->bins.count + SHORTEST_SCALE;
    struct pyramid_level scale = {-0.5, 1, search->bins.count + 2, iotide_doubles(&scratch, room),
                                  iotide_doubles(&scratch, room)};
    double *work = iotide_doubles(&scratch, room);
    struct prominent_peak *peaks = iotide_arena_alloc(&scratch, room / 2 * sizeof *peaks);
    int status = scale.bytes && scale.heights && work && peaks ? 0 : -1;
    if (status == 0)
        memcpy(scale.bytes + 1, search->bins.values, search->bins.count * sizeof *scale.bytes);
    while (status == 0) {
        status = try_scale(search, &scale, peaks, work);
        if (scale.count < 2 * SHORTEST_SCALE)
            break;
        halve(&scale);
    }
    iotide_arena_free(&scratch);
    return status;
}
