/* waves.c: the strongest cosines in a signal, how far each is from it, and what they redraw. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/period/ftio/steps.h"

enum { WARPED_WAVES = 3, MOST_WARPING_CELLS = 1 << 24, NARROWEST_BAND = 4 };

static double wave_at(const struct iotide_wave *wave, const struct iotide_bins *samples, size_t at)
{
    return wave->amplitude *
           cos(2 * M_PI * wave->frequency_hz * (double)at * samples->width_s + wave->phase);
}

static void add_wave(double *values, const struct iotide_wave *wave,
                     const struct iotide_bins *samples, double sign)
{
    for (size_t i = 0; i < samples->count; i++)
        values[i] += sign * wave_at(wave, samples, i);
}

/* Fills `points` with those of most power, the strongest first, and returns how many have any. */
static size_t strongest_points(const double complex *spectrum, size_t last, size_t *points,
                               size_t wanted)
{
    size_t count = 0;
    for (size_t k = 1; k <= last; k++) {
        double power = iotide_power_of(spectrum[k]);
        if (power <= (count == wanted ? iotide_power_of(spectrum[points[count - 1]]) : 0))
            continue;
        size_t at = count < wanted ? count++ : count - 1;
        for (; at > 0 && iotide_power_of(spectrum[points[at - 1]]) < power; at--)
            points[at] = points[at - 1];
        points[at] = k;
    }
    return count;
}

/* Each wave in turn is fitted to what all the others leave, which converges on least squares. */
static int fit_waves(struct iotide_arena *scratch, const struct iotide_bins *samples,
                     struct iotide_wave *waves, size_t count)
{
    enum { ROUNDS = 3 };
    struct iotide_bins rest = *samples;
    if (!(rest.values = iotide_reals(scratch, samples->count)))
        return -1;
    memcpy(rest.values, samples->values, samples->count * sizeof *rest.values);
    double variance = iotide_square(iotide_deviation(samples->values, samples->count));
    for (int round = 0; round < ROUNDS; round++) {
        for (struct iotide_wave *wave = waves; wave < waves + count; wave++) {
            double cycles = wave->frequency_hz * iotide_duration_of(samples);
            if (round > 0) {
                add_wave(rest.values, wave, samples, 1);
            } else {
                struct iotide_arena own = {0};
                struct iotide_shares shares = iotide_shares_of(&own, &rest, false);
                if (!shares.of)
                    return -1;
                cycles = (double)(1 + iotide_index_of_most(shares.of + 1, shares.last));
                iotide_arena_free(&own);
            }
            *wave = iotide_wave_near(&rest, fmax(cycles, 1));
            wave->share = iotide_square(wave->amplitude) / 2 / variance;
            add_wave(rest.values, wave, samples, -1);
        }
    }
    return 0;
}

/* The least sum of absolute differences over all warpings, for each sample. A long signal is
 * warped only within a band, so that the time taken stays linear. */
static double warping_distance(const struct iotide_bins *samples, const double *drawn, double *rows)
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
            row[j] = least + fabs(samples->values[i - 1] - drawn[j - 1]);
        }
        double *done = row;
        row = above;
        above = done;
    }
    return above[count] / (double)count;
}

static void draw(const struct iotide_bins *samples, const struct iotide_wave *waves, size_t count,
                 double *values)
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
    double *drawn = iotide_reals(scratch, samples->count);
    double *rows = iotide_reals(scratch, 2 * (samples->count + 1));
    for (size_t i = 0; drawn && rows && i < result->waves.count && i < WARPED_WAVES; i++) {
        draw(samples, &result->waves.items[i], 1, drawn);
        result->waves.items[i].distance = warping_distance(samples, drawn, rows);
    }
    return drawn && rows ? 0 : -1;
}

static int redraw(const struct iotide_bins *samples, size_t wanted, struct iotide_period *result)
{
    struct iotide_redrawing *redrawing = iotide_push(&result->redrawings);
    if (!redrawing || !(redrawing->values = calloc(samples->count, sizeof(double))))
        return -1;
    redrawing->wave_count = wanted < result->waves.count ? wanted : result->waves.count;
    draw(samples, result->waves.items, redrawing->wave_count, redrawing->values);
    double error = 0;
    for (size_t i = 0; i < samples->count; i++)
        error += iotide_square(samples->values[i] - redrawing->values[i]) / (double)samples->count;
    redrawing->explained =
        1 - error / iotide_square(iotide_deviation(samples->values, samples->count));
    return 0;
}

static int list_waves(struct iotide_arena *scratch, const struct iotide_bins *samples,
                      size_t wanted, struct iotide_period *result)
{
    size_t points[IOTIDE_MOST_WAVES], length = samples->count;
    const double complex *spectrum = iotide_spectrum(scratch, samples->values, length, length);
    if (!spectrum)
        return -1;
    double total = 0;
    for (size_t k = 1; k <= length / 2; k++)
        total += iotide_power_of(spectrum[k]);
    size_t count = strongest_points(spectrum, length / 2, points, wanted);
    for (size_t i = 0; i < count; i++) {
        struct iotide_wave *wave = iotide_push(&result->waves);
        if (!wave)
            return -1;
        double complex value = spectrum[points[i]];
        *wave = (struct iotide_wave){
            .frequency_hz = (double)points[i] / iotide_duration_of(samples),
            .amplitude = (2 * points[i] == length ? 1 : 2) * cabs(value) / (double)length,
            .phase = carg(value),
            .share = iotide_power_of(value) / total,
            .score = NAN,
            .confidence = NAN,
            .distance = NAN};
    }
    return 0;
}

int iotide_ftio_waves(const struct iotide_bins *samples,
                      const struct iotide_period_options *options, struct iotide_period *result)
{
    size_t wanted = options->wave_count;
    if (wanted < WARPED_WAVES && (options->warping || (options->fit_waves && !wanted)))
        wanted = WARPED_WAVES;
    for (size_t i = 0; i < options->redrawing_count; i++)
        wanted = options->redrawings[i] > wanted ? options->redrawings[i] : wanted;
    if (wanted == 0)
        return 0;
    struct iotide_arena scratch = {0};
    int status = list_waves(&scratch, samples, wanted, result);
    if (status == 0 && options->fit_waves)
        status = fit_waves(&scratch, samples, result->waves.items, result->waves.count);
    if (status == 0 && options->warping)
        status = warp_waves(&scratch, samples, result);
    for (size_t i = 0; status == 0 && i < options->redrawing_count; i++)
        status = redraw(samples, options->redrawings[i], result);
    iotide_arena_free(&scratch);
    return status;
}
