/* dft.c: FTIO's main method: the outliers of the spectrum are candidates for the frequency.
 *
 * With the Z-score on samples at instants, the choice among them is FTIO's own, so that answers
 * agree. Otherwise a harmonic is traced to its fundamental, which must stand out of the spectrum
 * around it and fit into the window three times.
 */
#include <math.h>

#include "analysis/period/ftio/steps.h"

enum {
    MOST_CANDIDATES = 256,
    NEIGHBOURS = 32,
    WIDE_NEIGHBOURS = 128,
    HIGHEST_HARMONIC = 64,
    REFINING_ROUNDS = 16
};

struct iotide_shares iotide_shares_of(struct iotide_arena *arena, const struct iotide_bins *samples,
                                      bool amplitudes)
{
    struct iotide_shares shares = {
        iotide_power_spectrum(arena, samples->values, samples->count, samples->count),
        samples->count / 2};
    if (!shares.of)
        return shares;
    /* What rounding leaves of a constant is no signal. */
    bool is_flat = iotide_deviation(samples->values, samples->count) <=
                   1e-6 * fabs(iotide_mean(samples->values, samples->count));
    shares.of[0] = 0;
    for (size_t k = 1; amplitudes && k <= shares.last; k++)
        shares.of[k] = sqrt(shares.of[k]);
    double total = iotide_sum(shares.of, shares.last + 1);
    for (size_t k = 1; k <= shares.last; k++)
        shares.of[k] = is_flat || total <= 0 ? 0 : shares.of[k] / total;
    return shares;
}

static double complex transform_at(const struct iotide_bins *samples, double mean, double cycles)
{
    double angle = -2 * M_PI * cycles / (double)samples->count;
    double step_re = cos(angle), step_im = sin(angle), re = 1, im = 0, sum_re = 0, sum_im = 0;
    for (size_t i = 0; i < samples->count; i++) {
        sum_re += (samples->values[i] - mean) * re;
        sum_im += (samples->values[i] - mean) * im;
        double turned = re * step_re - im * step_im;
        im = re * step_im + im * step_re;
        re = turned;
    }
    return sum_re + sum_im * I;
}

struct iotide_wave iotide_wave_near(const struct iotide_bins *samples, double cycles)
{
    double mean = iotide_mean(samples->values, samples->count), step = 0.25;
    for (int round = 0; round < REFINING_ROUNDS; round++, step /= 2) {
        double above = iotide_power_of(transform_at(samples, mean, cycles + step / 64));
        double below = iotide_power_of(transform_at(samples, mean, cycles - step / 64));
        cycles += above > below ? step : -step;
    }
    double complex value = transform_at(samples, mean, cycles);
    return (struct iotide_wave){.frequency_hz = cycles / iotide_duration_of(samples),
                                .amplitude = 2 * cabs(value) / (double)samples->count,
                                .phase = carg(value),
                                .share = NAN,
                                .score = NAN,
                                .confidence = NAN,
                                .distance = NAN};
}

/* A line that falls between two points is shared by them. */
static double line_at(struct iotide_shares shares, size_t point)
{
    return shares.of[point] +
           fmax(shares.of[point - 1], point < shares.last ? shares.of[point + 1] : 0);
}

static size_t strongest_near(struct iotide_shares shares, double point)
{
    size_t below = (size_t)point;
    return below < shares.last && shares.of[below + 1] > shares.of[below] ? below + 1 : below;
}

size_t iotide_fundamental_of(struct iotide_shares shares, size_t point)
{
    double enough = 0.5 * line_at(shares, point);
    for (size_t part = HIGHEST_HARMONIC; part > 1; part--) {
        double step = (double)point / (double)part;
        bool is_comb = step >= IOTIDE_FEWEST_CYCLES;
        for (size_t h = 1; is_comb && h < part; h++)
            is_comb = line_at(shares, strongest_near(shares, (double)h * step)) >= enough;
        if (is_comb)
            return strongest_near(shares, step);
    }
    return point;
}

static double median_around(struct iotide_shares shares, size_t point, size_t reach)
{
    double near[2 * WIDE_NEIGHBOURS + 1];
    size_t count = 0;
    for (size_t k = point > reach ? point - reach : 1; k <= point + reach && k <= shares.last; k++)
        near[count++] = shares.of[k];
    return iotide_median(near, count);
}

bool iotide_stands_out(struct iotide_shares shares, size_t point)
{
    /* The near points follow a sloping floor, and the wide ones are enough to trust. */
    size_t reach = (size_t)iotide_clamp(0.7 * (double)point, 2, NEIGHBOURS);
    double level =
        fmax(median_around(shares, point, reach), median_around(shares, point, WIDE_NEIGHBOURS));
    return line_at(shares, point) > (log((double)shares.last) + 6) * level / M_LN2;
}

struct picks {
    size_t points[MOST_CANDIDATES], count;
    double all_scores, top_scores, top_score; /* harmonics left out */
};

static bool is_harmonic(const struct picks *picks, size_t point, bool exactly)
{
    for (size_t i = 0; i < picks->count; i++) {
        double base = (double)picks->points[i], multiple = round((double)point / base);
        double slack = exactly ? 0 : fmin((multiple + 1) / 2, base / 2);
        if (fabs((double)point - multiple * base) <= slack)
            return true;
    }
    return false;
}

/* The outliers that come within the tolerance of the best, less harmonics. */
static struct picks pick(struct iotide_shares shares, const double *scores,
                         const struct iotide_period_options *options, bool as_ftio, bool exactly)
{
    const double *strengths = options->outlier == IOTIDE_OUTLIER_ZSCORE ? scores : shares.of;
    struct picks picks = {0};
    double best = 0;
    for (size_t k = 1; k <= shares.last; k++) {
        best = scores[k] > 0 ? fmax(best, strengths[k]) : best;
        picks.top_score = fmax(picks.top_score, scores[k]);
    }
    for (size_t k = 1; k <= shares.last; k++) {
        bool is_top = scores[k] > 0 && strengths[k] >= options->tolerance * best;
        size_t point = is_top && !as_ftio ? iotide_fundamental_of(shares, k) : k;
        if (is_top && (is_harmonic(&picks, point, exactly) || picks.count == MOST_CANDIDATES))
            continue;
        picks.all_scores += scores[k];
        picks.top_scores += is_top ? scores[k] : 0;
        if (is_top)
            picks.points[picks.count++] = point;
    }
    return picks;
}

static double confidence_of(struct iotide_shares shares, const struct picks *picks, size_t point,
                            double score, enum iotide_outlier_method method)
{
    switch (method) {
    case IOTIDE_OUTLIER_ZSCORE:
        return fmin((score / picks->all_scores + score / picks->top_scores) / 2, 1);
    case IOTIDE_OUTLIER_DBSCAN:
        return shares.of[point] / shares.of[iotide_index_of_most(shares.of, shares.last + 1)];
    case IOTIDE_OUTLIER_PEAK:
        return 1;
    default:
        return score / picks->top_score;
    }
}

static int list_candidates(const struct iotide_bins *samples, struct iotide_shares shares,
                           const double *scores, const struct picks *picks,
                           enum iotide_outlier_method method, struct iotide_period *result)
{
    double mean = iotide_mean(samples->values, samples->count);
    for (size_t i = 0; i < picks->count && i < NEIGHBOURS; i++) {
        size_t point = picks->points[i];
        struct iotide_wave *wave = iotide_push(&result->candidates);
        if (!wave)
            return -1;
        /* A fundamental that is no outlier itself stands on the score of its harmonics. */
        double score = scores[point] > 0 ? scores[point] : picks->top_score;
        double complex value = transform_at(samples, mean, (double)point);
        *wave =
            (struct iotide_wave){.frequency_hz = (double)point / iotide_duration_of(samples),
                                 .amplitude = 2 * cabs(value) / (double)samples->count,
                                 .phase = carg(value),
                                 .share = shares.of[point],
                                 .score = scores[point] > 0 ? score : NAN,
                                 .confidence = confidence_of(shares, picks, point, score, method),
                                 .distance = NAN};
    }
    return 0;
}

static int judge(const struct iotide_bins *samples, struct iotide_shares shares,
                 const double *scores, const struct iotide_period_options *options,
                 struct iotide_period *result)
{
    bool as_ftio = options->at_instants && options->outlier == IOTIDE_OUTLIER_ZSCORE;
    struct picks picks = pick(shares, scores, options, as_ftio, as_ftio);
    if (as_ftio && picks.count > 2) {
        /* FTIO gives up here, even if the peaks are the harmonics of one that lies between bins. */
        struct picks comb = pick(shares, scores, options, false, false);
        if (comb.count == 1 && iotide_stands_out(shares, comb.points[0]))
            picks = comb;
    }
    if (list_candidates(samples, shares, scores, &picks, options->outlier, result) != 0)
        return -1;
    result->verdict = picks.count > 2 ? IOTIDE_VERDICT_MANY_PEAKS : IOTIDE_VERDICT_NO_PEAK;
    if (picks.count == 0 || picks.count > 2)
        return 0;
    size_t best = picks.count == 2 && shares.of[picks.points[1]] > shares.of[picks.points[0]];
    size_t point = picks.points[best];
    for (size_t k = 1; options->amplitudes && k <= shares.last; k++)
        shares.of[k] *= shares.of[k];
    if (!as_ftio && (point < IOTIDE_FEWEST_CYCLES || !iotide_stands_out(shares, point)))
        return 0;
    result->verdict = IOTIDE_VERDICT_PERIODIC;
    result->main.period_s = 1 / iotide_wave_near(samples, (double)point).frequency_hz;
    result->main.confidence = result->candidates.items[best].confidence;
    return 0;
}

int iotide_ftio_dft(const struct iotide_bins *samples, const struct iotide_period_options *options,
                    struct iotide_period *result)
{
    struct iotide_arena scratch = {0};
    struct iotide_shares shares = iotide_shares_of(&scratch, samples, options->amplitudes);
    double *scores = iotide_reals(&scratch, shares.last + 1);
    int status = shares.of && scores ? iotide_score_outliers(shares, options, scores) : -1;
    if (status == 0)
        status = judge(samples, shares, scores, options, result);
    iotide_arena_free(&scratch);
    return status;
}
