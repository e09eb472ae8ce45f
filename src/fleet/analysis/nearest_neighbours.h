/* nearest_neighbours.h: compares one job with the jobs nearest to it in feature space (`fleet
 * cluster --like`). */
#ifndef IOTIDE_FLEET_ANALYSIS_NEAREST_NEIGHBOURS_H
#define IOTIDE_FLEET_ANALYSIS_NEAREST_NEIGHBOURS_H

#include "fleet/analysis/population.h"

struct iotide_neighbour {
    const struct iotide_fleet_job *member;
    double distance;
    double others_rate; /* see struct iotide_nearest_neighbours */
};

/* A metric of the job, and its median over the neighbours. Either may be IOTIDE_UNKNOWN. */
struct iotide_contrast {
    double value, usual;
};

struct iotide_nearest_neighbours {
    struct iotide_fleet_job job;
    float features[IOTIDE_FEATURE_COUNT];
    struct iotide_neighbour *neighbours; /* nearest first; never the job itself */
    size_t count;
    bool is_outlier; /* even the nearest job is too far to be comparable */
    struct iotide_quantiles throughput;
    size_t faster; /* neighbours with a higher throughput */
    struct iotide_traits differences;
    struct iotide_contrast meta_share; /* metadata's share of the time in calls */
    /* The throughput of other jobs on this job's main file system while it ran.
     * iotide_fleet_query_contention() reads it from the database. */
    struct iotide_contrast others_rate;
};

/* Returns -1 if memory ran out. The caller frees `neighbours` either way. */
int iotide_nearest_neighbours_of(const struct iotide_population *population,
                                 const struct iotide_fleet_job *job,
                                 const struct iotide_profile *profile, size_t most,
                                 struct iotide_nearest_neighbours *nearest);
/* Sets `others_rate.usual` from the neighbours' rates. Returns -1 if memory ran out. */
int iotide_nearest_neighbours_compare_contention(struct iotide_nearest_neighbours *nearest);

#endif
