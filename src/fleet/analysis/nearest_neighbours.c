/* nearest_neighbours.c: finds one job's nearest neighbours by exhaustive search in Manhattan
 * distance, and compares it with them. */
#include "fleet/analysis/nearest_neighbours.h"

#include <math.h>
#include <stdlib.h>

/* The smallest difference that is reported: 5 percentage points, or a factor of 1.4. */
static const double LEAST_SHARE_GAP = 0.05, LEAST_MAGNITUDE_GAP = 0.15;
/* The distance made by a factor of ten in each of three magnitudes. */
static const double OUTLIER_DISTANCE = 3;

static int nearest_first(const void *left, const void *right)
{
    const struct iotide_neighbour *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->member < b->member ? -1 : 1;
}

static void find_neighbours(const struct iotide_population *population, size_t most,
                            struct iotide_nearest_neighbours *nearest)
{
    for (size_t i = 0; i < population->members.count; i++) {
        const float *features = iotide_member_features(population, i);
        struct iotide_neighbour neighbour = {&population->members.items[i], 0, IOTIDE_UNKNOWN};
        for (size_t f = 0; f < IOTIDE_FEATURE_COUNT; f++)
            neighbour.distance += fabs((double)features[f] - nearest->features[f]);
        if (neighbour.member->key != nearest->job.key)
            nearest->neighbours[nearest->count++] = neighbour;
    }
    qsort(nearest->neighbours, nearest->count, sizeof *nearest->neighbours, nearest_first);
    nearest->count = nearest->count < most ? nearest->count : most;
    nearest->is_outlier = nearest->count && nearest->neighbours->distance > OUTLIER_DISTANCE;
}

/* A feature differs if the job lies outside its neighbours' 10th to 90th percentiles. */
static void find_differences(const struct iotide_population *population,
                             struct iotide_nearest_neighbours *nearest, double *values)
{
    for (enum iotide_feature f = 0; nearest->count && f < IOTIDE_FEATURE_COUNT; f++) {
        for (size_t i = 0; i < nearest->count; i++)
            values[i] = iotide_member_features(
                population, (size_t)(nearest->neighbours[i].member - population->members.items))[f];
        struct iotide_quantiles spread = iotide_quantiles_of(values, nearest->count);
        double value = nearest->features[f];
        double least = iotide_feature_is_share(f) ? LEAST_SHARE_GAP : LEAST_MAGNITUDE_GAP;
        double strength = fabs(value - spread.median) / least;
        if (strength >= 1 && (value < spread.p10 || value > spread.p90))
            iotide_traits_offer(&nearest->differences,
                                (struct iotide_trait){f, value, spread.median, strength});
    }
}

static void compare_speed(struct iotide_nearest_neighbours *nearest, double *values)
{
    const struct iotide_fleet_job *job = &nearest->job;
    for (size_t i = 0; i < nearest->count; i++) {
        values[i] = nearest->neighbours[i].member->throughput;
        nearest->faster += values[i] > job->throughput && job->throughput >= 0;
    }
    nearest->throughput = iotide_quantiles_of(values, nearest->count);
    for (size_t i = 0; i < nearest->count; i++)
        values[i] = iotide_known_ratio(nearest->neighbours[i].member->meta_s,
                                       nearest->neighbours[i].member->io_s);
    nearest->meta_share =
        (struct iotide_contrast){iotide_known_ratio(job->meta_s, job->io_s),
                                 iotide_quantiles_of(values, nearest->count).median};
}

int iotide_nearest_neighbours_of(const struct iotide_population *population,
                                 const struct iotide_fleet_job *job,
                                 const struct iotide_profile *profile, size_t most,
                                 struct iotide_nearest_neighbours *nearest)
{
    size_t room = population->members.count + 1;
    *nearest =
        (struct iotide_nearest_neighbours){.job = *job,
                                           .neighbours = calloc(room, sizeof *nearest->neighbours),
                                           .others_rate = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN}};
    double *values = nearest->neighbours ? calloc(room, sizeof *values) : NULL;
    if (!values)
        return -1;
    iotide_member_measure(&nearest->job, profile);
    iotide_features_of(profile, nearest->features);
    find_neighbours(population, most, nearest);
    find_differences(population, nearest, values);
    compare_speed(nearest, values);
    free(values);
    return 0;
}

int iotide_nearest_neighbours_compare_contention(struct iotide_nearest_neighbours *nearest)
{
    double *values = calloc(nearest->count + 1, sizeof *values);
    if (!values)
        return -1;
    for (size_t i = 0; i < nearest->count; i++)
        values[i] = nearest->neighbours[i].others_rate;
    nearest->others_rate.usual = iotide_quantiles_of(values, nearest->count).median;
    free(values);
    return 0;
}
