/* fourier.c: calls KISS FFT, through Bluestein's algorithm if the length has a large prime
 * factor. */
#include "analysis/period/fourier.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "analysis/period/statistics.h"

/* KISS FFT's time grows with the length's largest prime factor. */
enum { LARGEST_CHEAP_FACTOR = 61 };

static bool has_factors_up_to(size_t count, size_t largest)
{
    for (size_t factor = 2; factor <= largest; factor++)
        while (count % factor == 0)
            count /= factor;
    return count == 1;
}

size_t iotide_fourier_fast_length(size_t count)
{
    size_t length = count + count % 2 + (count == 0 ? 2 : 0);
    while (!has_factors_up_to(length, 5))
        length += 2;
    return length;
}

#ifdef IOTIDE_HAVE_KISSFFT
#include <kissfft/kiss_fft.h>

bool iotide_fourier_is_built_in(void)
{
    return true;
}

/* A short plan takes longer to make than to use, so forward plans of fast lengths are cached and
 * never freed. The cache is lock-free: a thread that loses the compare-and-swap (sequentially
 * consistent) frees its own plan. NULL if this plan is not of the cached kind. */
static kiss_fft_cfg cached_plan(size_t count, bool inverse)
{
    enum { LONGEST = 8192 };
    static _Atomic(kiss_fft_cfg) plans[LONGEST / 2 + 1];
    if (inverse || count > LONGEST || count % 2 || !has_factors_up_to(count, 5))
        return NULL;
    kiss_fft_cfg known = plans[count / 2],
                 made = known ? NULL : kiss_fft_alloc((int)count, false, NULL, NULL);
    if (made && atomic_compare_exchange_strong(&plans[count / 2], &known, made))
        return made;
    kiss_fft_free(made);
    return known;
}

static int transform(double complex *values, size_t count, bool inverse)
{
    /* Values are scaled to at most 1, so that no byte count overflows single precision. */
    double scale = 1e-300;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(creal(values[i])) + fabs(cimag(values[i]));
        scale = size > scale ? size : scale;
    }
    kiss_fft_cfg cached = cached_plan(count, inverse),
                 plan = cached ? cached : kiss_fft_alloc((int)count, inverse, NULL, NULL);
    kiss_fft_cpx *in = calloc(2 * count, sizeof *in);
    if (plan && in) {
        kiss_fft_cpx *out = in + count;
        for (size_t i = 0; i < count; i++)
            in[i] = (kiss_fft_cpx){(float)(creal(values[i]) / scale),
                                   (float)(cimag(values[i]) / scale)};
        kiss_fft(plan, in, out);
        scale /= inverse ? (double)count : 1;
        for (size_t i = 0; i < count; i++)
            values[i] = out[i].r * scale + out[i].i * scale * I;
    }
    int status = plan && in ? 0 : -1;
    if (!cached)
        kiss_fft_free(plan);
    free(in);
    return status;
}
#else
bool iotide_fourier_is_built_in(void)
{
    return false;
}

static int transform(double complex *values, size_t count, bool inverse)
{
    (void)values, (void)count, (void)inverse;
    return -1;
}
#endif

static double complex chirp(size_t at, size_t count, bool inverse)
{
    double angle = M_PI * fmod((double)at * (double)at, 2.0 * (double)count) / (double)count;
    return cexp((inverse ? angle : -angle) * I);
}

/* Bluestein's algorithm: a transform of any length is a convolution, which may be zero-padded. */
static int transform_by_chirp(double complex *values, size_t count, bool inverse)
{
    size_t length = iotide_fourier_fast_length(2 * count);
    double complex *signal = calloc(2 * length, sizeof *signal);
    if (!signal)
        return -1;
    double complex *kernel = signal + length;
    for (size_t i = 0; i < count; i++) {
        double complex twiddle = chirp(i, count, inverse);
        signal[i] = values[i] * twiddle;
        kernel[i] = kernel[(length - i) % length] = conj(twiddle);
    }
    bool failed = transform(signal, length, false) != 0 || transform(kernel, length, false) != 0;
    for (size_t i = 0; i < length; i++)
        signal[i] *= kernel[i];
    failed = failed || transform(signal, length, true) != 0;
    for (size_t i = 0; i < count; i++)
        values[i] = signal[i] * chirp(i, count, inverse) / (inverse ? (double)count : 1);
    free(signal);
    return failed ? -1 : 0;
}

int iotide_fourier(double complex *values, size_t count, bool inverse)
{
    if (count < 2)
        return 0;
    return has_factors_up_to(count, LARGEST_CHEAP_FACTOR)
               ? transform(values, count, inverse)
               : transform_by_chirp(values, count, inverse);
}

double complex *iotide_spectrum(struct iotide_arena *arena, const double *values, size_t count,
                                size_t length)
{
    double complex *spectrum = iotide_arena_alloc(arena, length * sizeof *spectrum);
    if (!spectrum)
        return NULL;
    double mean = iotide_mean(values, count);
    for (size_t i = 0; i < count; i++)
        spectrum[i] = values[i] - mean;
    return iotide_fourier(spectrum, length, false) == 0 ? spectrum : NULL;
}

double *iotide_power_spectrum(struct iotide_arena *arena, const double *values, size_t count,
                              size_t length)
{
    struct iotide_arena scratch = {0};
    const double complex *spectrum = iotide_spectrum(&scratch, values, count, length);
    double *power = spectrum ? iotide_doubles(arena, length / 2 + 1) : NULL;
    for (size_t k = 0; power && k <= length / 2; k++)
        power[k] = iotide_power_of(spectrum[k]);
    iotide_arena_free(&scratch);
    return power;
}

double *iotide_autocorrelation(struct iotide_arena *arena, const double *values, size_t count)
{
    struct iotide_arena scratch = {0};
    size_t length = iotide_fourier_fast_length(2 * count);
    double complex *spectrum = iotide_spectrum(&scratch, values, count, length);
    double *correlation = NULL;
    for (size_t k = 0; spectrum && k < length; k++)
        spectrum[k] = iotide_power_of(spectrum[k]);
    if (spectrum && iotide_fourier(spectrum, length, true) == 0)
        correlation = iotide_doubles(arena, count);
    for (size_t lag = 0; correlation && creal(spectrum[0]) > 0 && lag < count; lag++)
        correlation[lag] = creal(spectrum[lag]) / creal(spectrum[0]);
    iotide_arena_free(&scratch);
    return correlation;
}
