/* inter_arrival.c: a likelihood-ratio test of whether bursts are periodic, from the gaps between
 * their onsets (inter-arrival times).
 *
 * If they are, a gap is an integer number of periods (bursts may be missed) plus normal jitter,
 * with an occasional spurious burst or outlying gap. Under the null hypothesis gaps are independent
 * draws from a gamma distribution, which covers clustered bursts, Poisson arrivals and the peaks of
 * noise.
 */
#include <math.h>

#include "analysis/period/detector/burst_train.h"

enum { MOST_SLOTS = 4 /* periods in one gap; a longer one is a pause */, GUESSES = 4 };

/* The standard deviations to try, as shares of the period. */
static const double JITTERS[] = {0.003, 0.01, 0.025, 0.05, 0.08, 0.12, 0.16, 0.21};
static const double ROUNDING_ERROR = 0.35; /* that binning adds to a gap, in source bins */
static const double OUTLIER_CHANCE = 0.03; /* keeps one delay from ruining a good fit */
/* With more missed bursts or outliers than these shares, almost any onsets would fit some period.
 */
static const double MOST_MISSED = 0.42, MOST_OUTLIERS = 0.3;
static const double SPURIOUS_COST = 2.5;                 /* evidence lost for each burst left out */
static const double SLIGHTLY_OFF = 0.12, FAR_OFF = 0.45; /* values of `slack`, in periods */

static double slots_in(double gap, double period)
{
    double slots = gap / period + 0.45;
    return !(slots >= 2) ? 1 : slots < MOST_SLOTS ? (int)slots : MOST_SLOTS;
}

/* The probability density of a gap, measured in periods, if each burst is missed with probability
 * `missing`. */
static double density(double gap, double jitter, double missing)
{
    double slots = slots_in(gap, 1), variance = jitter * jitter * slots;
    double exponent = iotide_square(gap - slots) / (2 * variance);
    if (exponent > 30)
        return 0;
    double chance = 1 - missing;
    for (int slot = 1; slot < slots; slot++)
        chance *= missing;
    return chance * exp(-exponent) / sqrt(2 * M_PI * variance);
}

static double outlier_density(double gap)
{
    return OUTLIER_CHANCE / iotide_square(1 + gap);
}

struct period_trial {
    double *times;
    size_t *spurious; /* how many bursts were left out before each time */
    double *scores;
    size_t count;
};

/* Leaves out a burst as spurious if the next one is nearer to one period after the last kept. */
static void drop_spurious(struct period_trial *trial, const double *times, size_t count,
                          double period)
{
    trial->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (trial->count > 0 && i + 1 < count) {
            double last = trial->times[trial->count - 1];
            double here = (times[i] - last) / period, next = (times[i + 1] - last) / period;
            if (fabs(next - 1) < fmin(fabs(here - 1), 0.25))
                continue;
        }
        trial->spurious[trial->count] = i - trial->count;
        trial->times[trial->count++] = times[i];
    }
}

/* The run of gaps over which the period holds. The score is lenient, so that drift does not end the
 * run. */
static struct iotide_subarray find_run(const struct period_trial *trial, double period)
{
    for (size_t i = 0; i + 1 < trial->count; i++) {
        double gap = (trial->times[i + 1] - trial->times[i]) / period;
        double fit = (density(gap, 0.05, 0.2) + density(gap, 0.22, 0.2)) / 2;
        double chance = exp(-fmin(gap, 2.5));
        trial->scores[i] = log(fit / chance + 0.15) - fmin(fmax(gap - MOST_SLOTS, 0), 1e3) -
                           SPURIOUS_COST * (double)(trial->spurious[i + 1] - trial->spurious[i]);
    }
    return iotide_max_subarray(trial->scores, trial->count - 1, 0);
}

struct gap_fit {
    double period, jitter, missing, source_bin;
    double slack;      /* a gap this near to a multiple of the period fits, even as an outlier */
    double likelihood; /* as a logarithm */
    double spread, regular_time;
    size_t first, past, fitting, singles, missed; /* indexes and counts of gaps */
};

/* One step of expectation-maximisation: scores the gaps under `old`, and estimates the period and
 * the probability of a miss again from those that fit. */
static struct gap_fit refit(const double *times, size_t gaps, struct gap_fit old)
{
    struct gap_fit fit = {.jitter = old.jitter, .source_bin = old.source_bin};
    double jitter = sqrt(iotide_square(old.jitter) +
                         iotide_square(ROUNDING_ERROR * old.source_bin / old.period));
    double time = 0, squares = 0, product = 1;
    for (size_t i = 0; i < gaps; i++) {
        double length = times[i + 1] - times[i], gap = length / old.period;
        double inlier = (1 - OUTLIER_CHANCE) * density(gap, jitter, old.missing);
        /* log() is slow, so it is taken only when the product nears underflow or overflow. */
        product *= inlier + outlier_density(gap);
        if (product < 1e-100 || product > 1e100 || i + 1 == gaps) {
            fit.likelihood += log(product);
            product = 1;
        }
        double slots = slots_in(gap, 1);
        if (inlier < outlier_density(gap) && fabs(gap - slots) > old.slack)
            continue;
        fit.first = fit.fitting++ ? fit.first : i;
        fit.past = i + 1;
        fit.singles += slots == 1;
        fit.missed += (size_t)slots - 1;
        fit.regular_time += slots == 1 ? length : 0;
        time += length;
        squares += iotide_square(gap - slots) / slots;
    }
    double slots = (double)(fit.fitting + fit.missed);
    fit.likelihood -= (double)gaps * log(old.period);
    /* A penalty for having fitted the period and the probability of a miss to these gaps. */
    fit.likelihood += log(jitter) - (fit.missed ? 1 : 0);
    fit.period = fit.fitting ? time / slots : old.period;
    fit.missing = fit.fitting ? fmax((double)fit.missed / slots, 0.01) : old.missing;
    fit.spread = fit.fitting > 1 ? sqrt(squares / (double)(fit.fitting - 1)) : 0;
    return fit;
}

static struct gap_fit best_fit(const double *times, size_t gaps, double period, double source_bin,
                               double *work)
{
    for (size_t i = 0; i < gaps; i++)
        work[i] = (times[i + 1] - times[i]) / slots_in(times[i + 1] - times[i], period);
    struct gap_fit start = {
        .period = iotide_median(work, gaps), .missing = 0.1, .source_bin = source_bin};
    struct gap_fit best = {.likelihood = -INFINITY};
    for (size_t i = IOTIDE_COUNT_OF(JITTERS); i-- > 0;) {
        start.jitter = JITTERS[i];
        struct gap_fit fit = refit(times, gaps, refit(times, gaps, start));
        if (fit.likelihood > best.likelihood)
            best = fit;
        else if (fit.likelihood < best.likelihood - 10)
            break;
    }
    return best;
}

/* The log-likelihood of the gaps under the best null hypothesis. The more regular gamma shapes are
 * penalised as far as the bursts are clearly not noise, since only noise peaks come so evenly by
 * chance. */
static double null_likelihood(const double *times, size_t count, double ambiguity)
{
    static const struct {
        double shape, penalty;
    } GAMMAS[] = {{0.4, 0}, {1, 0}, {2, 0.5}, {4, 1.5}, {8, 3}};
    double gaps = (double)(count - 1), mean = (times[count - 1] - times[0]) / gaps, logs = 0;
    for (size_t i = 0; i + 1 < count; i++)
        logs += log(fmax(times[i + 1] - times[i], 1e-9) / mean);
    double best = -INFINITY;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(GAMMAS); i++) {
        double shape = GAMMAS[i].shape;
        double each = shape * log(shape) - shape - log(tgamma(shape)) - log(mean);
        best = fmax(best, gaps * each + (shape - 1) * logs - log(shape) / 2 -
                              GAMMAS[i].penalty * (1 - ambiguity));
    }
    return best;
}

/* Evidence lost by leaving out so many bursts at one end of the train. */
static double trimming_cost(size_t bursts)
{
    return bursts ? 0.5 + log((double)bursts) : 0;
}

static struct iotide_burst_train try_period(struct period_trial *trial,
                                            const struct iotide_onsets *onsets, double period)
{
    const struct iotide_burst_train none = {.evidence = -INFINITY};
    drop_spurious(trial, onsets->times, onsets->count, period);
    struct iotide_subarray run = find_run(trial, period);
    if (run.past - run.first + 1 < IOTIDE_LEAST_BURSTS)
        return none;
    struct gap_fit fit = best_fit(trial->times + run.first, run.past - run.first, period,
                                  onsets->source_bin, trial->scores);
    fit.slack = SLIGHTLY_OFF;
    struct gap_fit ends = refit(trial->times + run.first, run.past - run.first, fit);
    if (ends.past - ends.first + 1 < IOTIDE_LEAST_BURSTS)
        return none;
    run = (struct iotide_subarray){run.first + ends.first, run.first + ends.past, 0};
    size_t gaps = run.past - run.first;
    /* A rare outlier must not bias an exact period, but delays are part of a loose one's mean. */
    bool is_exact = fit.jitter < 0.02 && gaps - ends.fitting <= 1 + gaps / 20 &&
                    fit.source_bin < SLIGHTLY_OFF * fit.period;
    fit.slack = is_exact ? SLIGHTLY_OFF : FAR_OFF;
    fit = refit(trial->times + run.first, gaps, fit);
    if (fit.missing > MOST_MISSED || fit.singles + 1 < IOTIDE_LEAST_BURSTS ||
        5 * fit.singles < 2 * gaps || (double)(gaps - ends.fitting) > MOST_OUTLIERS * (double)gaps)
        return none;
    size_t spurious = trial->spurious[run.past] - trial->spurious[run.first];
    size_t before = run.first + trial->spurious[run.first];
    size_t after = onsets->count - 1 - run.past - trial->spurious[run.past];
    double evidence = fit.likelihood -
                      null_likelihood(trial->times + run.first, gaps + 1, onsets->ambiguity) -
                      SPURIOUS_COST * (double)spurious - trimming_cost(before) -
                      trimming_cost(after) - 2 * onsets->ambiguity;
    return (struct iotide_burst_train){.period = fit.period,
                                       .evidence = evidence,
                                       .jitter = fit.spread,
                                       .times = trial->times + run.first,
                                       .count = gaps + 1,
                                       .missed = fit.missed,
                                       .regular_time = fit.regular_time};
}

/* Periods to try: the median and quartiles of the gaps, and their time-weighted median. */
static void guess_periods(const double *times, size_t count, double *gaps, double *guesses)
{
    for (size_t i = 0; i + 1 < count; i++)
        gaps[i] = times[i + 1] - times[i];
    iotide_sort(gaps, count - 1);
    guesses[0] = gaps[(count - 1) / 2];
    guesses[1] = gaps[(count - 1) / 4];
    guesses[2] = gaps[(count - 1) * 3 / 4];
    double left = (times[count - 1] - times[0]) / 2;
    for (size_t i = 0; i + 1 < count && left >= 0; left -= gaps[i++])
        guesses[3] = gaps[i];
}

static bool is_new(const double *guesses, size_t at)
{
    for (size_t i = 0; i < at; i++)
        if (fabs(guesses[at] / guesses[i] - 1) < 0.08)
            return false;
    return guesses[at] >= 2;
}

int iotide_fit_inter_arrivals(struct iotide_arena *scratch, const struct iotide_onsets *onsets,
                              struct iotide_burst_train *train)
{
    size_t count = onsets->count;
    *train = (struct iotide_burst_train){.evidence = -INFINITY};
    struct period_trial trial = {iotide_doubles(scratch, count),
                                 iotide_arena_alloc(scratch, count * sizeof(size_t)),
                                 iotide_doubles(scratch, count), 0};
    double *spare = iotide_doubles(scratch, count), guesses[GUESSES] = {0};
    if (!trial.times || !trial.spurious || !trial.scores || !spare)
        return -1;
    if (count < IOTIDE_LEAST_BURSTS)
        return 0;
    guess_periods(onsets->times, count, trial.scores, guesses);
    for (size_t i = 0; i < GUESSES; i++) {
        if (!is_new(guesses, i))
            continue;
        struct iotide_burst_train found = try_period(&trial, onsets, guesses[i]);
        if (found.evidence > train->evidence) {
            *train = found;
            double *taken = trial.times;
            trial.times = spare;
            spare = taken;
        }
    }
    return 0;
}
