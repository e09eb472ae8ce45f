/* search.c: bins one window of the signal, has burst trains proposed for it, rejects the artefacts
 * among them, and chooses the one that best describes the job. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/detector/burst_train.h"

enum { BINS_AN_INTERVAL = 8, LEAST_BINS = 4096, MOST_BINS = 1 << 20, FEWEST_USEFUL_BINS = 8 };

/* A train must hold this share of the bytes, or a heartbeat log would be the job's period. */
static const double LEAST_SHARE = 0.08;
/* Above these duty cycles I/O is continuous. The limit for single calls is lower, because there is
 * always a short pause between two. */
static const double MOST_DUTY = 0.975, MOST_DUTY_OF_A_CALL = 0.92;
/* The evidence that a train with no contrast loses. */
static const double LOW_CONTRAST_COST = 1.8;
/* Bursts that differ more in size are of two kinds, such as checkpoints and log lines. */
static const double LEAST_EVENNESS = 1.0 / 8;
/* Single calls that follow each other faster than this are a stream, however evenly they come. */
static const double STREAM_INTERVAL_S = 0.01;

static double choose_width(const struct iotide_extent *extent,
                           const struct iotide_period_options *options)
{
    double length_s = iotide_span_length(extent->span);
    double most = fmin((double)options->most_samples, MOST_BINS);
    double wanted = fmax((double)extent->interval_count * BINS_AN_INTERVAL, LEAST_BINS);
    double width_s = options->sampling_hz > 0 ? 1 / options->sampling_hz : length_s / wanted;
    width_s = fmax(fmax(width_s, length_s / most), 1e-9);
    /* A multiple of the source's bin width, so that the two grids do not alias. */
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
    search->source_bin = fmax(search->extent.grain_s / bins->width_s, 1);
    bins->count =
        (size_t)fmax(ceil((search->extent.span.end_s - bins->origin_s) / bins->width_s - 1e-6), 1);
    if (iotide_signal_integrate(signal, bins) != 0 ||
        !(search->totals = iotide_doubles(&search->arena, bins->count + 1)))
        return -1;
    for (size_t i = 0; i < bins->count; i++)
        search->totals[i + 1] = search->totals[i] + bins->values[i];
    return 0;
}

void iotide_search_close(struct iotide_search *search)
{
    free(search->bins.values);
    free(search->trains.items);
    iotide_arena_free(&search->arena);
}

static bool is_stream(const struct iotide_search *search, const struct iotide_burst_train *train)
{
    double cycles = (double)search->bins.count / train->period;
    bool has_many_calls =
        search->signal->resolution_s == 0 && (double)search->extent.interval_count > 2.5 * cycles;
    bool is_one_call = !has_many_calls && search->signal->resolution_s == 0;
    if (train->cycle.duty > (is_one_call ? MOST_DUTY_OF_A_CALL : MOST_DUTY))
        return true;
    return train->period * search->bins.width_s < STREAM_INTERVAL_S && !search->any_period &&
           !(has_many_calls && train->cycle.contrast > 0.9 && train->cycle.duty < 0.6);
}

/* Evenly spaced calls put n or n + 1 in a bin, and the bins that differ recur at a period that the
 * job does not have. Such aliasing shows as a burst or an idle time only a bin or two long. */
static bool is_alias(const struct iotide_search *search, const struct iotide_burst_train *train)
{
    double period = train->period / search->source_bin, burst = train->cycle.duty * period;
    double idle = period - burst;
    double mean = search->totals[search->bins.count] / (double)search->bins.count;
    if (search->source_bin < 1.01 && idle < 1.1 && period > 3.5)
        return true;
    return fmin(burst, idle) < 2.2 && train->cycle.background > 0.45 * mean &&
           train->cycle.contrast * period < 1.2 * fmax(idle < burst ? burst : 1, 1);
}

static double overlap(const struct iotide_burst_train *a, const struct iotide_burst_train *b)
{
    return fmin(a->times[a->count - 1], b->times[b->count - 1]) - fmax(a->times[0], b->times[0]);
}

static bool have_same_period(const struct iotide_burst_train *a, const struct iotide_burst_train *b)
{
    return fabs(log(a->period / b->period)) < 0.12;
}

static bool is_multiple(const struct iotide_burst_train *slow,
                        const struct iotide_burst_train *fast)
{
    double ratio = slow->period / fast->period;
    return fabs(ratio - round(ratio)) < 0.03 * fmin(ratio, 4);
}

/* Chooses between two trains of the same period. One from inter-arrival times is preferred, as it
 * gives the period more exactly than a spectral peak. */
static double merit(const struct iotide_burst_train *train)
{
    return log(train->evidence) + 2 * log(train->regular_time + 1) + log(train->share) / 2 -
           (train->from_spectrum ? 0.7 : 0);
}

/* Of two periods the shorter wins if it continues all through the longer one's cycles, with bursts
 * of similar size. Otherwise its bursts are the pieces of a checkpoint, or the log lines between
 * two. */
static bool faster_wins(const struct iotide_burst_train *fast,
                        const struct iotide_burst_train *slow)
{
    double fast_length = iotide_train_length(fast), slow_length = iotide_train_length(slow);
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
    /* An idle time shorter than the fast period is just one of the fast train's gaps. */
    if ((1 - slow->cycle.duty) * slow->period < fast->period && fast->evidence > 2 * slow->evidence)
        return true;
    if (fast->regular_time / fast_length < 0.85 * slow->regular_time / slow_length)
        return false;
    return is_multiple(slow, fast) || fast->share > 0.95 * slow->share;
}

static int slowest_first(const void *a, const void *b)
{
    const struct iotide_burst_train *x = a, *y = b;
    return iotide_order(y->period, x->period);
}

/* Folds the trains, which are sorted by period, and keeps the best of each period that is no
 * artefact and has enough evidence. `best_evidence` is raised to that of long trains that fall
 * short. */
static int filter_trains(struct iotide_search *search, double *best_evidence)
{
    struct iotide_burst_train *trains = search->trains.items;
    size_t kept = 0;
    bool has_aliasing = false; /* if so, every low-contrast train is taken for an alias too */
    for (size_t i = 0; i < search->trains.count; i++) {
        struct iotide_burst_train *it = &trains[i];
        if (iotide_train_fold(search, it) != 0)
            return -1;
        /* Bursts that hardly rise above the background are often noise, above all if they are
         * few. */
        it->evidence -= LOW_CONTRAST_COST * (1 - it->cycle.contrast) * (1 + 6 / (double)it->count);
        has_aliasing = has_aliasing || (it->evidence > 5 * IOTIDE_ENOUGH_EVIDENCE &&
                                        is_alias(search, it) && it->share >= LEAST_SHARE / 2 &&
                                        iotide_train_length(it) > 0.8 * (double)search->bins.count);
    }
    for (size_t i = 0; i < search->trains.count; i++) {
        struct iotide_burst_train train = trains[i];
        if (train.share < LEAST_SHARE || is_stream(search, &train) || is_alias(search, &train) ||
            (has_aliasing && train.cycle.contrast < 0.35))
            continue;
        if (train.evidence < IOTIDE_ENOUGH_EVIDENCE) {
            if (iotide_train_length(&train) > 0.4 * (double)search->bins.count)
                *best_evidence = fmax(*best_evidence, train.evidence);
        } else if (kept == 0 || !have_same_period(&trains[kept - 1], &train)) {
            trains[kept++] = train;
        } else if (merit(&train) > merit(&trains[kept - 1])) {
            trains[kept - 1] = train;
        }
    }
    search->trains.count = kept;
    return 0;
}

/* Whether `other` is a second train during `best`, and not just a harmonic or subharmonic of it. */
static bool is_concurrent(const struct iotide_burst_train *other,
                          const struct iotide_burst_train *best)
{
    const struct iotide_burst_train *slow = other->period > best->period ? other : best;
    const struct iotide_burst_train *fast = slow == other ? best : other;
    return other != best && other->evidence > 2 * IOTIDE_ENOUGH_EVIDENCE &&
           other->regular_time > 0.7 * iotide_train_length(best) &&
           overlap(other, best) > 0.7 * iotide_train_length(best) && other->cycle.duty < 0.6 &&
           (!is_multiple(slow, fast) ||
            (!other->from_spectrum && (other == fast || best->evenness < 0.5)));
}

int iotide_search_choose(struct iotide_search *search, struct iotide_train_choice *choice)
{
    *choice = (struct iotide_train_choice){.evidence = -INFINITY};
    if (search->bins.count < FEWEST_USEFUL_BINS)
        return 0;
    if (iotide_search_onsets(search) != 0 ||
        (search->extent.interval_count >= IOTIDE_LEAST_BURSTS &&
         iotide_search_harmonics(search) != 0))
        return -1;
    struct iotide_burst_train *trains = search->trains.items;
    if (!trains)
        return 0;
    qsort(trains, search->trains.count, sizeof *trains, slowest_first);
    if (filter_trains(search, &choice->evidence) != 0)
        return -1;
    if (search->trains.count == 0)
        return 0;
    choice->best = trains;
    for (size_t i = 1; i < search->trains.count; i++)
        if (faster_wins(&trains[i], choice->best))
            choice->best = &trains[i];
    for (size_t i = 0; i < search->trains.count; i++)
        if (is_concurrent(&trains[i], choice->best) &&
            (!choice->other || trains[i].share > choice->other->share))
            choice->other = &trains[i];
    choice->evidence = choice->best->evidence;
    return 0;
}
