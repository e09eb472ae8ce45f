/* methods.h: what the parts of FTIO's methods share.
 *
 * Samples are bandwidths. Functions that return int and take no error give -1 if memory ran out.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_FTIO_METHODS_H
#define IOTIDE_ANALYSIS_PERIOD_FTIO_METHODS_H

#include "analysis/period/fourier.h"
#include "analysis/period/period.h"
#include "analysis/period/statistics.h"

enum { IOTIDE_FEWEST_SAMPLES = 6, IOTIDE_FEWEST_CYCLES = 3 };

static inline double iotide_duration_of(const struct iotide_bins *samples)
{
    return (double)samples->count * samples->width_s;
}

/* A normalised periodogram. Bin k stands for k cycles in the window. Bin 0 is 0, and bins 1 to
 * `last` add up to 1, or are all 0 for constant samples. */
struct iotide_periodogram {
    double *of;
    size_t last;
};

/* What one step of the analysis works on. */
struct iotide_ftio {
    const struct iotide_bins *samples;
    const struct iotide_period_options *options;
    struct iotide_period *result;
    struct iotide_arena scratch; /* freed when the step returns */
};
typedef int iotide_ftio_step(struct iotide_ftio *ftio);

int iotide_ftio_run(iotide_ftio_step *step, const struct iotide_bins *samples,
                    const struct iotide_period_options *options, struct iotide_period *result);

/* The methods. Each sets the verdict, and either the phases or the main phase's period and
 * confidence. The DFT lists candidates, and the others slices. */
iotide_ftio_step iotide_ftio_dft, iotide_ftio_stft;            /* dft.c, stft.c */
iotide_ftio_step iotide_ftio_wave_disc, iotide_ftio_wave_cont; /* wavelets.c */
/* The steps that add to a method's result. */
iotide_ftio_step iotide_ftio_autocorrelate; /* autocorrelation.c */
iotide_ftio_step iotide_ftio_waves;         /* sinusoids.c */
iotide_ftio_step iotide_ftio_measures;      /* measures.c */

/* wavelets.c: fails if the options name a wavelet that their method lacks. Call it first. */
int iotide_check_wavelet(const struct iotide_period_options *options, struct iotide_error *error);

/* dft.c */

/* Whether the samples vary by no more than rounding error. */
bool iotide_is_constant(const struct iotide_bins *samples);
struct iotide_periodogram
iotide_periodogram_of(struct iotide_arena *arena, const struct iotide_bins *samples,
                      bool amplitudes); /* `of` is NULL if memory ran out */
/* The wave with so many cycles in the window, from its Fourier coefficient. */
struct iotide_wave iotide_wave_of(const struct iotide_bins *samples, double cycles,
                                  double complex coefficient);
/* The wave that fits best within half a cycle of so many in the window. */
struct iotide_wave iotide_wave_near(const struct iotide_bins *samples, double cycles);
/* The lowest bin of which this one is a harmonic, or else this bin. */
size_t iotide_fundamental_of(struct iotide_periodogram shares, size_t bin);
/* Whether a bin stands so far above the local noise floor that chance is unlikely. */
bool iotide_stands_out(struct iotide_periodogram shares, size_t bin);

/* outliers.c: gives each outlier among the bins a score above 0. `scores` begins as zeros. */
int iotide_score_outliers(struct iotide_ftio *ftio, struct iotide_periodogram shares,
                          double *scores);
/* isolation_forest.c: the same, for the bins above `threshold`. */
void iotide_forest_scores(struct iotide_periodogram shares, double threshold, uint64_t seed,
                          double *scores);

static inline double iotide_wave_angle(const struct iotide_wave *wave,
                                       const struct iotide_bins *samples, size_t at)
{
    return 2 * M_PI * wave->frequency_hz * (double)at * samples->width_s + wave->phase;
}

#endif
