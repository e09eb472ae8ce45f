/* outliers.c: finds the outliers of a periodogram by Z-score, local maxima, DBSCAN or the local
 * outlier factor (LOF); isolation_forest.c has the fifth method.
 *
 * DBSCAN and LOF see the points (frequency / highest frequency, share). As those are in order of
 * frequency and their shares add up to 1, both take linear time.
 */
#include <math.h>

#include "analysis/period/ftio/methods.h"

enum { LOF_NEIGHBOURS = 20 };

static const double LEAST_Z = 3; /* LOF and the forest also score only points above this */
/* scikit-learn's default threshold for LOF. The highest factor counts even if it is lower. */
static const double LEAST_FACTOR = 1.5;

static double distance(struct iotide_periodogram shares, size_t a, size_t b)
{
    return sqrt(iotide_square(((double)a - (double)b) / (double)shares.last) +
                iotide_square(shares.of[a] - shares.of[b]));
}

static void score_peaks(struct iotide_periodogram shares, double tolerance, double *scores)
{
    const double *of = shares.of;
    double top = of[iotide_argmax(of, shares.last + 1)];
    for (size_t k = 2; k < shares.last; k++)
        if (of[k] > of[k - 1] && of[k] >= of[k + 1] && of[k] >= tolerance * top)
            scores[k] = of[k] / top;
}

/* DBSCAN with a minimum of two points, so that the low points form one large cluster. An outlier is
 * a point that no chain of neighbours links to that cluster. */
static int score_dbscan(struct iotide_arena *scratch, struct iotide_periodogram shares,
                        double tolerance, double *scores)
{
    const double *of = shares.of;
    double top = of[iotide_argmax(of, shares.last + 1)], bottom = top;
    for (size_t k = 1; k <= shares.last; k++)
        bottom = fmin(bottom, of[k]);
    double rise = (1 - tolerance) * (top - bottom), radius = hypot(rise, 1 / (double)shares.last);
    size_t reach = (size_t)(radius * (double)shares.last), linked_count = 0;
    size_t *linked = iotide_arena_alloc(scratch, shares.last * sizeof *linked);
    if (!linked)
        return -1;
    for (size_t k = 1; k <= shares.last; k++)
        scores[k] = of[k] > bottom + rise ? of[k] / top : 0;
    for (size_t k = 1; k <= shares.last; k++) {
        size_t from = k > reach ? k - reach : 1;
        for (size_t j = from; scores[k] > 0 && j <= k + reach && j <= shares.last; j++) {
            if (of[j] <= bottom + rise && distance(shares, k, j) <= radius) {
                scores[k] = 0;
                linked[linked_count++] = k;
            }
        }
    }
    while (linked_count > 0) {
        size_t k = linked[--linked_count];
        for (size_t j = k > reach ? k - reach : 1; j <= k + reach && j <= shares.last; j++) {
            if (scores[j] > 0 && distance(shares, k, j) <= radius) {
                scores[j] = 0;
                linked[linked_count++] = j;
            }
        }
    }
    return 0;
}

/* The nearest points. A score is minus the distance, so that the nearest comes first. */
struct lof_neighbours {
    struct iotide_scored points[LOF_NEIGHBOURS];
    size_t count;
};

static void offer(struct lof_neighbours *nearest, size_t point, double away)
{
    nearest->count = iotide_keep_top(nearest->points, nearest->count, LOF_NEIGHBOURS,
                                     (struct iotide_scored){point, -away});
}

static struct lof_neighbours neighbours_of(struct iotide_periodogram shares, size_t point)
{
    struct lof_neighbours nearest = {0};
    for (size_t step = 1; step < point || point + step <= shares.last; step++) {
        if (nearest.count == LOF_NEIGHBOURS &&
            (double)step / (double)shares.last >= -nearest.points[LOF_NEIGHBOURS - 1].score)
            break;
        if (step < point)
            offer(&nearest, point - step, distance(shares, point, point - step));
        if (point + step <= shares.last)
            offer(&nearest, point + step, distance(shares, point, point + step));
    }
    return nearest;
}

/* The inverse of the local reachability density. `radii` holds each point's k-distance. */
static double mean_reachability(struct iotide_periodogram shares, const double *radii, size_t point)
{
    struct lof_neighbours nearest = neighbours_of(shares, point);
    double sum = 0;
    for (size_t i = 0; i < nearest.count; i++)
        sum += fmax(-nearest.points[i].score, radii[nearest.points[i].index]);
    return sum / (double)nearest.count;
}

static int score_lof(struct iotide_arena *scratch, struct iotide_periodogram shares,
                     double threshold, double *scores)
{
    double *radii = iotide_doubles(scratch, shares.last + 1), highest = 0;
    if (!radii)
        return -1;
    for (size_t k = 1; k <= shares.last; k++) {
        struct lof_neighbours nearest = neighbours_of(shares, k);
        radii[k] = nearest.count ? -nearest.points[nearest.count - 1].score : 0;
    }
    for (size_t k = 1; k <= shares.last; k++) {
        if (shares.of[k] <= threshold)
            continue;
        struct lof_neighbours nearest = neighbours_of(shares, k);
        double density = 0;
        for (size_t i = 0; i < nearest.count; i++)
            density += 1 / mean_reachability(shares, radii, nearest.points[i].index) /
                       (double)nearest.count;
        scores[k] = density * mean_reachability(shares, radii, k);
        highest = fmax(highest, scores[k]);
    }
    for (size_t k = 1; k <= shares.last; k++) {
        /* Many harmonics of equal height are each other's neighbours, and so have low factors. They
         * stay outliers if their whole neighbourhood is far above the noise. */
        bool is_high_cluster = radii[k] < shares.of[k] / 2;
        if (scores[k] < fmin(LEAST_FACTOR, highest) && !is_high_cluster)
            scores[k] = 0;
    }
    return 0;
}

int iotide_score_outliers(struct iotide_ftio *ftio, struct iotide_periodogram shares,
                          double *scores)
{
    const struct iotide_period_options *options = ftio->options;
    double mean = iotide_mean(shares.of + 1, shares.last);
    double deviation = iotide_deviation(shares.of + 1, shares.last);
    double threshold = mean + LEAST_Z * deviation;
    if (deviation <= 1e-4 * mean) /* a flat spectrum, as of one impulse, has only rounding error */
        return 0;
    switch (options->outlier) {
    case IOTIDE_OUTLIER_DBSCAN:
        return score_dbscan(&ftio->scratch, shares, options->tolerance, scores);
    case IOTIDE_OUTLIER_LOF:
        return score_lof(&ftio->scratch, shares, threshold, scores);
    case IOTIDE_OUTLIER_FOREST:
        iotide_forest_scores(shares, threshold, options->seed, scores);
        return 0;
    case IOTIDE_OUTLIER_PEAK:
        score_peaks(shares, options->tolerance, scores);
        return 0;
    default:
        for (size_t k = 1; k <= shares.last; k++)
            scores[k] = shares.of[k] > threshold ? (shares.of[k] - mean) / deviation : 0;
        return 0;
    }
}
