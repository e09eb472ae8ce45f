/* sinusoids.c: the signal's strongest sinusoids ("waves"), their least-squares fit, each one's
 * distance from the signal by dynamic time warping, and the signal reconstructed from them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/period/ftio/methods.h"

enum { WARPED_WAVES = 3, MOST_WARPING_CELLS = 1 << 24, NARROWEST_BAND = 4 };

static void add_wave(double *values, const struct iotide_wave *wave,
                     const struct iotide_bins *samples, double sign)
{
    for (size_t i = 0; i < samples->count; i++)
        values[i] += sign * wave->amplitude * cos(iotide_wave_angle(wave, samples, i));
}

/* Backfitting: each wave in turn is fitted to the residual of the others, which converges on least
 * squares. */
static int fit_waves(struct iotide_arena *scratch, const struct iotide_bins *samples,
                     struct iotide_wave *waves, size_t count)
{
    enum { ROUNDS = 3 };
    struct iotide_bins residual = *samples;
    if (!(residual.values = iotide_doubles(scratch, samples->count)))
        return -1;
    memcpy(residual.values, samples->values, samples->count * sizeof *residual.values);
    double variance = iotide_square(iotide_deviation(samples->values, samples->count));
    for (int round = 0; round < ROUNDS; round++) {
        for (struct iotide_wave *wave = waves; wave < waves + count; wave++) {
            double cycles = wave->frequency_hz * iotide_duration_of(samples);
            if (round > 0) {
                add_wave(residual.values, wave, samples, 1);
            } else {
                struct iotide_arena own = {0};
                struct iotide_periodogram shares = iotide_periodogram_of(&own, &residual, false);
                if (!shares.of)
                    return -1;
                cycles = (double)(1 + iotide_argmax(shares.of + 1, shares.last));
                iotide_arena_free(&own);
            }
            *wave = iotide_wave_near(&residual, fmax(cycles, 1));
            wave->share = iotide_square(wave->amplitude) / 2 / variance;
            add_wave(residual.values, wave, samples, -1);
        }
    }
    return 0;
}

/* Dynamic time warping: the least sum of absolute differences, per sample. A long signal is warped
 * only within a Sakoe-Chiba band, so that the time taken stays linear. */
static double warping_distance(const struct iotide_bins *samples, const double *synthesised,
                               double *rows)
{
    size_t count = samples->count, band = MOST_WARPING_CELLS / count + NARROWEST_BAND;
    double *above = rows, *row = rows + count + 1;
    for (size_t j = 0; j < 2 * (count + 1); j++)
        rows[j] = j ? INFINITY : 0;
    for (size_t i = 1; i <= count; i++) {
        size_t from = i > band ? i - band : 1;
        row[from - 1] = INFINITY;
        for (size_t j = from; j <= i + band && j <= count; j++) {
            double least = above[j] < above[j - 1] ? above[j] : above[j - 1];
            least = row[j - 1] < least ? row[j - 1] : least;
            row[j] = least + fabs(samples->values[i - 1] - synthesised[j - 1]);
        }
        double *done = row;
        row = above;
        above = done;
    }
    return above[count] / (double)count;
}

static void synthesise(const struct iotide_bins *samples, const struct iotide_wave *waves,
                       size_t count, double *values)
{
    double mean = iotide_mean(samples->values, samples->count);
    for (size_t i = 0; i < samples->count; i++)
        values[i] = mean;
    for (size_t i = 0; i < count; i++)
        add_wave(values, &waves[i], samples, 1);
}

static int warp_waves(struct iotide_arena *scratch, const struct iotide_bins *samples,
                      struct iotide_period *result)
{
    double *synthesised = iotide_doubles(scratch, samples->count);
    double *rows = iotide_doubles(scratch, 2 * (samples->count + 1));
    for (size_t i = 0; synthesised && rows && i < result->waves.count && i < WARPED_WAVES; i++) {
        synthesise(samples, &result->waves.items[i], 1, synthesised);
        result->waves.items[i].distance = warping_distance(samples, synthesised, rows);
    }
    return synthesised && rows ? 0 : -1;
}

static int reconstruct(const struct iotide_bins *samples, size_t wanted,
                       struct iotide_period *result)
{
    struct iotide_reconstruction *reconstruction = iotide_push(&result->reconstructions);
    if (!reconstruction || !(reconstruction->values = calloc(samples->count, sizeof(double))))
        return -1;
    reconstruction->wave_count = wanted < result->waves.count ? wanted : result->waves.count;
    synthesise(samples, result->waves.items, reconstruction->wave_count, reconstruction->values);
    double error = 0;
    for (size_t i = 0; i < samples->count; i++)
        error +=
            iotide_square(samples->values[i] - reconstruction->values[i]) / (double)samples->count;
    reconstruction->explained =
        1 - error / iotide_square(iotide_deviation(samples->values, samples->count));
    return 0;
}

static int list_waves(struct iotide_ftio *ftio, size_t wanted)
{
    size_t length = ftio->samples->count, count = 0;
    const double complex *spectrum =
        iotide_spectrum(&ftio->scratch, ftio->samples->values, length, length);
    if (!spectrum)
        return -1;
    struct iotide_scored top[IOTIDE_MOST_WAVES];
    double total = 0;
    for (size_t k = 1; k <= length / 2; k++) {
        double power = iotide_power_of(spectrum[k]);
        total += power;
        if (power > 0)
            count = iotide_keep_top(top, count, wanted, (struct iotide_scored){k, power});
    }
    for (size_t i = 0; i < count; i++) {
        size_t k = top[i].index;
        struct iotide_wave wave = iotide_wave_of(ftio->samples, (double)k, spectrum[k]);
        wave.amplitude /= 2 * k == length ? 2 : 1; /* the Nyquist bin has no mirror image */
        wave.share = top[i].score / total;
        if (iotide_append(&ftio->result->waves, wave) != 0)
            return -1;
    }
    return 0;
}

int iotide_ftio_waves(struct iotide_ftio *ftio)
{
    const struct iotide_period_options *options = ftio->options;
    struct iotide_period *result = ftio->result;
    size_t wanted = options->wave_count;
    if (wanted < WARPED_WAVES && (options->warping || (options->fit_waves && !wanted)))
        wanted = WARPED_WAVES;
    for (size_t i = 0; i < options->reconstruction_count; i++)
        wanted = options->reconstructions[i] > wanted ? options->reconstructions[i] : wanted;
    if (wanted == 0)
        return 0;
    int status = list_waves(ftio, wanted);
    if (status == 0 && options->fit_waves)
        status = fit_waves(&ftio->scratch, ftio->samples, result->waves.items, result->waves.count);
    if (status == 0 && options->warping)
        status = warp_waves(&ftio->scratch, ftio->samples, result);
    for (size_t i = 0; status == 0 && i < options->reconstruction_count; i++)
        status = reconstruct(ftio->samples, options->reconstructions[i], result);
    return status;
}
