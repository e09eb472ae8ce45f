/* clusters.h: groups a population's jobs by their I/O, and describes each group. */
#ifndef IOTIDE_FLEET_ANALYSIS_CLUSTERS_H
#define IOTIDE_FLEET_ANALYSIS_CLUSTERS_H

#include "fleet/analysis/hdbscan.h"
#include "fleet/analysis/population.h"

enum { IOTIDE_MOST_NAMES = 5, IOTIDE_MOST_SAMPLES = 1000 };

/* The users or the programs of a cluster. */
struct iotide_names_tally {
    size_t distinct, count;
    struct iotide_tallied_name {
        const char *name;
        size_t jobs;
    } items[IOTIDE_MOST_NAMES]; /* commonest first */
};

struct iotide_cluster {
    size_t size;
    const uint32_t *members; /* indexes, in order of start */
    uint32_t typical;        /* the member nearest the medians */
    int64_t bytes;
    struct iotide_names_tally users, programs;
    struct iotide_quantiles throughput;
    double medians[IOTIDE_FEATURE_COUNT], means[IOTIDE_FEATURE_COUNT];
    struct iotide_traits traits; /* its medians against the mean of all other jobs */
};

struct iotide_clusters {
    const struct iotide_population *population;
    struct iotide_hdbscan_options options; /* as they were used */
    struct iotide_hdbscan found;
    struct iotide_cluster *items; /* largest first */
    size_t count, noise;
    uint32_t *order;
};

/* Options that are 0 get defaults that suit the population's size. The result points into the
 * population, and must be freed even if memory ran out (-1). */
int iotide_clusters_of(const struct iotide_population *population,
                       const struct iotide_hdbscan_options *options,
                       struct iotide_clusters *clusters);
void iotide_clusters_free(struct iotide_clusters *clusters);

#endif
