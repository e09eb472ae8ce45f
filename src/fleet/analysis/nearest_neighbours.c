#include "fleet/analysis/nearest_neighbours.h"

#include <math.h>
#include <stdlib.h>

/* Less than this is no difference: 5 points of a share, or a factor of 1.4. */
static const double LEAST_SHARE_GAP = 0.05, LEAST_MAGNITUDE_GAP = 0.15;
/* As far as a factor of ten in each of three magnitudes. */
static const double FOREIGN_DISTANCE = 3;

static int nearest_first(const void *left, const void *right)
{
    const struct iotide_neighbour *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->member < b->member ? -1 : 1;
}

static void find_neighbours(const struct iotide_population *population, size_t most,
                            struct iotide_nearest_neighbours *likeness)
{
    for (size_t i = 0; i < population->members.count; i++) {
        const float *features = iotide_member_features(population, i);
        struct iotide_neighbour neighbour = {&population->members.items[i], 0, IOTIDE_UNKNOWN};
        for (size_t f = 0; f < IOTIDE_FEATURE_COUNT; f++)
            neighbour.distance += fabs((double)features[f] - likeness->features[f]);
        if (neighbour.member->key != likeness->job.key)
            likeness->neighbours[likeness->count++] = neighbour;
    }
    qsort(likeness->neighbours, likeness->count, sizeof *likeness->neighbours, nearest_first);
    likeness->count = likeness->count < most ? likeness->count : most;
    likeness->is_outlier = likeness->count && likeness->neighbours->distance > FOREIGN_DISTANCE;
}

/* A difference counts if the job lies outside what most of its neighbours span. */
static void find_differences(const struct iotide_population *population,
                             struct iotide_nearest_neighbours *likeness, double *values)
{
    for (enum iotide_feature f = 0; likeness->count && f < IOTIDE_FEATURE_COUNT; f++) {
        for (size_t i = 0; i < likeness->count; i++)
            values[i] = iotide_member_features(population, (size_t)(likeness->neighbours[i].member -
                                                                    population->members.items))[f];
        struct iotide_spread spread = iotide_spread_of(values, likeness->count);
        double value = likeness->features[f];
        double least = iotide_feature_is_share(f) ? LEAST_SHARE_GAP : LEAST_MAGNITUDE_GAP;
        double strength = fabs(value - spread.median) / least;
        if (strength >= 1 && (value < spread.p10 || value > spread.p90))
            iotide_traits_offer(&likeness->differences,
                                (struct iotide_trait){f, value, spread.median, strength});
    }
}

static void compare_speed(struct iotide_nearest_neighbours *likeness, double *values)
{
    const struct iotide_member *job = &likeness->job;
    for (size_t i = 0; i < likeness->count; i++) {
        values[i] = likeness->neighbours[i].member->throughput;
        likeness->faster += values[i] > job->throughput && job->throughput >= 0;
    }
    likeness->throughput = iotide_spread_of(values, likeness->count);
    for (size_t i = 0; i < likeness->count; i++)
        values[i] = iotide_known_ratio(likeness->neighbours[i].member->meta_s,
                                       likeness->neighbours[i].member->io_s);
    likeness->meta_share =
        (struct iotide_contrast){iotide_known_ratio(job->meta_s, job->io_s),
                                 iotide_spread_of(values, likeness->count).median};
}

int iotide_nearest_neighbours_of(const struct iotide_population *population,
                                 const struct iotide_member *job,
                                 const struct iotide_profile *profile, size_t most,
                                 struct iotide_nearest_neighbours *likeness)
{
    size_t room = population->members.count + 1;
    *likeness =
        (struct iotide_nearest_neighbours){.job = *job,
                                           .neighbours = calloc(room, sizeof *likeness->neighbours),
                                           .others_rate = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN}};
    double *values = likeness->neighbours ? calloc(room, sizeof *values) : NULL;
    if (!values)
        return -1;
    iotide_member_measure(&likeness->job, profile);
    iotide_features_of(profile, likeness->features);
    find_neighbours(population, most, likeness);
    find_differences(population, likeness, values);
    compare_speed(likeness, values);
    free(values);
    return 0;
}

int iotide_nearest_neighbours_weigh_others(struct iotide_nearest_neighbours *likeness)
{
    double *values = calloc(likeness->count + 1, sizeof *values);
    if (!values)
        return -1;
    for (size_t i = 0; i < likeness->count; i++)
        values[i] = likeness->neighbours[i].others_rate;
    likeness->others_rate.usual = iotide_spread_of(values, likeness->count).median;
    free(values);
    return 0;
}
