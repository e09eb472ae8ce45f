/* period_view.c: resamples a signal for display, and computes its spectrum, autocorrelation and
 * continuous wavelet transform. */
#include "analysis/report/period_view.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/period/ftio/methods.h"

enum { MOST_SAMPLES = 2048, FEWEST_SAMPLES = 16, USUAL_SAMPLES = 512, USUAL_WAVES = 10 };
enum { SAMPLES_A_PERIOD = 16, FEWEST_A_PERIOD = 8, SCALOGRAM_ROWS = 48, SCALOGRAM_COLUMNS = 192 };

static const double MORLET_FREQUENCY = 6;

/* The bins to show: the method's own samples if it has any, merged down to MOST_SAMPLES. If that
 * would leave too few samples a period, an excerpt from the main phase's start is shown. */
static struct iotide_bins choose_bins(const struct iotide_signal *signal,
                                      const struct iotide_period *period, bool *is_excerpt)
{
    double length_s = iotide_span_length(period->window), period_s = period->main.period_s;
    double origin_s = period->window.start_s, source_bin_s = signal->resolution_s;
    double width_s = fmin(length_s / USUAL_SAMPLES, period_s / SAMPLES_A_PERIOD);
    if (period->samples.values) {
        origin_s = period->samples.origin_s;
        width_s = source_bin_s = period->samples.width_s;
        length_s = iotide_duration_of(&period->samples);
    }
    width_s = fmax(width_s, fmin(length_s / MOST_SAMPLES, period_s / FEWEST_A_PERIOD));
    if (source_bin_s > 0)
        width_s = source_bin_s * fmax(ceil(width_s / source_bin_s - 1e-6), 1);
    double count = width_s > 0 ? floor(length_s / width_s + 1e-6) : 0;
    *is_excerpt = count > MOST_SAMPLES;
    if (*is_excerpt)
        origin_s += width_s * iotide_clamp(floor((period->main.span.start_s - origin_s) / width_s),
                                           0, count - MOST_SAMPLES);
    return (struct iotide_bins){origin_s, width_s, (size_t)iotide_clamp(count, 0, MOST_SAMPLES),
                                NULL};
}

/* Fills `samples` with bytes a second: from the method's own samples if `given` has any, otherwise
 * from the signal. */
static int take_samples(const struct iotide_signal *signal, const struct iotide_bins *given,
                        struct iotide_bins *samples)
{
    if (given->values ? !(samples->values = calloc(samples->count, sizeof *samples->values))
                      : iotide_signal_integrate(signal, samples) != 0)
        return -1;
    for (size_t i = 0; given->values && i < given->count; i++)
        iotide_bins_add_overlap(samples, NULL, iotide_bin_span(given, i),
                                given->values[i] * given->width_s);
    for (size_t i = 0; i < samples->count; i++)
        samples->values[i] /= samples->width_s;
    return 0;
}

/* One row of the scalogram: the spectrum times the wavelet's, transformed back. The factor period_s
 * gives the wavelet the same energy at every period. */
static int add_scale(const struct iotide_bins *samples, const double complex *spectrum,
                     double complex *work, size_t length, double period_s, double *row,
                     size_t columns)
{
    double cycles = (double)length * samples->width_s / period_s;
    for (size_t k = 0; k < length; k++) {
        double distance = MORLET_FREQUENCY * ((double)k / cycles - 1);
        work[k] = k <= length / 2 && distance < 8 ? spectrum[k] * exp(-distance * distance / 2) : 0;
    }
    if (iotide_fourier(work, length, true) != 0)
        return -1;
    for (size_t column = 0; column < columns; column++)
        row[column] =
            period_s * iotide_power_of(work[(2 * column + 1) * samples->count / (2 * columns)]);
    return 0;
}

static int add_scalogram(struct iotide_period_view *view)
{
    const struct iotide_bins *samples = &view->samples;
    struct iotide_scalogram *it = &view->scalogram;
    size_t length = iotide_fourier_fast_length(2 * samples->count);
    *it = (struct iotide_scalogram){
        samples->count < SCALOGRAM_COLUMNS ? samples->count : SCALOGRAM_COLUMNS, SCALOGRAM_ROWS,
        2 * samples->width_s, iotide_duration_of(samples) / 2, NULL};
    const double complex *spectrum =
        iotide_spectrum(&view->arena, samples->values, samples->count, length);
    double complex *work = iotide_arena_alloc(&view->arena, length * sizeof *work);
    size_t count = it->columns * it->rows;
    if (!spectrum || !work || !(it->power = iotide_doubles(&view->arena, count)))
        return -1;
    for (size_t row = 0; row < it->rows; row++) {
        double period_s = it->shortest_s *
                          pow(it->longest_s / it->shortest_s, ((double)row + 0.5) / SCALOGRAM_ROWS);
        if (add_scale(samples, spectrum, work, length, period_s, it->power + row * it->columns,
                      it->columns) != 0)
            return -1;
    }
    double most = it->power[iotide_argmax(it->power, count)];
    for (size_t i = 0; most > 0 && i < count; i++)
        it->power[i] /= most;
    return 0;
}

int iotide_period_view_of(const struct iotide_signal *signal, const struct iotide_period *period,
                          const struct iotide_period_options *options,
                          struct iotide_period_view *view)
{
    *view = (struct iotide_period_view){0};
    if (!(period->bytes > 0))
        return 0;
    struct iotide_bins bins = choose_bins(signal, period, &view->is_excerpt);
    if (bins.count < FEWEST_SAMPLES)
        return 0;
    view->samples = bins;
    if (take_samples(signal, &period->samples, &view->samples) != 0)
        return -1;
    struct iotide_periodogram shares =
        iotide_periodogram_of(&view->arena, &view->samples, options->amplitudes);
    view->autocorrelation = iotide_autocorrelation(&view->arena, view->samples.values, bins.count);
    if (!shares.of || !view->autocorrelation)
        return -1;
    view->spectrum = shares.of + 1;
    view->line_count = shares.last;
    struct iotide_period_options wave_options = *options;
    wave_options.warping = false;
    if (!wave_options.reconstruction_count)
        wave_options.reconstructions[wave_options.reconstruction_count++] = USUAL_WAVES;
    return add_scalogram(view) |
           iotide_ftio_run(iotide_ftio_waves, &view->samples, &wave_options, &view->reconstructed);
}

void iotide_period_view_free(struct iotide_period_view *view)
{
    free(view->samples.values);
    iotide_period_free(&view->reconstructed);
    iotide_arena_free(&view->arena);
}
