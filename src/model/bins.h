/* bins.h: the one way in which an amount is spread over bins of time.
 *
 * An amount is taken to flow evenly through its span, so each bin gets the share that it overlaps.
 * Charts, heatmaps, period signals, busy time and the fleet's timelines all rebin through here.
 */
#ifndef IOTIDE_MODEL_BINS_H
#define IOTIDE_MODEL_BINS_H

#include <stddef.h>
#include <stdint.h>

struct iotide_span {
    double start_s, end_s;
};

static inline double iotide_span_length(struct iotide_span span)
{
    return span.end_s - span.start_s;
}

/* Widens the span until it holds the other one. */
static inline void iotide_span_include(struct iotide_span *span, struct iotide_span other)
{
    if (other.start_s < span->start_s)
        span->start_s = other.start_s;
    if (other.end_s > span->end_s)
        span->end_s = other.end_s;
}

/* Bin k covers origin_s + [k, k + 1) * width_s. There is at least one bin. */
struct iotide_bins {
    double origin_s, width_s;
    size_t count;
    double *values;
};

static inline struct iotide_span iotide_bin_span(const struct iotide_bins *bins, size_t bin)
{
    double start_s = bins->origin_s + (double)bin * bins->width_s;
    return (struct iotide_span){start_s, start_s + bins->width_s};
}

/* In the two functions that add, `steps` is NULL or a difference array with an item for each bin.
 * With one, a span of any length costs constant time, and iotide_bins_apply_steps() must follow. */

/* Drops the share of the amount that lies outside the bins. */
void iotide_bins_add_overlap(const struct iotide_bins *bins, double *steps, struct iotide_span span,
                             double amount);
/* Keeps the whole amount: a span that reaches outside the bins is first cut to fit. */
void iotide_bins_add(const struct iotide_bins *bins, double *steps, struct iotide_span span,
                     double amount);
/* Adds the prefix sums of `steps` to the bins, and zeroes `steps`. */
void iotide_bins_apply_steps(const struct iotide_bins *bins, double *steps);

/* A prefix sum of steps, which returns to exactly zero once its terms have cancelled. */
struct iotide_step_sum {
    double level, peak;
};
double iotide_step_sum_add(struct iotide_step_sum *sum, double step);

/* Fills `parts` with integers that are in proportion to the values, and add up to exactly `total`.
 * Returns -1, and leaves `parts` alone, if the values add up to nothing. */
int iotide_bins_apportion(const struct iotide_bins *bins, int64_t total, int64_t *parts);

#endif
