/* numbers.h: small statistics on arrays of reals. */
#ifndef IOTIDE_ANALYSIS_PERIOD_NUMBERS_H
#define IOTIDE_ANALYSIS_PERIOD_NUMBERS_H

#include <stddef.h>

#include "base/arena.h"

/* Zeroed, or NULL if memory ran out. */
static inline double *iotide_reals(struct iotide_arena *arena, size_t count)
{
    return iotide_arena_alloc(arena, (count + 1) * sizeof(double));
}

static inline double iotide_square(double value)
{
    return value * value;
}

static inline double iotide_clamp(double value, double least, double most)
{
    return value < least ? least : value > most ? most : value;
}

/* All of these need at least one value. */
double iotide_sum(const double *values, size_t count);
double iotide_mean(const double *values, size_t count);
double iotide_deviation(const double *values, size_t count); /* of the population */
size_t iotide_index_of_most(const double *values, size_t count);
/* 0 if either does not vary. */
double iotide_correlation(const double *a, const double *b, size_t count);

/* These reorder the values. */
void iotide_sort(double *values, size_t count);
double iotide_median(double *values, size_t count);

/* The stretch [first, past) with the greatest sum of `value - threshold`; empty if none gains. */
struct iotide_stretch {
    size_t first, past;
    double gain;
};
struct iotide_stretch iotide_best_stretch(const double *values, size_t count, double threshold);

#endif
