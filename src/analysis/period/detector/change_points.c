/* change_points.c: tells step changes of the period from jitter and from steady drift.
 *
 * The logarithms of the inter-arrival times are fitted by a straight line, and by one to six
 * constant segments (optimal partitioning, by dynamic programming). The model with the lowest
 * penalised likelihood, a stricter form of the Bayesian information criterion, wins.
 */
#include <math.h>

#include "analysis/period/detector/burst_train.h"

enum { MOST_POINTS = 256, LEAST_POINTS = 4 /* in a segment */, SEGMENTS = IOTIDE_MOST_CHANGES + 1 };

/* A floor under the residual, so that a 2 % variation of a very exact period is not a change. */
static const double LEAST_SPREAD = 0.02;

struct log_gap_series {
    size_t count, stride;
    double values[MOST_POINTS];
    double sums[MOST_POINTS + 1], squares[MOST_POINTS + 1];
};

static double log_gap_after(const struct iotide_burst_train *train, size_t burst)
{
    return log(train->times[burst + 1] - train->times[burst]);
}

/* A Hampel filter: a gap far from the median of its neighbours is a missed or late burst and no
 * change of period, so that median replaces it. */
static double filtered_gap_after(const struct iotide_burst_train *train, size_t burst)
{
    double near[7];
    size_t gaps = train->count - 1, count = IOTIDE_COUNT_OF(near);
    size_t first = burst < count / 2 ? 0 : burst - count / 2;
    first = first + count > gaps ? gaps - count : first;
    for (size_t i = 0; i < count; i++)
        near[i] = log_gap_after(train, first + i);
    double median = iotide_median(near, count), own = log_gap_after(train, burst);
    return fabs(own - median) > 0.5 ? median : own;
}

static void take_series(const struct iotide_burst_train *train, struct log_gap_series *series)
{
    series->stride = (train->count - 2) / MOST_POINTS + 1;
    series->count = (train->count - 1) / series->stride;
    series->sums[0] = series->squares[0] = 0;
    for (size_t i = 0; i < series->count; i++) {
        double value = filtered_gap_after(train, i * series->stride);
        series->values[i] = value;
        series->sums[i + 1] = series->sums[i] + value;
        series->squares[i + 1] = series->squares[i] + value * value;
    }
}

static double segment_error(const struct log_gap_series *series, size_t first, size_t past)
{
    return series->squares[past] - series->squares[first] -
           iotide_square(series->sums[past] - series->sums[first]) / (double)(past - first);
}

static double slope_error(const struct log_gap_series *series)
{
    double positions[MOST_POINTS];
    for (size_t i = 0; i < series->count; i++)
        positions[i] = (double)i;
    double fit = iotide_correlation(positions, series->values, series->count);
    return segment_error(series, 0, series->count) * (1 - fit * fit);
}

static double cost(const struct log_gap_series *series, double error, double parameters)
{
    double count = (double)series->count;
    return count * log(fmax(error, 0) / count + iotide_square(LEAST_SPREAD)) +
           parameters * (log(count) + 3.5);
}

int iotide_train_change_points(const struct iotide_burst_train *train,
                               size_t bursts[IOTIDE_MOST_CHANGES])
{
    if (train->count <= 2 * LEAST_POINTS)
        return 0;
    struct log_gap_series series;
    take_series(train, &series);
    /* For n changes among the first i points: the least error, and the last segment's start. */
    double errors[SEGMENTS][MOST_POINTS + 1];
    size_t starts[SEGMENTS][MOST_POINTS + 1] = {0};
    int best = 0;
    double least = cost(&series, slope_error(&series), 1);
    for (int changes = 0; changes < SEGMENTS; changes++) {
        for (size_t past = 0; past <= series.count; past++) {
            double *error = &errors[changes][past];
            *error =
                changes == 0 && past >= LEAST_POINTS ? segment_error(&series, 0, past) : INFINITY;
            for (size_t first = 0; changes > 0 && first + LEAST_POINTS <= past; first++) {
                double tried = errors[changes - 1][first] + segment_error(&series, first, past);
                if (tried < *error) {
                    *error = tried;
                    starts[changes][past] = first;
                }
            }
        }
        double penalised = cost(&series, errors[changes][series.count], 2.0 * changes);
        if (penalised < least) {
            least = penalised;
            best = changes;
        }
    }
    size_t past = series.count;
    for (int change = best; change > 0; change--) {
        past = starts[change][past];
        bursts[change - 1] = past * series.stride;
    }
    return best;
}
