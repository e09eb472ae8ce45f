/* likeness.h: one job beside the jobs that are most like it. */
#ifndef IOTIDE_ANALYSIS_FLEET_LIKENESS_H
#define IOTIDE_ANALYSIS_FLEET_LIKENESS_H

#include "analysis/fleet/population.h"

struct iotide_neighbour {
    const struct iotide_member *member;
    double distance;
    double others_rate; /* as below */
};

/* A figure of the job's, and the median of its neighbours'. Either may be IOTIDE_UNKNOWN. */
struct iotide_contrast {
    double value, usual;
};

struct iotide_likeness {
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
     * knows these, and iotide_likeness_weigh_others() compares them. */
    struct iotide_contrast others_rate;
};

/* Free `neighbours`, even if memory ran out (-1). */
int iotide_likeness_of(const struct iotide_population *population, const struct iotide_member *job,
                       const struct iotide_profile *profile, size_t most,
                       struct iotide_likeness *likeness);
int iotide_likeness_weigh_others(struct iotide_likeness *likeness);

#endif
