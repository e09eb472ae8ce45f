/* dft.c: FTIO's main method: the outliers of the periodogram are candidates for the frequency.
 *
 * With the Z-score on samples at instants, the choice among them is FTIO's own, so that answers
 * agree. Otherwise a harmonic is traced to its fundamental, which must stand out of the local noise
 * floor and fit into the window three times.
 */
#include <math.h>

#include "analysis/period/ftio/methods.h"

enum {
    MOST_CANDIDATES = 256,
    MOST_LISTED = 32,
    NEIGHBOURS = 32,
    WIDE_NEIGHBOURS = 128,
    HIGHEST_HARMONIC = 64,
    REFINING_ROUNDS = 16
};

bool iotide_is_constant(const struct iotide_bins *samples)
{
    return iotide_deviation(samples->values, samples->count) <=
           1e-6 * fabs(iotide_mean(samples->values, samples->count));
}

struct iotide_periodogram iotide_periodogram_of(struct iotide_arena *arena,
                                                const struct iotide_bins *samples, bool amplitudes)
{
    struct iotide_periodogram shares = {
        iotide_power_spectrum(arena, samples->values, samples->count, samples->count),
        samples->count / 2};
    if (!shares.of)
        return shares;
    bool is_flat = iotide_is_constant(samples);
    shares.of[0] = 0;
    for (size_t k = 1; amplitudes && k <= shares.last; k++)
        shares.of[k] = sqrt(shares.of[k]);
    double total = iotide_sum(shares.of, shares.last + 1);
    for (size_t k = 1; k <= shares.last; k++)
        shares.of[k] = is_flat || total <= 0 ? 0 : shares.of[k] / total;
    return shares;
}

/* One Fourier coefficient, at a number of cycles that need not be an integer. */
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

struct iotide_wave iotide_wave_of(const struct iotide_bins *samples, double cycles,
                                  double complex coefficient)
{
    return (struct iotide_wave){.frequency_hz = cycles / iotide_duration_of(samples),
                                .amplitude = 2 * cabs(coefficient) / (double)samples->count,
                                .phase = carg(coefficient),
                                .share = NAN,
                                .score = NAN,
                                .confidence = NAN,
                                .distance = NAN};
}

/* Bisects on the slope of the power. */
struct iotide_wave iotide_wave_near(const struct iotide_bins *samples, double cycles)
{
    double mean = iotide_mean(samples->values, samples->count), step = 0.25;
    for (int round = 0; round < REFINING_ROUNDS; round++, step /= 2) {
        double above = iotide_power_of(transform_at(samples, mean, cycles + step / 64));
        double below = iotide_power_of(transform_at(samples, mean, cycles - step / 64));
        cycles += above > below ? step : -step;
    }
    return iotide_wave_of(samples, cycles, transform_at(samples, mean, cycles));
}

/* A peak between two bins leaks into both, so the stronger neighbour is added. */
static double peak_share(struct iotide_periodogram shares, size_t bin)
{
    return shares.of[bin] + fmax(shares.of[bin - 1], bin < shares.last ? shares.of[bin + 1] : 0);
}

static size_t strongest_near(struct iotide_periodogram shares, double bin)
{
    size_t below = (size_t)bin;
    return below < shares.last && shares.of[below + 1] > shares.of[below] ? below + 1 : below;
}

size_t iotide_fundamental_of(struct iotide_periodogram shares, size_t bin)
{
    double enough = 0.5 * peak_share(shares, bin);
    for (size_t part = HIGHEST_HARMONIC; part > 1; part--) {
        double step = (double)bin / (double)part;
        bool is_comb = step >= IOTIDE_FEWEST_CYCLES;
        for (size_t h = 1; is_comb && h < part; h++)
            is_comb = peak_share(shares, strongest_near(shares, (double)h * step)) >= enough;
        if (is_comb)
            return strongest_near(shares, step);
    }
    return bin;
}

static double median_around(struct iotide_periodogram shares, size_t bin, size_t reach)
{
    double near[2 * WIDE_NEIGHBOURS + 1];
    size_t count = 0;
    for (size_t k = bin > reach ? bin - reach : 1; k <= bin + reach && k <= shares.last; k++)
        near[count++] = shares.of[k];
    return iotide_median(near, count);
}

bool iotide_stands_out(struct iotide_periodogram shares, size_t bin)
{
    /* The narrow median follows a sloping noise floor, and the wide one guards against a narrow one
     * that is low by chance. Noise exceeds the threshold somewhere with a probability of about
     * e^-6. */
    size_t reach = (size_t)iotide_clamp(0.7 * (double)bin, 2, NEIGHBOURS);
    double level =
        fmax(median_around(shares, bin, reach), median_around(shares, bin, WIDE_NEIGHBOURS));
    return peak_share(shares, bin) > (log((double)shares.last) + 6) * level / M_LN2;
}

struct dft_candidates {
    size_t bins[MOST_CANDIDATES], count;
    double all_scores, top_scores, top_score; /* the sums leave out harmonics */
};

static bool is_harmonic(const struct dft_candidates *picks, size_t bin, bool exactly)
{
    for (size_t i = 0; i < picks->count; i++) {
        double base = (double)picks->bins[i], multiple = round((double)bin / base);
        double slack = exactly ? 0 : fmin((multiple + 1) / 2, base / 2);
        if (fabs((double)bin - multiple * base) <= slack)
            return true;
    }
    return false;
}

/* The outliers that come within the tolerance of the best, less harmonics. */
static struct dft_candidates pick(struct iotide_periodogram shares, const double *scores,
                                  const struct iotide_period_options *options, bool as_ftio)
{
    const double *strengths = options->outlier == IOTIDE_OUTLIER_ZSCORE ? scores : shares.of;
    struct dft_candidates picks = {0};
    double best = 0;
    for (size_t k = 1; k <= shares.last; k++) {
        best = scores[k] > 0 ? fmax(best, strengths[k]) : best;
        picks.top_score = fmax(picks.top_score, scores[k]);
    }
    for (size_t k = 1; k <= shares.last; k++) {
        bool is_top = scores[k] > 0 && strengths[k] >= options->tolerance * best;
        size_t bin = is_top && !as_ftio ? iotide_fundamental_of(shares, k) : k;
        if (is_top && (is_harmonic(&picks, bin, as_ftio) || picks.count == MOST_CANDIDATES))
            continue;
        picks.all_scores += scores[k];
        picks.top_scores += is_top ? scores[k] : 0;
        if (is_top)
            picks.bins[picks.count++] = bin;
    }
    return picks;
}

static double confidence_of(struct iotide_periodogram shares, const struct dft_candidates *picks,
                            size_t bin, double score, enum iotide_outlier_method method)
{
    switch (method) {
    case IOTIDE_OUTLIER_ZSCORE:
        return fmin((score / picks->all_scores + score / picks->top_scores) / 2, 1);
    case IOTIDE_OUTLIER_DBSCAN:
        return shares.of[bin] / shares.of[iotide_argmax(shares.of, shares.last + 1)];
    case IOTIDE_OUTLIER_PEAK:
        return 1;
    default:
        return score / picks->top_score;
    }
}

static int list_candidates(struct iotide_ftio *ftio, struct iotide_periodogram shares,
                           const double *scores, const struct dft_candidates *picks)
{
    const struct iotide_bins *samples = ftio->samples;
    double mean = iotide_mean(samples->values, samples->count);
    for (size_t i = 0; i < picks->count && i < MOST_LISTED; i++) {
        size_t bin = picks->bins[i];
        struct iotide_wave wave =
            iotide_wave_of(samples, (double)bin, transform_at(samples, mean, (double)bin));
        /* A fundamental that is not an outlier itself takes its confidence from the top score. */
        double score = scores[bin] > 0 ? scores[bin] : picks->top_score;
        wave.share = shares.of[bin];
        wave.score = scores[bin] > 0 ? score : NAN;
        wave.confidence = confidence_of(shares, picks, bin, score, ftio->options->outlier);
        if (iotide_append(&ftio->result->candidates, wave) != 0)
            return -1;
    }
    return 0;
}

int iotide_ftio_dft(struct iotide_ftio *ftio)
{
    const struct iotide_period_options *options = ftio->options;
    struct iotide_period *result = ftio->result;
    struct iotide_periodogram shares =
        iotide_periodogram_of(&ftio->scratch, ftio->samples, options->amplitudes);
    double *scores = iotide_doubles(&ftio->scratch, shares.last + 1);
    if (!shares.of || !scores || iotide_score_outliers(ftio, shares, scores) != 0)
        return -1;
    bool as_ftio = options->at_instants && options->outlier == IOTIDE_OUTLIER_ZSCORE;
    struct dft_candidates picks = pick(shares, scores, options, as_ftio);
    if (as_ftio && picks.count > 2) {
        /* FTIO gives up here, even if the peaks are the harmonics of one that lies between bins. */
        struct dft_candidates comb = pick(shares, scores, options, false);
        if (comb.count == 1 && iotide_stands_out(shares, comb.bins[0]))
            picks = comb;
    }
    if (list_candidates(ftio, shares, scores, &picks) != 0)
        return -1;
    result->verdict = picks.count > 2 ? IOTIDE_VERDICT_MANY_PEAKS : IOTIDE_VERDICT_NO_PEAK;
    if (picks.count == 0 || picks.count > 2)
        return 0;
    size_t best = picks.count == 2 && shares.of[picks.bins[1]] > shares.of[picks.bins[0]];
    size_t bin = picks.bins[best];
    for (size_t k = 1; options->amplitudes && k <= shares.last; k++)
        shares.of[k] *= shares.of[k];
    if (!as_ftio && (bin < IOTIDE_FEWEST_CYCLES || !iotide_stands_out(shares, bin)))
        return 0;
    result->verdict = IOTIDE_VERDICT_PERIODIC;
    result->main.period_s = 1 / iotide_wave_near(ftio->samples, (double)bin).frequency_hz;
    result->main.confidence = result->candidates.items[best].confidence;
    return 0;
}
