/* ftio.c: samples and filters the signal, and runs the steps (methods.h) that the options name. */
#include "analysis/period/ftio/ftio.h"

#include <math.h>

#include "analysis/period/detector/detector.h"
#include "analysis/period/ftio/methods.h"

enum { SAMPLES_A_PERIOD = 20, USUAL_SAMPLES = 2048, PERIODS_AN_STFT_WINDOW = 4 };

int iotide_ftio_run(iotide_ftio_step *step, const struct iotide_bins *samples,
                    const struct iotide_period_options *options, struct iotide_period *result)
{
    struct iotide_ftio ftio = {samples, options, result, {0}};
    int status = step(&ftio);
    iotide_arena_free(&ftio.scratch);
    return status;
}

/* SAMPLES_A_PERIOD for the shortest period that iotide's detector found, in multiples of the
 * source's bins, well above the filter's cutoff, and within the memory limit. */
static double automatic_rate(const struct iotide_extent *extent,
                             const struct iotide_period_options *options,
                             const struct iotide_period *own)
{
    double length_s = fmax(iotide_span_length(extent->span), 1e-9);
    double rate_hz = own->phases.count ? 0 : USUAL_SAMPLES / length_s;
    for (size_t i = 0; i < own->phases.count; i++)
        rate_hz = fmax(rate_hz, SAMPLES_A_PERIOD / own->phases.items[i].period_s);
    if (extent->resolution_s > 0)
        rate_hz = 1 / (extent->resolution_s * ceil(1 / (rate_hz * extent->resolution_s)));
    rate_hz = fmax(rate_hz, 4 * fmax(options->filter.cutoff_hz[0], options->filter.cutoff_hz[1]));
    return fmin(rate_hz, (double)(options->most_samples - 1) / length_s);
}

/* The gain of a digital Butterworth filter run forwards and backwards (zero phase). */
static double filter_gain(const struct iotide_pass_band *filter, double hertz, double rate_hz)
{
    double at = tan(M_PI * hertz / rate_hz), low = tan(M_PI * filter->cutoff_hz[0] / rate_hz);
    double high = tan(M_PI * filter->cutoff_hz[1] / rate_hz);
    double ratio = filter->kind == IOTIDE_FILTER_LOWPASS    ? at / low
                   : filter->kind == IOTIDE_FILTER_HIGHPASS ? low / at
                                                            : (at - low * high / at) / (high - low);
    return 1 / (1 + pow(ratio * ratio, filter->order));
}

/* Filters the samples in place, in the frequency domain. */
static int apply_filter(struct iotide_ftio *ftio)
{
    const struct iotide_pass_band *filter = &ftio->options->filter;
    const struct iotide_bins *samples = ftio->samples;
    double rate_hz = 1 / samples->width_s, mean = iotide_mean(samples->values, samples->count);
    size_t length = iotide_fourier_fast_length(2 * samples->count);
    double complex *spectrum =
        iotide_spectrum(&ftio->scratch, samples->values, samples->count, length);
    for (size_t k = 0; spectrum && k < length; k++) {
        double cycles = fmax((double)(k < length - k ? k : length - k), 1e-9);
        spectrum[k] *= filter_gain(filter, cycles * rate_hz / (double)length, rate_hz);
    }
    if (!spectrum || iotide_fourier(spectrum, length, true) != 0)
        return -1;
    for (size_t i = 0; i < samples->count; i++)
        samples->values[i] =
            creal(spectrum[i]) + (filter->kind == IOTIDE_FILTER_LOWPASS ? mean : 0);
    return 0;
}

static int take_samples(const struct iotide_signal *signal,
                        const struct iotide_period_options *options,
                        const struct iotide_period *own, struct iotide_period *result,
                        struct iotide_error *error)
{
    struct iotide_extent extent = iotide_signal_extent(signal, options->window);
    struct iotide_span span = options->at_instants ? extent.edges : extent.span;
    double rate_hz =
        options->sampling_hz > 0 ? options->sampling_hz : automatic_rate(&extent, options, own);
    double count = fmax(span.end_s - span.start_s, 0) * rate_hz;
    count = options->at_instants ? floor(count + 1e-9) : ceil(count - 1e-9);
    if (count > (double)options->most_samples)
        return iotide_fail(error,
                           "sampling %g s at %g Hz takes %.3g samples, and the memory limit allows "
                           "%zu: lower -f, or raise --memory-limit",
                           span.end_s - span.start_s, rate_hz, count, options->most_samples);
    struct iotide_bins *samples = &result->samples;
    *samples = (struct iotide_bins){span.start_s, 1 / rate_hz, (size_t)count, NULL};
    if (count < IOTIDE_FEWEST_SAMPLES)
        return 0;
    if ((options->at_instants ? iotide_signal_sample : iotide_signal_integrate)(signal, samples))
        return iotide_fail_memory(error);
    if (options->at_instants)
        result->sampling_error = iotide_sum(samples->values, samples->count) / extent.bytes - 1;
    for (size_t i = 0; i < samples->count; i++)
        samples->values[i] *= rate_hz;
    if (options->filter.kind == IOTIDE_FILTER_NONE)
        return 0;
    double nyquist_hz = 1 / samples->width_s / 2;
    if (fmax(options->filter.cutoff_hz[0], options->filter.cutoff_hz[1]) >= nyquist_hz)
        return iotide_fail(error, "the filter's cutoff must be below %g Hz, half the sampling rate",
                           nyquist_hz);
    return iotide_ftio_run(apply_filter, samples, options, result) ? iotide_fail_memory(error) : 0;
}

static int run_method(struct iotide_period_options options, const struct iotide_period *own,
                      struct iotide_period *result)
{
    static iotide_ftio_step *const METHODS[] = {[IOTIDE_METHOD_DFT] = iotide_ftio_dft,
                                                [IOTIDE_METHOD_WAVE_DISC] = iotide_ftio_wave_disc,
                                                [IOTIDE_METHOD_WAVE_CONT] = iotide_ftio_wave_cont,
                                                [IOTIDE_METHOD_STFT] = iotide_ftio_stft};
    /* The STFT's default window follows the longest period that iotide's detector found. */
    if (options.stft_window <= 0) {
        options.stft_window_in_seconds = true;
        for (size_t i = 0; i < own->phases.count; i++)
            options.stft_window =
                fmax(options.stft_window, PERIODS_AN_STFT_WINDOW * own->phases.items[i].period_s);
    }
    return iotide_ftio_run(METHODS[options.method], &result->samples, &options, result);
}

/* Measures each phase's bursts, and makes the longest phase the main one. A method that finds no
 * phases gets one for the whole window. */
static int describe_phases(const struct iotide_signal *signal, struct iotide_period *result)
{
    result->main.span = result->window;
    if (result->phases.count == 0 && iotide_append(&result->phases, result->main) != 0)
        return -1;
    double longest_s = -1;
    for (size_t i = 0; i < result->phases.count; i++) {
        struct iotide_phase *phase = &result->phases.items[i];
        double length_s = iotide_span_length(phase->span);
        if (iotide_describe_phase(signal, phase) != 0)
            return -1;
        if (length_s > longest_s) {
            longest_s = length_s;
            result->main = *phase;
        }
    }
    return 0;
}

static int add_extras(const struct iotide_period_options *options, struct iotide_period *result,
                      struct iotide_error *error)
{
    const struct iotide_bins *samples = &result->samples;
    if (samples->values && (iotide_ftio_run(iotide_ftio_waves, samples, options, result) != 0 ||
                            iotide_ftio_run(iotide_ftio_measures, samples, options, result) != 0))
        return iotide_fail_memory(error);
    return 0;
}

int iotide_ftio_find(const struct iotide_signal *signal,
                     const struct iotide_period_options *options, const struct iotide_period *own,
                     struct iotide_period *result, struct iotide_error *error)
{
    if (take_samples(signal, options, own, result, error) != 0)
        return -1;
    struct iotide_extent extent = iotide_signal_extent(signal, options->window);
    result->window = extent.span;
    result->bytes = extent.bytes;
    result->sampling_hz = 1 / result->samples.width_s;
    result->sample_count = result->samples.count;
    result->verdict = IOTIDE_VERDICT_TOO_SHORT;
    if (!result->samples.values)
        return 0;
    if (iotide_check_wavelet(options, error) != 0)
        return -1;
    if (run_method(*options, own, result) != 0 ||
        (options->autocorrelation &&
         iotide_ftio_run(iotide_ftio_autocorrelate, &result->samples, options, result) != 0) ||
        (result->verdict == IOTIDE_VERDICT_PERIODIC && describe_phases(signal, result) != 0))
        return iotide_fail_memory(error);
    return add_extras(options, result, error);
}

int iotide_ftio_add_extras(const struct iotide_signal *signal,
                           const struct iotide_period_options *options,
                           struct iotide_period *result, struct iotide_error *error)
{
    if (!iotide_wants_waves(options) && !options->cepstrum && !options->burst_width &&
        options->measure == IOTIDE_MEASURE_NONE)
        return 0;
    if (take_samples(signal, options, result, result, error) != 0)
        return -1;
    return add_extras(options, result, error);
}
