/* changes.c: tells steps in the period from jitter and from steady drift.
 *
 * The logarithms of the gaps are fitted by a slope and by one to six levels, and the account that
 * is best for its number of parameters wins.
 */
#include <math.h>

#include "analysis/period/detector/rhythm.h"

enum { MOST_POINTS = 256, LEAST_POINTS = 4 /* in a level */, LEVELS = IOTIDE_MOST_CHANGES + 1 };

/* Wandering by less than this is no change worth showing. */
static const double LEAST_SPREAD = 0.02;

struct series {
    size_t count, stride;
    double values[MOST_POINTS];
    double sums[MOST_POINTS + 1], squares[MOST_POINTS + 1];
};

static double gap_after(const struct iotide_rhythm *rhythm, size_t burst)
{
    return log(rhythm->times[burst + 1] - rhythm->times[burst]);
}

/* A lone gap far from its neighbours is a missed or late burst, so their median stands in. */
static double usual_gap_after(const struct iotide_rhythm *rhythm, size_t burst)
{
    double near[7];
    size_t gaps = rhythm->count - 1, count = IOTIDE_COUNT_OF(near);
    size_t first = burst < count / 2 ? 0 : burst - count / 2;
    first = first + count > gaps ? gaps - count : first;
    for (size_t i = 0; i < count; i++)
        near[i] = gap_after(rhythm, first + i);
    double median = iotide_median(near, count), own = gap_after(rhythm, burst);
    return fabs(own - median) > 0.5 ? median : own;
}

static void take_series(const struct iotide_rhythm *rhythm, struct series *series)
{
    series->stride = (rhythm->count - 2) / MOST_POINTS + 1;
    series->count = (rhythm->count - 1) / series->stride;
    series->sums[0] = series->squares[0] = 0;
    for (size_t i = 0; i < series->count; i++) {
        double value = usual_gap_after(rhythm, i * series->stride);
        series->values[i] = value;
        series->sums[i + 1] = series->sums[i] + value;
        series->squares[i + 1] = series->squares[i] + value * value;
    }
}

static double level_error(const struct series *series, size_t first, size_t past)
{
    return series->squares[past] - series->squares[first] -
           iotide_square(series->sums[past] - series->sums[first]) / (double)(past - first);
}

static double slope_error(const struct series *series)
{
    double places[MOST_POINTS];
    for (size_t i = 0; i < series->count; i++)
        places[i] = (double)i;
    double fit = iotide_correlation(places, series->values, series->count);
    return level_error(series, 0, series->count) * (1 - fit * fit);
}

static double cost(const struct series *series, double error, double parameters)
{
    double count = (double)series->count;
    return count * log(fmax(error, 0) / count + iotide_square(LEAST_SPREAD)) +
           parameters * (log(count) + 3.5);
}

int iotide_rhythm_changes(const struct iotide_rhythm *rhythm, size_t bursts[IOTIDE_MOST_CHANGES])
{
    if (rhythm->count <= 2 * LEAST_POINTS)
        return 0;
    struct series series;
    take_series(rhythm, &series);
    /* For n changes among the first i points: the least error, and where the last level begins. */
    double errors[LEVELS][MOST_POINTS + 1];
    size_t starts[LEVELS][MOST_POINTS + 1] = {0};
    int best = 0;
    double least = cost(&series, slope_error(&series), 1);
    for (int changes = 0; changes < LEVELS; changes++) {
        for (size_t past = 0; past <= series.count; past++) {
            double *error = &errors[changes][past];
            *error =
                changes == 0 && past >= LEAST_POINTS ? level_error(&series, 0, past) : INFINITY;
            for (size_t first = 0; changes > 0 && first + LEAST_POINTS <= past; first++) {
                double tried = errors[changes - 1][first] + level_error(&series, first, past);
                if (tried < *error) {
                    *error = tried;
                    starts[changes][past] = first;
                }
            }
        }
        double price = cost(&series, errors[changes][series.count], 2.0 * changes);
        if (price < least) {
            least = price;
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
