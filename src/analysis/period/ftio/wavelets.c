/* wavelets.c: the discrete (Mallat's algorithm, with Daubechies' filters) and the continuous
 * (Morlet or Mexican hat) wavelet transform. Each gives the energy of its bands; the period then
 * comes from the periodogram. */
#include <math.h>
#include <string.h>

#include "analysis/period/ftio/methods.h"

enum { MOST_TAPS = 8, SCALES_AN_OCTAVE = 8, SAMPLES_A_CYCLE = 8 /* kept in the approximation */ };

/* Daubechies' low-pass filters. */
static const struct daubechies_filter {
    const char *name;
    size_t taps;
    double low[MOST_TAPS];
} WAVELETS[] = {
    {"db1", 2, {M_SQRT1_2, M_SQRT1_2}},
    {"haar", 2, {M_SQRT1_2, M_SQRT1_2}},
    {"db2", 4, {-0.129409522551260, 0.224143868042013, 0.836516303737808, 0.482962913144534}},
    {"db3",
     6,
     {0.035226291885710, -0.085441273882027, -0.135011020010255, 0.459877502118492,
      0.806891509311093, 0.332670552950083}},
    {"db4",
     8,
     {-0.010597401785069, 0.032883011666885, 0.030841381835561, -0.187034811719093,
      -0.027983769416860, 0.630880767929859, 0.714846570552916, 0.230377813308897}},
};

/* The first wavelet for a NULL name, and NULL for an unknown one. */
static const struct daubechies_filter *wavelet_named(const char *name)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(WAVELETS); i++)
        if (!name || strcmp(WAVELETS[i].name, name) == 0)
            return &WAVELETS[i];
    return NULL;
}

int iotide_check_wavelet(const struct iotide_period_options *options, struct iotide_error *error)
{
    const char *name = options->wavelet;
    if (options->method == IOTIDE_METHOD_WAVE_DISC && !wavelet_named(name))
        return iotide_fail(error, "wave_disc has the wavelets haar and db1 to db4, not '%s'", name);
    if (options->method == IOTIDE_METHOD_WAVE_CONT && name && strcmp(name, "mexh") != 0 &&
        strcmp(name, "morl") != 0)
        return iotide_fail(error, "wave_cont has the wavelets morl and mexh, not '%s'", name);
    return 0;
}

/* The signal is mirrored at both ends. */
static double mirrored(const struct iotide_bins *samples, ptrdiff_t at)
{
    ptrdiff_t count = (ptrdiff_t)samples->count;
    while (at < 0 || at >= count)
        at = at < 0 ? -1 - at : 2 * count - 1 - at;
    return samples->values[at];
}

/* One level of the transform: replaces the samples by their approximation. Returns the energy of
 * the detail, or -1 if memory ran out. */
static double decompose(struct iotide_arena *scratch, const struct daubechies_filter *wavelet,
                        struct iotide_bins *samples)
{
    size_t count = (samples->count + wavelet->taps - 1) / 2;
    double *smooth = iotide_doubles(scratch, count), energy = 0;
    if (!smooth)
        return -1;
    for (size_t i = 0; i < count; i++) {
        double detail = 0;
        for (size_t tap = 0; tap < wavelet->taps; tap++) {
            double value = mirrored(samples, (ptrdiff_t)(2 * i + 1) - (ptrdiff_t)tap);
            smooth[i] += wavelet->low[tap] * value;
            detail += (tap % 2 ? 1 : -1) * wavelet->low[wavelet->taps - 1 - tap] * value;
        }
        energy += detail * detail;
    }
    *samples = (struct iotide_bins){samples->origin_s, 2 * samples->width_s, count, smooth};
    return energy;
}

static int add_band(struct iotide_period *result, double low_hz, double high_hz, double energy)
{
    struct iotide_slice slice = {result->window, low_hz, high_hz, energy, NAN, NAN};
    return energy >= 0 ? iotide_append(&result->slices, slice) : -1;
}

static void normalise_energies(struct iotide_period *result)
{
    double total = 0;
    for (size_t i = 0; i < result->slices.count; i++)
        total += result->slices.items[i].share;
    for (size_t i = 0; total > 0 && i < result->slices.count; i++)
        result->slices.items[i].share /= total;
}

/* The deepest level whose approximation still resolves the strongest fundamental, or -1 if memory
 * ran out. */
static int deepest_useful_level(struct iotide_arena *scratch, const struct iotide_bins *samples)
{
    struct iotide_periodogram shares = iotide_periodogram_of(scratch, samples, false);
    if (!shares.of)
        return -1;
    size_t bin = 1 + iotide_argmax(shares.of + 1, shares.last);
    double cycles = fmax((double)iotide_fundamental_of(shares, bin), 16);
    return (int)fmax(floor(log2((double)samples->count / (SAMPLES_A_CYCLE * cycles))), 0);
}

int iotide_ftio_wave_disc(struct iotide_ftio *ftio)
{
    const struct iotide_period_options *options = ftio->options;
    const struct daubechies_filter *wavelet = wavelet_named(options->wavelet);
    struct iotide_period *result = ftio->result;
    struct iotide_bins level = *ftio->samples;
    int useful = deepest_useful_level(&ftio->scratch, &level);
    int deepest = (int)fmax(log2((double)level.count / (double)(wavelet->taps - 1)), 1);
    int levels = (int)fmin(options->level ? options->level : fmax(useful, 1), deepest);
    struct iotide_bins examined = level;
    for (int depth = 1; useful >= 0 && depth <= levels; depth++) {
        double energy = decompose(&ftio->scratch, wavelet, &level);
        if (add_band(result, 0.5 / level.width_s, 1 / level.width_s, energy) != 0)
            return -1;
        examined = depth <= useful ? level : examined;
    }
    double energy =
        (double)level.count * iotide_square(iotide_deviation(level.values, level.count));
    if (useful < 0 || add_band(result, 0, 0.5 / level.width_s, energy) != 0)
        return -1;
    normalise_energies(result);
    if (iotide_ftio_run(iotide_ftio_dft, &examined, options, result) != 0)
        return -1;
    /* Each level makes the approximation larger by the square root of two. */
    for (size_t i = 0; i < result->candidates.count; i++)
        result->candidates.items[i].amplitude *= sqrt(result->samples.width_s / examined.width_s);
    return 0;
}

/* The mean squared coefficient at the scale that is tuned to so many cycles in the window. By
 * Parseval's theorem it is the spectrum weighted by the wavelet's, so no convolution is needed. */
static double scale_energy(struct iotide_periodogram shares, double cycles, bool is_hat)
{
    double energy = 0;
    for (size_t k = 1; k <= shares.last && (double)k < 4 * cycles; k++) {
        double ratio = (double)k / cycles;
        double response = is_hat ? iotide_square(ratio * ratio) * exp(-2 * ratio * ratio)
                                 : exp(-25 * iotide_square(ratio - 1));
        energy += shares.of[k] * response;
    }
    return energy / cycles;
}

int iotide_ftio_wave_cont(struct iotide_ftio *ftio)
{
    const struct iotide_bins *samples = ftio->samples;
    struct iotide_period *result = ftio->result;
    int octaves = ftio->options->level;
    bool is_hat = ftio->options->wavelet && strcmp(ftio->options->wavelet, "mexh") == 0;
    struct iotide_periodogram shares = iotide_periodogram_of(&ftio->scratch, samples, false);
    if (!shares.of)
        return -1;
    double step = exp2(1.0 / SCALES_AN_OCTAVE), length_s = iotide_duration_of(samples);
    double cycles = (double)shares.last, best_cycles = 0, best_energy = 0;
    for (int scale = 0; cycles >= 2 && (!octaves || scale <= octaves * SCALES_AN_OCTAVE); scale++) {
        double energy = scale_energy(shares, cycles, is_hat), hertz = cycles / length_s;
        if (add_band(result, hertz / sqrt(step), hertz * sqrt(step), energy) != 0)
            return -1;
        result->slices.items[scale].frequency_hz = hertz;
        if (energy > best_energy) {
            best_energy = energy;
            best_cycles = cycles;
        }
        cycles /= step;
    }
    normalise_energies(result);
    result->verdict = IOTIDE_VERDICT_NO_PEAK;
    if (best_energy <= 0)
        return 0;
    /* A wavelet's band is too broad to give the frequency, so take the strongest bin in it. */
    size_t from = (size_t)(best_cycles / 1.5),
           to = (size_t)fmin(best_cycles * 1.5, (double)shares.last);
    size_t bin = from + iotide_argmax(shares.of + from, to - from + 1);
    bin = iotide_fundamental_of(shares, bin);
    if (bin < IOTIDE_FEWEST_CYCLES || !iotide_stands_out(shares, bin))
        return 0;
    result->verdict = IOTIDE_VERDICT_PERIODIC;
    result->main.period_s = 1 / iotide_wave_near(samples, (double)bin).frequency_hz;
    double peak = iotide_sum(shares.of + bin - 1, bin < shares.last ? 3 : 2);
    result->main.confidence = fmin(peak / iotide_sum(shares.of + from, to - from + 1), 1);
    return 0;
}
