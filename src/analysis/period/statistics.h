/* statistics.h: statistics, sorting and selection on arrays of doubles. */
#ifndef IOTIDE_ANALYSIS_PERIOD_STATISTICS_H
#define IOTIDE_ANALYSIS_PERIOD_STATISTICS_H

#include <stddef.h>

#include "base/arena.h"

/* An array of zeros, or NULL if memory ran out. */
static inline double *iotide_doubles(struct iotide_arena *arena, size_t count)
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
size_t iotide_argmax(const double *values, size_t count);
/* Pearson's coefficient; 0 if either array is constant. */
double iotide_correlation(const double *a, const double *b, size_t count);

/* These reorder the values. */
void iotide_sort(double *values, size_t count);
double iotide_median(double *values, size_t count);

/* The range [first, past) with the greatest sum, `gain`, of `value - threshold`. It is empty if no
 * value exceeds the threshold. */
struct iotide_subarray {
    size_t first, past;
    double gain;
};
struct iotide_subarray iotide_max_subarray(const double *values, size_t count, double threshold);

struct iotide_scored {
    size_t index;
    double score;
};

/* Offers an item to a list of the `most` highest scores, kept in falling order. Of equal scores the
 * first offered stays ahead. Returns the list's new count. */
static inline size_t iotide_keep_top(struct iotide_scored *top, size_t count, size_t most,
                                     struct iotide_scored item)
{
    if (count == most && item.score <= top[count - 1].score)
        return count;
    size_t at = count < most ? count++ : count - 1;
    for (; at > 0 && top[at - 1].score < item.score; at--)
        top[at] = top[at - 1];
    top[at] = item;
    return count;
}

#endif
