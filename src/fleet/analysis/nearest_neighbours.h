/* nearest_neighbours.h: one job beside the jobs that are most like it. */
#ifndef IOTIDE_FLEET_ANALYSIS_NEAREST_NEIGHBOURS_H
#define IOTIDE_FLEET_ANALYSIS_NEAREST_NEIGHBOURS_H

#include "fleet/analysis/population.h"

struct iotide_neighbour {
    const struct iotide_member *member;
    double distance;
    double others_rate; /* as below */
};

/* A figure of the job's, and the median of its neighbours'. Either may be IOTIDE_UNKNOWN. */
struct iotide_contrast {
    double value, usual;
};

struct iotide_nearest_neighbours {
    struct iotide_member job;
    float features[IOTIDE_FEATURE_COUNT];
    struct iotide_neighbour *neighbours; /* nearest first; never the job itself */
    size_t count;
    bool is_outlier; /* even the nearest is too far to be of its kind */
    struct iotide_spread throughput;
    size_t faster; /* neighbours */
    struct iotide_traits differences;
    struct iotide_contrast meta_share; /* of the time in calls */
    /* Bytes a second that other jobs moved on its main file system while it ran. The database
     * knows these, and iotide_nearest_neighbours_weigh_others() compares them. */
    struct iotide_contrast others_rate;
};

/* Free `neighbours`, even if memory ran out (-1). */
int iotide_nearest_neighbours_of(const struct iotide_population *population,
                                 const struct iotide_member *job,
                                 const struct iotide_profile *profile, size_t most,
                                 struct iotide_nearest_neighbours *likeness);
int iotide_nearest_neighbours_weigh_others(struct iotide_nearest_neighbours *likeness);

#endif
