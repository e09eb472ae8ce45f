/* statistics.c: plain loops, with quickselect for the median and Kadane's algorithm for the maximum
 * subarray. Sums run in index order, so results are the same on every machine. */
#include "analysis/period/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/order.h"

double iotide_sum(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double iotide_mean(const double *values, size_t count)
{
    return iotide_sum(values, count) / (double)count;
}

double iotide_deviation(const double *values, size_t count)
{
    double mean = iotide_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += iotide_square(values[i] - mean);
    return sqrt(squares / (double)count);
}

size_t iotide_argmax(const double *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

double iotide_correlation(const double *a, const double *b, size_t count)
{
    double mean_a = iotide_mean(a, count), mean_b = iotide_mean(b, count);
    double both = 0, only_a = 0, only_b = 0;
    for (size_t i = 0; i < count; i++) {
        both += (a[i] - mean_a) * (b[i] - mean_b);
        only_a += iotide_square(a[i] - mean_a);
        only_b += iotide_square(b[i] - mean_b);
    }
    return only_a > 0 && only_b > 0 ? iotide_clamp(both / sqrt(only_a) / sqrt(only_b), -1, 1) : 0;
}

void iotide_sort(double *values, size_t count)
{
    enum { FEW = 48 }; /* up to here, insertion sort is faster than qsort() */
    if (count > FEW)
        qsort(values, count, sizeof *values, iotide_compare_doubles);
    for (size_t i = 1; count <= FEW && i < count; i++) {
        double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

/* Moves the values below the pivot (or equal to it, if `inclusive`) to the front, and returns their
 * count. No branch depends on the values, since half of such branches would be mispredicted. */
static size_t partition(double *values, size_t count, double pivot, bool inclusive)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += inclusive ? value <= pivot : value < pivot;
    }
    return front;
}

/* Quickselect. After 64 rounds of poor pivots it sorts, so that no input takes quadratic time. */
static double select_nth(double *values, size_t count, size_t nth)
{
    for (int rounds = 0; count > 1 && rounds < 64; rounds++) {
        double pivot = values[nth];
        size_t below = partition(values, count, pivot, false);
        if (nth < below) {
            count = below;
            continue;
        }
        if (!below && nth < (below = partition(values, count, pivot, true)))
            return pivot;
        values += below;
        count -= below;
        nth -= below;
    }
    if (count > 1)
        iotide_sort(values, count);
    return values[nth];
}

double iotide_median(double *values, size_t count)
{
    double upper = select_nth(values, count, count / 2);
    return count % 2 ? upper : (upper + values[iotide_argmax(values, count / 2)]) / 2;
}

struct iotide_subarray iotide_max_subarray(const double *values, size_t count, double threshold)
{
    struct iotide_subarray best = {0}, open = {0};
    for (size_t i = 0; i < count; i++) {
        if (open.gain <= 0)
            open = (struct iotide_subarray){.first = i};
        open.gain += values[i] - threshold;
        open.past = i + 1;
        if (open.gain > best.gain)
            best = open;
    }
    return best;
}
