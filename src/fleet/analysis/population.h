/* population.h: a set of jobs with a feature vector each, and statistics over groups of them. */
#ifndef IOTIDE_FLEET_ANALYSIS_POPULATION_H
#define IOTIDE_FLEET_ANALYSIS_POPULATION_H

#include "fleet/analysis/features.h"

/* A number may be IOTIDE_UNKNOWN, and text empty. */
struct iotide_fleet_job {
    int64_t id, key;
    const char *log, *user, *program;
    double start_time; /* seconds since 1970 */
    double throughput, io_s, meta_s;
    int64_t bytes[IOTIDE_DIRECTION_COUNT], metadata_ops;
};

struct iotide_population {
    IOTIDE_ARRAY(struct iotide_fleet_job) members; /* in order of start */
    float *features;                               /* a row a member */
    size_t feature_capacity;
    struct iotide_arena text;
};

/* Copies throughput, times and bytes from the profile. */
void iotide_member_measure(struct iotide_fleet_job *member, const struct iotide_profile *profile);
/* Copies the member and its text. Returns -1 if memory ran out. */
int iotide_population_add(struct iotide_population *population,
                          const struct iotide_fleet_job *member,
                          const struct iotide_profile *profile);
void iotide_population_free(struct iotide_population *population);

static inline const float *iotide_member_features(const struct iotide_population *population,
                                                  size_t index)
{
    return population->features + index * IOTIDE_FEATURE_COUNT;
}

/* Quantiles of the known values; all IOTIDE_UNKNOWN if there are none. */
struct iotide_quantiles {
    size_t count;
    double least, p10, p25, median, p75, p90, most;
};

/* Sorts the values. Negative ones are unknown. */
struct iotide_quantiles iotide_quantiles_of(double *values, size_t count);

/* A feature in which a job or a cluster (`value`) differs from the others (`usual`). */
struct iotide_trait {
    enum iotide_feature feature;
    double value, usual;
    double strength;
};

enum { IOTIDE_MOST_TRAITS = 4 };

struct iotide_traits {
    size_t count;
    struct iotide_trait items[IOTIDE_MOST_TRAITS]; /* strongest first */
};

/* Keeps the trait if iotide_feature_trait() can describe it and it is among the strongest. */
void iotide_traits_offer(struct iotide_traits *traits, struct iotide_trait trait);

#endif
