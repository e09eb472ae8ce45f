/* measures.c: FTIO's scores of periodicity (spectral entropy, spectral flatness, correlation with a
 * cosine), its burst width, and the period by the cepstrum. */
#include <math.h>

#include "analysis/period/ftio/methods.h"

enum { SHORTEST_QUEFRENCY = 4 };

static double entropy_score(struct iotide_periodogram shares)
{
    double entropy = 0;
    for (size_t k = 1; k <= shares.last; k++)
        entropy -= shares.of[k] > 0 ? shares.of[k] * log(shares.of[k]) : 0;
    return 1 - entropy / log((double)shares.last);
}

static double flatness_score(struct iotide_periodogram shares)
{
    double logs = 0;
    for (size_t k = 1; k <= shares.last; k++)
        logs += log(shares.of[k] + 1e-30);
    return 1 - exp(logs / (double)shares.last) * (double)shares.last;
}

/* The correlation with the period's cosine: over all samples, or the mean over periods with later
 * ones weighing more. */
static double correlation_score(const struct iotide_bins *samples, double period_s, bool by_period,
                                double *cosine)
{
    struct iotide_wave wave = iotide_wave_near(samples, iotide_duration_of(samples) / period_s);
    for (size_t i = 0; i < samples->count; i++)
        cosine[i] = cos(iotide_wave_angle(&wave, samples, i));
    double length = by_period ? period_s / samples->width_s : (double)samples->count;
    double sum = 0, weights = 0;
    for (size_t n = 1; length >= 2 && (double)n * length <= (double)samples->count; n++) {
        size_t from = (size_t)((double)(n - 1) * length), past = (size_t)((double)n * length);
        sum += (double)n * iotide_correlation(samples->values + from, cosine + from, past - from);
        weights += (double)n;
    }
    return sum / weights;
}

/* The length of the shortest run that holds this share of the sum of squares. */
static size_t shortest_holding(const double *values, size_t count, double share)
{
    double total = 0, held = 0;
    for (size_t i = 0; i < count; i++)
        total += iotide_square(values[i]);
    size_t shortest = total > 0 ? count : 0;
    for (size_t first = 0, last = 0; total > 0 && last < count; last++) {
        held += iotide_square(values[last]);
        for (; first <= last && held >= share * total * (1 - 1e-12); first++) {
            shortest = last - first + 1 < shortest ? last - first + 1 : shortest;
            held -= iotide_square(values[first]);
        }
    }
    return shortest;
}

static double burst_width(const struct iotide_bins *samples, const struct iotide_phase *phase,
                          double share, double *widths)
{
    double length = phase->period_s / samples->width_s, all = (double)samples->count;
    double idle_s = iotide_idle_s(phase);
    double start = (phase->span.start_s - idle_s / 2 - samples->origin_s) / samples->width_s;
    double end = fmin((phase->span.end_s - samples->origin_s) / samples->width_s, all);
    size_t count = 0;
    for (size_t n = 0; length >= 2 && start + (double)n * length < end; n++) {
        size_t from = (size_t)iotide_clamp(start + (double)n * length, 0, all);
        size_t past = (size_t)iotide_clamp(start + (double)(n + 1) * length, 0, all);
        size_t width = shortest_holding(samples->values + from, past - from, share);
        if (width > 0)
            widths[count++] = (double)width * samples->width_s;
    }
    return count ? iotide_median(widths, count) : NAN;
}

static int take_cepstrum(struct iotide_arena *scratch, const struct iotide_bins *samples,
                         struct iotide_periodogram shares, struct iotide_period *result)
{
    size_t count = samples->count, best = SHORTEST_QUEFRENCY;
    double complex *cepstrum = iotide_arena_alloc(scratch, count * sizeof *cepstrum);
    /* An exact pulse train has bins of 0, whose logarithm would dominate without the added
     * floor. */
    for (size_t k = 0; cepstrum && k < count; k++)
        cepstrum[k] = log(shares.of[k <= shares.last ? k : count - k] + 0.1 / (double)count);
    if (!cepstrum || iotide_fourier(cepstrum, count, true) != 0)
        return -1;
    for (size_t lag = best; lag < count / IOTIDE_FEWEST_CYCLES; lag++)
        best = creal(cepstrum[lag]) > 1.05 * creal(cepstrum[best]) ? lag : best;
    if (best < count / IOTIDE_FEWEST_CYCLES)
        result->cepstrum_period_s = (double)best * samples->width_s;
    return 0;
}

int iotide_ftio_measures(struct iotide_ftio *ftio)
{
    const struct iotide_period_options *options = ftio->options;
    const struct iotide_bins *samples = ftio->samples;
    struct iotide_period *result = ftio->result;
    if (options->measure == IOTIDE_MEASURE_NONE && !options->burst_width && !options->cepstrum)
        return 0;
    struct iotide_periodogram shares =
        iotide_periodogram_of(&ftio->scratch, samples, options->amplitudes);
    double *work = iotide_doubles(&ftio->scratch, samples->count);
    if (!shares.of || !work)
        return -1;
    if (!(iotide_sum(shares.of, shares.last + 1) > 0))
        return 0;
    bool is_periodic = result->verdict == IOTIDE_VERDICT_PERIODIC;
    if (options->measure == IOTIDE_MEASURE_RPDE)
        result->periodicity = entropy_score(shares);
    else if (options->measure == IOTIDE_MEASURE_FLATNESS)
        result->periodicity = flatness_score(shares);
    else if (options->measure != IOTIDE_MEASURE_NONE && is_periodic)
        result->periodicity = correlation_score(
            samples, result->main.period_s, options->measure == IOTIDE_MEASURE_EACH_PERIOD, work);
    if (options->burst_width && is_periodic)
        result->burst_width_s = burst_width(samples, &result->main, options->burst_energy, work);
    return options->cepstrum ? take_cepstrum(&ftio->scratch, samples, shares, result) : 0;
}
