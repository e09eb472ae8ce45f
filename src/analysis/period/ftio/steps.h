/* steps.h: what the parts of FTIO's methods share.
 *
 * Samples are bandwidths. Functions that return int and take no error give -1 if memory ran out.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_FTIO_STEPS_H
#define IOTIDE_ANALYSIS_PERIOD_FTIO_STEPS_H

#include "analysis/period/fourier.h"
#include "analysis/period/numbers.h"
#include "analysis/period/period.h"

enum { IOTIDE_FEWEST_SAMPLES = 6, IOTIDE_FEWEST_CYCLES = 3 };

static inline double iotide_duration_of(const struct iotide_bins *samples)
{
    return (double)samples->count * samples->width_s;
}

/* Point k stands for k cycles in the window. Point 0 is unused, and the rest add up to 1. */
struct iotide_shares {
    double *of;
    size_t last;
};

/* dft.c */

struct iotide_shares iotide_shares_of(struct iotide_arena *arena, const struct iotide_bins *samples,
                                      bool amplitudes); /* `of` is NULL if memory ran out */
/* The wave that fits best within half a cycle of so many in the window. */
struct iotide_wave iotide_wave_near(const struct iotide_bins *samples, double cycles);
/* The lowest point of which this one is a harmonic, or else itself. */
size_t iotide_fundamental_of(struct iotide_shares shares, size_t point);
/* Whether a point stands so far above those around it that chance is unlikely. */
bool iotide_stands_out(struct iotide_shares shares, size_t point);
/* Sets the verdict and the candidates, and the main phase's period and confidence. */
int iotide_ftio_dft(const struct iotide_bins *samples, const struct iotide_period_options *options,
                    struct iotide_period *result);

/* outliers.c: gives each outlier among the points a score above 0. `scores` begins as zeros. */
int iotide_score_outliers(struct iotide_shares shares, const struct iotide_period_options *options,
                          double *scores);
/* forest.c: the same by an isolation forest, for the points above `bar`. */
void iotide_forest_scores(struct iotide_shares shares, double bar, uint64_t seed, double *scores);

/* autocorrelation.c: sets the result's figures for it, and merges them with what it holds. */
int iotide_ftio_autocorrelate(const struct iotide_bins *samples, struct iotide_period *result);

/* wavelets.c and stft.c: like iotide_ftio_dft(), with slices and perhaps phases. */
int iotide_ftio_wave_disc(const struct iotide_bins *samples,
                          const struct iotide_period_options *options, struct iotide_period *result,
                          struct iotide_error *error);
int iotide_ftio_wave_cont(const struct iotide_bins *samples,
                          const struct iotide_period_options *options, struct iotide_period *result,
                          struct iotide_error *error);
/* `longest_s` is the longest period that is thought to be there, or NaN. */
int iotide_ftio_stft(const struct iotide_bins *samples, const struct iotide_period_options *options,
                     double longest_s, struct iotide_period *result);

/* waves.c: the strongest waves, their warping distances, and redrawings. */
int iotide_ftio_waves(const struct iotide_bins *samples,
                      const struct iotide_period_options *options, struct iotide_period *result);
/* measures.c: periodicity, burst width and cepstrum. */
int iotide_ftio_measures(const struct iotide_bins *samples,
                         const struct iotide_period_options *options, struct iotide_period *result);

#endif
