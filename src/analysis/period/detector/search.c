/* search.c: samples one window, and chooses among the rhythms that are found in it. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/rhythm.h"

enum { BINS_AN_INTERVAL = 8, LEAST_BINS = 4096, MOST_BINS = 1 << 20, FEWEST_USEFUL_BINS = 8 };

static const double LEAST_SHARE = 0.08;
/* For bursts of many calls, and for single calls, between which there is always a little pause. */
static const double MOST_DUTY = 0.975, MOST_DUTY_OF_A_CALL = 0.92;
static const double FAINTNESS_COST = 1.8;
static const double LEAST_EVENNESS = 1.0 / 8;
/* Single calls that follow each other faster than this are a stream, however evenly they come. */
static const double CALL_PACE_S = 0.01;

static double choose_width(const struct iotide_extent *extent,
                           const struct iotide_period_options *options)
{
    double length_s = extent->span.end_s - extent->span.start_s;
    double most = fmin((double)options->most_samples, MOST_BINS);
    double wanted = fmax((double)extent->interval_count * BINS_AN_INTERVAL, LEAST_BINS);
    double width_s = options->sampling_hz > 0 ? 1 / options->sampling_hz : length_s / wanted;
    width_s = fmax(fmax(width_s, length_s / most), 1e-9);
    /* Whole bins of the source, so that the two grids do not beat. */
    double source_s = extent->resolution_s;
    return source_s > 0 ? source_s * ceil(width_s / source_s - 1e-6) : width_s;
}

int iotide_search_open(struct iotide_search *search, const struct iotide_signal *signal,
                       struct iotide_span window, const struct iotide_period_options *options)
{
    *search = (struct iotide_search){.signal = signal,
                                     .extent = iotide_signal_extent(signal, window),
                                     .any_period = options->sampling_hz > 0};
    if (search->extent.interval_count == 0)
        return 0;
    struct iotide_bins *bins = &search->bins;
    bins->origin_s = search->extent.span.start_s;
    bins->width_s = choose_width(&search->extent, options);
    search->grain = fmax(search->extent.grain_s / bins->width_s, 1);
    bins->count =
        (size_t)fmax(ceil((search->extent.span.end_s - bins->origin_s) / bins->width_s - 1e-6), 1);
    if (iotide_signal_integrate(signal, bins) != 0 ||
        !(search->totals = iotide_reals(&search->arena, bins->count + 1)))
        return -1;
    for (size_t i = 0; i < bins->count; i++)
        search->totals[i + 1] = search->totals[i] + bins->values[i];
    return 0;
}

void iotide_search_close(struct iotide_search *search)
{
    free(search->bins.values);
    free(search->rhythms.items);
    iotide_arena_free(&search->arena);
}

static bool is_stream(const struct iotide_search *search, const struct iotide_rhythm *rhythm)
{
    double cycles = (double)search->bins.count / rhythm->period;
    bool has_many_calls =
        search->signal->resolution_s == 0 && (double)search->extent.interval_count > 2.5 * cycles;
    bool is_one_call = !has_many_calls && search->signal->resolution_s == 0;
    if (rhythm->cycle.duty > (is_one_call ? MOST_DUTY_OF_A_CALL : MOST_DUTY))
        return true;
    return rhythm->period * search->bins.width_s < CALL_PACE_S && !search->any_period &&
           !(has_many_calls && rhythm->cycle.contrast > 0.9 && rhythm->cycle.duty < 0.6);
}

/* Evenly spaced calls put n or n + 1 in a bin, and the odd bins out come at a steady beat. */
static bool is_beat(const struct iotide_search *search, const struct iotide_rhythm *rhythm)
{
    double period = rhythm->period / search->grain, burst = rhythm->cycle.duty * period;
    double lull = period - burst;
    double mean = search->totals[search->bins.count] / (double)search->bins.count;
    if (search->grain < 1.01 && lull < 1.1 && period > 3.5)
        return true;
    return fmin(burst, lull) < 2.2 && rhythm->cycle.background > 0.45 * mean &&
           rhythm->cycle.contrast * period < 1.2 * fmax(lull < burst ? burst : 1, 1);
}

static double overlap(const struct iotide_rhythm *a, const struct iotide_rhythm *b)
{
    return fmin(a->times[a->count - 1], b->times[b->count - 1]) - fmax(a->times[0], b->times[0]);
}

static bool are_alike(const struct iotide_rhythm *a, const struct iotide_rhythm *b)
{
    return fabs(log(a->period / b->period)) < 0.12;
}

static bool is_multiple(const struct iotide_rhythm *slow, const struct iotide_rhythm *fast)
{
    double ratio = slow->period / fast->period;
    return fabs(ratio - round(ratio)) < 0.03 * fmin(ratio, 4);
}

/* Of two accounts of one rhythm. Gaps that fit well give the period more exactly than a line. */
static double merit(const struct iotide_rhythm *rhythm)
{
    return log(rhythm->evidence) + 2 * log(rhythm->regular_time + 1) + log(rhythm->share) / 2 -
           (rhythm->from_spectrum ? 0.7 : 0);
}

/* A faster rhythm is the real one if it goes on all through the slower one's cycles, with bursts
 * of like size. Otherwise it is the pieces of a checkpoint, or the log lines between two. */
static bool faster_wins(const struct iotide_rhythm *fast, const struct iotide_rhythm *slow)
{
    double fast_length = iotide_rhythm_length(fast), slow_length = iotide_rhythm_length(slow);
    if (overlap(fast, slow) < 0.5 * fmin(fast_length, slow_length))
        return fast_length > slow_length;
    if (fast_length < 0.7 * slow_length || (fast->from_spectrum && fast->evidence < slow->evidence))
        return false;
    bool holds_more = slow->share < 0.8 * fast->share;
    if (slow->regular_time < (holds_more ? 0.75 : 0.55) * fast->regular_time)
        return true;
    if (fast->evenness < LEAST_EVENNESS || fast->share < 0.7 * slow->share)
        return false;
    /* Missed bursts can leave the rest in clusters that happen to be evenly spaced. */
    double slots = (double)(fast->count + fast->missed);
    bool fills_its_span = slots * fast->period > 0.9 * fast_length;
    bool slow_is_weak = slow->evidence < fmin(2 * IOTIDE_ENOUGH_EVIDENCE, fast->evidence / 1.5);
    bool slow_is_patchy = is_multiple(slow, fast) && slow->regular_time < 0.75 * fast_length;
    if (fills_its_span && ((slow_is_weak && !fast->from_spectrum) || slow_is_patchy || holds_more))
        return true;
    /* A lull no longer than the faster period is no lull. */
    if ((1 - slow->cycle.duty) * slow->period < fast->period && fast->evidence > 2 * slow->evidence)
        return true;
    if (fast->regular_time / fast_length < 0.85 * slow->regular_time / slow_length)
        return false;
    return is_multiple(slow, fast) || fast->share > 0.95 * slow->share;
}

static int slowest_first(const void *a, const void *b)
{
    double x = ((const struct iotide_rhythm *)a)->period;
    double y = ((const struct iotide_rhythm *)b)->period;
    return (x < y) - (x > y);
}

/* Keeps the rhythms that are sure and matter, one for each period. */
static int sift(struct iotide_search *search, double *best_evidence)
{
    struct iotide_rhythm *rhythms = search->rhythms.items;
    size_t kept = 0;
    bool beats = false; /* if so, every faint rhythm is a product of the beat */
    for (size_t i = 0; i < search->rhythms.count; i++) {
        struct iotide_rhythm *it = &rhythms[i];
        if (iotide_rhythm_fold(search, it) != 0)
            return -1;
        /* Bursts that hardly rise above the rest are often a trick of noise, above all if few. */
        it->evidence -= FAINTNESS_COST * (1 - it->cycle.contrast) * (1 + 6 / (double)it->count);
        beats = beats || (it->evidence > 5 * IOTIDE_ENOUGH_EVIDENCE && is_beat(search, it) &&
                          it->share >= LEAST_SHARE / 2 &&
                          iotide_rhythm_length(it) > 0.8 * (double)search->bins.count);
    }
    for (size_t i = 0; i < search->rhythms.count; i++) {
        struct iotide_rhythm rhythm = rhythms[i];
        if (rhythm.share < LEAST_SHARE || is_stream(search, &rhythm) || is_beat(search, &rhythm) ||
            (beats && rhythm.cycle.contrast < 0.35))
            continue;
        if (rhythm.evidence < IOTIDE_ENOUGH_EVIDENCE) {
            if (iotide_rhythm_length(&rhythm) > 0.4 * (double)search->bins.count)
                *best_evidence = fmax(*best_evidence, rhythm.evidence);
        } else if (kept == 0 || !are_alike(&rhythms[kept - 1], &rhythm)) {
            rhythms[kept++] = rhythm;
        } else if (merit(&rhythm) > merit(&rhythms[kept - 1])) {
            rhythms[kept - 1] = rhythm;
        }
    }
    search->rhythms.count = kept;
    return 0;
}

static bool runs_beside(const struct iotide_rhythm *other, const struct iotide_rhythm *best)
{
    const struct iotide_rhythm *slow = other->period > best->period ? other : best;
    const struct iotide_rhythm *fast = slow == other ? best : other;
    return other != best && other->evidence > 2 * IOTIDE_ENOUGH_EVIDENCE &&
           other->regular_time > 0.7 * iotide_rhythm_length(best) &&
           overlap(other, best) > 0.7 * iotide_rhythm_length(best) && other->cycle.duty < 0.6 &&
           (!is_multiple(slow, fast) ||
            (!other->from_spectrum && (other == fast || best->evenness < 0.5)));
}

int iotide_search_choose(struct iotide_search *search, struct iotide_choice *choice)
{
    *choice = (struct iotide_choice){.evidence = -INFINITY};
    if (search->bins.count < FEWEST_USEFUL_BINS)
        return 0;
    if (iotide_search_bursts(search) != 0 ||
        (search->extent.interval_count >= IOTIDE_LEAST_BURSTS && iotide_search_lines(search) != 0))
        return -1;
    struct iotide_rhythm *rhythms = search->rhythms.items;
    if (!rhythms)
        return 0;
    qsort(rhythms, search->rhythms.count, sizeof *rhythms, slowest_first);
    if (sift(search, &choice->evidence) != 0)
        return -1;
    if (search->rhythms.count == 0)
        return 0;
    choice->best = rhythms;
    for (size_t i = 1; i < search->rhythms.count; i++)
        if (faster_wins(&rhythms[i], choice->best))
            choice->best = &rhythms[i];
    for (size_t i = 0; i < search->rhythms.count; i++)
        if (runs_beside(&rhythms[i], choice->best) &&
            (!choice->other || rhythms[i].share > choice->other->share))
            choice->other = &rhythms[i];
    choice->evidence = choice->best->evidence;
    return 0;
}
