/* gaps.c: weighs whether bursts at given times keep a period.
 *
 * If they do, a gap is a whole number of periods (a burst may be missed) plus normal jitter, with
 * now and then a stray burst or a delay. If not, gaps are independent draws from a gamma
 * distribution, which covers clustered bursts, Poisson arrivals and the peaks of noise.
 */
#include <math.h>

#include "analysis/period/detector/rhythm.h"

enum { MOST_SLOTS = 4 /* in one gap */, GUESSES = 4 };

static const double JITTERS[] = {0.003, 0.01, 0.025, 0.05, 0.08, 0.12, 0.16, 0.21};
static const double ROUNDING_ERROR = 0.35; /* of a gap, in grains */
static const double ODD_GAP_CHANCE = 0.03;
static const double MOST_MISSED = 0.42, MOST_ODD = 0.3;
static const double STRAY_COST = 2.5;
static const double SLIGHTLY_OFF = 0.12, FAR_OFF = 0.45; /* periods */

static double slots_in(double gap, double period)
{
    double slots = gap / period + 0.45;
    return !(slots >= 2) ? 1 : slots < MOST_SLOTS ? (int)slots : MOST_SLOTS;
}

/* Of a gap measured in periods. */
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

static double odd_density(double gap)
{
    return ODD_GAP_CHANCE / iotide_square(1 + gap);
}

struct trial {
    double *times;
    size_t *strays; /* dropped before each time */
    double *scores;
    size_t count;
};

/* Leaves out each burst without which the rhythm goes on better. */
static void drop_strays(struct trial *trial, const double *times, size_t count, double period)
{
    trial->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (trial->count > 0 && i + 1 < count) {
            double last = trial->times[trial->count - 1];
            double here = (times[i] - last) / period, next = (times[i + 1] - last) / period;
            if (fabs(next - 1) < fmin(fabs(here - 1), 0.25))
                continue;
        }
        trial->strays[trial->count] = i - trial->count;
        trial->times[trial->count++] = times[i];
    }
}

/* The gaps over which the period holds, by a measure so lenient that drift does not end them. */
static struct iotide_stretch find_run(const struct trial *trial, double period)
{
    for (size_t i = 0; i + 1 < trial->count; i++) {
        double gap = (trial->times[i + 1] - trial->times[i]) / period;
        double fit = (density(gap, 0.05, 0.2) + density(gap, 0.22, 0.2)) / 2;
        double chance = exp(-fmin(gap, 2.5));
        trial->scores[i] = log(fit / chance + 0.15) - fmin(fmax(gap - MOST_SLOTS, 0), 1e3) -
                           STRAY_COST * (double)(trial->strays[i + 1] - trial->strays[i]);
    }
    return iotide_best_stretch(trial->scores, trial->count - 1, 0);
}

struct fit {
    double period, jitter, missing, grain;
    double slack;      /* a gap this near to whole periods counts towards the period, odd or not */
    double likelihood; /* its logarithm */
    double spread, regular_time;
    size_t first, past, fitting, singles, missed; /* gaps */
};

/* Judges the gaps by the fit, and returns it with the period and the chance of a miss renewed. */
static struct fit refit(const double *times, size_t gaps, struct fit old)
{
    struct fit fit = {.jitter = old.jitter, .grain = old.grain};
    double jitter =
        sqrt(iotide_square(old.jitter) + iotide_square(ROUNDING_ERROR * old.grain / old.period));
    double time = 0, squares = 0, product = 1;
    for (size_t i = 0; i < gaps; i++) {
        double length = times[i + 1] - times[i], gap = length / old.period;
        double usual = (1 - ODD_GAP_CHANCE) * density(gap, jitter, old.missing);
        /* One logarithm serves many gaps. */
        product *= usual + odd_density(gap);
        if (product < 1e-100 || product > 1e100 || i + 1 == gaps) {
            fit.likelihood += log(product);
            product = 1;
        }
        double slots = slots_in(gap, 1);
        if (usual < odd_density(gap) && fabs(gap - slots) > old.slack)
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
    /* The price of having chosen the period, and the chance of a miss, to suit. */
    fit.likelihood += log(jitter) - (fit.missed ? 1 : 0);
    fit.period = fit.fitting ? time / slots : old.period;
    fit.missing = fit.fitting ? fmax((double)fit.missed / slots, 0.01) : old.missing;
    fit.spread = fit.fitting > 1 ? sqrt(squares / (double)(fit.fitting - 1)) : 0;
    return fit;
}

static struct fit best_fit(const double *times, size_t gaps, double period, double grain,
                           double *work)
{
    for (size_t i = 0; i < gaps; i++)
        work[i] = (times[i + 1] - times[i]) / slots_in(times[i + 1] - times[i], period);
    struct fit start = {.period = iotide_median(work, gaps), .missing = 0.1, .grain = grain};
    struct fit best = {.likelihood = -INFINITY};
    for (size_t i = IOTIDE_COUNT_OF(JITTERS); i-- > 0;) {
        start.jitter = JITTERS[i];
        struct fit fit = refit(times, gaps, refit(times, gaps, start));
        if (fit.likelihood > best.likelihood)
            best = fit;
        else if (fit.likelihood < best.likelihood - 10)
            break;
    }
    return best;
}

/* The logarithm of the likelihood of the gaps under the best account that has no period. */
static double by_chance(const double *times, size_t count, double doubt)
{
    static const struct {
        double shape, surprise; /* the latter for bursts that clearly stand apart */
    } ACCOUNTS[] = {{0.4, 0}, {1, 0}, {2, 0.5}, {4, 1.5}, {8, 3}};
    double gaps = (double)(count - 1), mean = (times[count - 1] - times[0]) / gaps, logs = 0;
    for (size_t i = 0; i + 1 < count; i++)
        logs += log(fmax(times[i + 1] - times[i], 1e-9) / mean);
    double best = -INFINITY;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(ACCOUNTS); i++) {
        double shape = ACCOUNTS[i].shape;
        double each = shape * log(shape) - shape - log(tgamma(shape)) - log(mean);
        best = fmax(best, gaps * each + (shape - 1) * logs - log(shape) / 2 -
                              ACCOUNTS[i].surprise * (1 - doubt));
    }
    return best;
}

static double trimming_cost(size_t bursts)
{
    return bursts ? 0.5 + log((double)bursts) : 0;
}

static struct iotide_rhythm try_period(struct trial *trial, const struct iotide_onsets *onsets,
                                       double period)
{
    const struct iotide_rhythm none = {.evidence = -INFINITY};
    drop_strays(trial, onsets->times, onsets->count, period);
    struct iotide_stretch run = find_run(trial, period);
    if (run.past - run.first + 1 < IOTIDE_LEAST_BURSTS)
        return none;
    struct fit fit = best_fit(trial->times + run.first, run.past - run.first, period, onsets->grain,
                              trial->scores);
    fit.slack = SLIGHTLY_OFF;
    struct fit ends = refit(trial->times + run.first, run.past - run.first, fit);
    if (ends.past - ends.first + 1 < IOTIDE_LEAST_BURSTS)
        return none;
    run = (struct iotide_stretch){run.first + ends.first, run.first + ends.past, 0};
    size_t gaps = run.past - run.first;
    /* One hiccup is no part of an exact period, but delays are part of a loose one. */
    bool is_exact = fit.jitter < 0.02 && gaps - ends.fitting <= 1 + gaps / 20 &&
                    fit.grain < SLIGHTLY_OFF * fit.period;
    fit.slack = is_exact ? SLIGHTLY_OFF : FAR_OFF;
    fit = refit(trial->times + run.first, gaps, fit);
    if (fit.missing > MOST_MISSED || fit.singles + 1 < IOTIDE_LEAST_BURSTS ||
        5 * fit.singles < 2 * gaps || (double)(gaps - ends.fitting) > MOST_ODD * (double)gaps)
        return none;
    size_t strays = trial->strays[run.past] - trial->strays[run.first];
    size_t before = run.first + trial->strays[run.first];
    size_t after = onsets->count - 1 - run.past - trial->strays[run.past];
    double evidence = fit.likelihood -
                      by_chance(trial->times + run.first, gaps + 1, onsets->doubt) -
                      STRAY_COST * (double)strays - trimming_cost(before) - trimming_cost(after) -
                      2 * onsets->doubt;
    return (struct iotide_rhythm){.period = fit.period,
                                  .evidence = evidence,
                                  .jitter = fit.spread,
                                  .times = trial->times + run.first,
                                  .count = gaps + 1,
                                  .missed = fit.missed,
                                  .regular_time = fit.regular_time};
}

/* The quartiles of the gaps, and the gap in which the median moment lies. */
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

int iotide_fit_gaps(struct iotide_arena *scratch, const struct iotide_onsets *onsets,
                    struct iotide_rhythm *rhythm)
{
    size_t count = onsets->count;
    *rhythm = (struct iotide_rhythm){.evidence = -INFINITY};
    struct trial trial = {iotide_reals(scratch, count),
                          iotide_arena_alloc(scratch, count * sizeof(size_t)),
                          iotide_reals(scratch, count), 0};
    double *spare = iotide_reals(scratch, count), guesses[GUESSES] = {0};
    if (!trial.times || !trial.strays || !trial.scores || !spare)
        return -1;
    if (count < IOTIDE_LEAST_BURSTS)
        return 0;
    guess_periods(onsets->times, count, trial.scores, guesses);
    for (size_t i = 0; i < GUESSES; i++) {
        if (!is_new(guesses, i))
            continue;
        struct iotide_rhythm found = try_period(&trial, onsets, guesses[i]);
        if (found.evidence > rhythm->evidence) {
            *rhythm = found;
            double *taken = trial.times;
            trial.times = spare;
            spare = taken;
        }
    }
    return 0;
}
