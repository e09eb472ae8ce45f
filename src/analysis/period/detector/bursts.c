/* bursts.c: finds bursts as the prominent peaks of the signal, at every scale of smoothing.
 *
 * No one scale or threshold suits all jobs: a checkpoint may come in pieces, and among log lines.
 * So each scale offers a few sets of peaks, cut where their prominence drops most.
 */
#include <math.h>
#include <string.h>

#include "analysis/period/detector/rhythm.h"

enum { CUTS_A_SCALE = 3, SHORTEST_SCALE = 16 };

/* Below this share of its height, a peak is a ripple on steady I/O. */
static const double LEAST_DEPTH = 0.2;
/* Smoothing alone leaves peaks about seven of its bins apart, whatever the signal. */
static const double SHORTEST_SMOOTHED_PERIOD = 9;
static const double CLEAR_DROP = 1.6;
/* How far up its flank a burst is taken to begin. */
static const double ONSET = 0.6;

struct scale {
    double first_centre, width; /* in bins of the search */
    size_t count;
    double *bytes;
    double *heights; /* square roots, so that one huge burst does not dwarf the rest */
};

struct peak {
    size_t at;
    double prominence;
};

struct cut {
    double prominence, drop;
};

/* Lowers each peak's prominence to its height above the lowest point between it and the nearest
 * higher peak on one side. Of equal peaks, the first counts as higher. */
static void limit_prominence(const struct scale *scale, struct peak *peaks, size_t count,
                             bool leftwards, double *stack)
{
    size_t depth = 0, at = leftwards ? 0 : scale->count - 1;
    for (size_t i = 0; i < count; i++) {
        struct peak *peak = &peaks[leftwards ? i : count - 1 - i];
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

/* Returns the count of peaks, and sets `ripple` to the greatest prominence among those left out. */
static size_t find_peaks(const struct scale *scale, struct peak *peaks, double *stack,
                         double *ripple)
{
    const double *heights = scale->heights;
    size_t count = 0, kept = 0;
    for (size_t i = 1; i + 1 < scale->count; i++)
        if (heights[i] > heights[i - 1] && heights[i] >= heights[i + 1])
            peaks[count++] = (struct peak){i, heights[i]};
    limit_prominence(scale, peaks, count, true, stack);
    limit_prominence(scale, peaks, count, false, stack);
    *ripple = 0;
    for (size_t i = 0; i < count; i++) {
        if (peaks[i].prominence >= LEAST_DEPTH * heights[peaks[i].at])
            peaks[kept++] = peaks[i];
        else if (peaks[i].prominence > *ripple)
            *ripple = peaks[i].prominence;
    }
    return kept;
}

static void choose_cuts(const struct peak *peaks, size_t count, double ripple, double *sorted,
                        struct cut *cuts)
{
    for (size_t i = 0; i < count; i++)
        sorted[i] = peaks[i].prominence;
    iotide_sort(sorted, count);
    for (size_t i = 0; i + IOTIDE_LEAST_BURSTS <= count; i++) {
        /* Taking every peak is always worth a try, as bursts may be of any sizes. */
        double drop = i ? sorted[i] / sorted[i - 1] : fmax(sorted[0] / (ripple + 1e-300), 1.2);
        struct cut cut = {sorted[i], drop};
        for (size_t place = 0; place < CUTS_A_SCALE; place++) {
            if (cut.drop > fmax(cuts[place].drop, 1.02)) {
                struct cut lower = cuts[place];
                cuts[place] = cut;
                cut = lower;
            }
        }
    }
}

static double onset(const struct scale *scale, size_t previous, size_t peak)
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

static int try_cut(struct iotide_search *search, const struct scale *scale,
                   const struct peak *peaks, size_t peak_count, struct cut cut, double *times)
{
    size_t count = 0, previous = 0;
    for (size_t i = 0; i < peak_count; i++) {
        if (peaks[i].prominence >= cut.prominence) {
            times[count++] = onset(scale, previous, peaks[i].at);
            previous = peaks[i].at;
        }
    }
    if (cut.drop >= CLEAR_DROP && count > search->most_bursts)
        search->most_bursts = count;
    struct iotide_arena scratch = {0};
    struct iotide_rhythm rhythm;
    double doubt = iotide_clamp(1 - log(cut.drop) / log(CLEAR_DROP), 0, 1);
    int status = iotide_fit_gaps(
        &scratch, &(struct iotide_onsets){times, count, search->grain, doubt}, &rhythm);
    double shortest =
        scale->width > 1 ? SHORTEST_SMOOTHED_PERIOD * scale->width : IOTIDE_SHORTEST_PERIOD_BINS;
    if (status == 0 && rhythm.evidence > 0 && rhythm.period >= shortest) {
        double *copy = iotide_reals(&search->arena, rhythm.count);
        struct iotide_rhythm *kept = copy ? iotide_push(&search->rhythms) : NULL;
        if (kept) {
            *kept = rhythm;
            kept->times = memcpy(copy, rhythm.times, rhythm.count * sizeof *copy);
        }
        status = kept ? 0 : -1;
    }
    iotide_arena_free(&scratch);
    return status;
}

static int try_scale(struct iotide_search *search, const struct scale *scale, struct peak *peaks,
                     double *work)
{
    for (size_t i = 0; i < scale->count; i++)
        scale->heights[i] = sqrt(scale->bytes[i]);
    double ripple;
    size_t count = find_peaks(scale, peaks, work, &ripple);
    struct cut cuts[CUTS_A_SCALE] = {0};
    if (count < IOTIDE_LEAST_BURSTS && count > search->most_bursts)
        search->most_bursts = count;
    choose_cuts(peaks, count, ripple, work, cuts);
    for (size_t i = 0; i < CUTS_A_SCALE && cuts[i].drop > 0; i++)
        if (try_cut(search, scale, peaks, count, cuts[i], work) != 0)
            return -1;
    return 0;
}

/* Smooths and keeps every second bin. A zero stays at either end, so that each burst has flanks. */
static void halve(struct scale *scale)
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
    *scale = (struct scale){scale->first_centre - 2 * scale->width, 2 * scale->width, count,
                            scale->heights, scale->bytes};
}

int iotide_search_bursts(struct iotide_search *search)
{
    struct iotide_arena scratch = {0};
    size_t room = search->bins.count + SHORTEST_SCALE;
    struct scale scale = {-0.5, 1, search->bins.count + 2, iotide_reals(&scratch, room),
                          iotide_reals(&scratch, room)};
    double *work = iotide_reals(&scratch, room);
    struct peak *peaks = iotide_arena_alloc(&scratch, room / 2 * sizeof *peaks);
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
