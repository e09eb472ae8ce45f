/* outliers.c: the points that stand apart in a spectrum.
 *
 * DBSCAN and the local outlier factor see the points (frequency / highest frequency, share). As
 * those are in order of frequency and their shares add up to 1, both take linear time.
 */
#include <math.h>

#include "analysis/period/ftio/steps.h"

enum { LOF_NEIGHBOURS = 20 };

static const double LEAST_Z = 3;
/* The usual bar, which scikit-learn has too. The highest factor need not reach it. */
static const double LEAST_FACTOR = 1.5;

static double distance(struct iotide_shares shares, size_t a, size_t b)
{
    return sqrt(iotide_square(((double)a - (double)b) / (double)shares.last) +
                iotide_square(shares.of[a] - shares.of[b]));
}

static void score_peaks(struct iotide_shares shares, double tolerance, double *scores)
{
    const double *of = shares.of;
    double top = of[iotide_index_of_most(of, shares.last + 1)];
    for (size_t k = 2; k < shares.last; k++)
        if (of[k] > of[k - 1] && of[k] >= of[k + 1] && of[k] >= tolerance * top)
            scores[k] = of[k] / top;
}

/* With two points to a cluster, the low points make one big cluster. An outlier is a point that no
 * chain of neighbours links to it: noise, or one of a few peaks that lie close together. */
static int score_dbscan(struct iotide_shares shares, double tolerance, double *scores)
{
    const double *of = shares.of;
    double top = of[iotide_index_of_most(of, shares.last + 1)], bottom = top;
    for (size_t k = 1; k <= shares.last; k++)
        bottom = fmin(bottom, of[k]);
    double rise = (1 - tolerance) * (top - bottom), radius = hypot(rise, 1 / (double)shares.last);
    size_t reach = (size_t)(radius * (double)shares.last), linked_count = 0;
    struct iotide_arena scratch = {0};
    size_t *linked = iotide_arena_alloc(&scratch, shares.last * sizeof *linked);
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
    iotide_arena_free(&scratch);
    return 0;
}

struct neighbours {
    size_t points[LOF_NEIGHBOURS], count;
    double distances[LOF_NEIGHBOURS]; /* rising */
};

static void offer(struct neighbours *nearest, size_t point, double away)
{
    if (nearest->count == LOF_NEIGHBOURS && away >= nearest->distances[LOF_NEIGHBOURS - 1])
        return;
    size_t at = nearest->count < LOF_NEIGHBOURS ? nearest->count++ : LOF_NEIGHBOURS - 1;
    for (; at > 0 && nearest->distances[at - 1] > away; at--) {
        nearest->points[at] = nearest->points[at - 1];
        nearest->distances[at] = nearest->distances[at - 1];
    }
    nearest->points[at] = point;
    nearest->distances[at] = away;
}

static struct neighbours neighbours_of(struct iotide_shares shares, size_t point)
{
    struct neighbours nearest = {0};
    for (size_t step = 1; step < point || point + step <= shares.last; step++) {
        if (nearest.count == LOF_NEIGHBOURS &&
            (double)step / (double)shares.last >= nearest.distances[LOF_NEIGHBOURS - 1])
            break;
        if (step < point)
            offer(&nearest, point - step, distance(shares, point, point - step));
        if (point + step <= shares.last)
            offer(&nearest, point + step, distance(shares, point, point + step));
    }
    return nearest;
}

/* The mean reachability distance: one over the local density. */
static double sparseness(struct iotide_shares shares, const double *radii, size_t point)
{
    struct neighbours nearest = neighbours_of(shares, point);
    double sum = 0;
    for (size_t i = 0; i < nearest.count; i++)
        sum += fmax(nearest.distances[i], radii[nearest.points[i]]);
    return sum / (double)nearest.count;
}

static int score_lof(struct iotide_shares shares, double bar, double *scores)
{
    struct iotide_arena scratch = {0};
    double *radii = iotide_reals(&scratch, shares.last + 1), highest = 0;
    if (!radii)
        return -1;
    for (size_t k = 1; k <= shares.last; k++) {
        struct neighbours nearest = neighbours_of(shares, k);
        radii[k] = nearest.count ? nearest.distances[nearest.count - 1] : 0;
    }
    for (size_t k = 1; k <= shares.last; k++) {
        if (shares.of[k] <= bar)
            continue;
        struct neighbours nearest = neighbours_of(shares, k);
        double density = 0;
        for (size_t i = 0; i < nearest.count; i++)
            density += 1 / sparseness(shares, radii, nearest.points[i]) / (double)nearest.count;
        double factor = density * sparseness(shares, radii, k);
        scores[k] = factor;
        highest = fmax(highest, factor);
    }
    for (size_t k = 1; k <= shares.last; k++) {
        /* Many harmonics of one height are each other's neighbours, yet far above the rest. */
        bool is_aloft = radii[k] < shares.of[k] / 2;
        if (scores[k] < fmin(LEAST_FACTOR, highest) && !is_aloft)
            scores[k] = 0;
    }
    iotide_arena_free(&scratch);
    return 0;
}

int iotide_score_outliers(struct iotide_shares shares, const struct iotide_period_options *options,
                          double *scores)
{
    double mean = iotide_mean(shares.of + 1, shares.last);
    double deviation = iotide_deviation(shares.of + 1, shares.last);
    double bar = mean + LEAST_Z * deviation;
    if (deviation <= 1e-4 * mean)
        return 0;
    switch (options->outlier) {
    case IOTIDE_OUTLIER_DBSCAN:
        return score_dbscan(shares, options->tolerance, scores);
    case IOTIDE_OUTLIER_LOF:
        return score_lof(shares, bar, scores);
    case IOTIDE_OUTLIER_FOREST:
        iotide_forest_scores(shares, bar, options->seed, scores);
        return 0;
    case IOTIDE_OUTLIER_PEAK:
        score_peaks(shares, options->tolerance, scores);
        return 0;
    default:
        for (size_t k = 1; k <= shares.last; k++)
            scores[k] = shares.of[k] > bar ? (shares.of[k] - mean) / deviation : 0;
        return 0;
    }
}
