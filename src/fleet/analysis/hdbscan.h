/* hdbscan.h: HDBSCAN with Manhattan distance, choosing clusters by excess of mass. The options mean
 * what scikit-learn's do, and as there the whole set is never one cluster. */
#ifndef IOTIDE_FLEET_ANALYSIS_HDBSCAN_H
#define IOTIDE_FLEET_ANALYSIS_HDBSCAN_H

#include <stdint.h>

#include "base/array.h"
#include "base/map.h"

struct iotide_hdbscan_options {
    size_t min_size;    /* at least 2 */
    size_t min_samples; /* at least 1 */
    double epsilon;     /* groups that part at no more than this distance stay together */
};

/* A node of the condensed tree. It exists from the distance at which it splits from its sibling
 * (`born_at`) down to the distance at which it splits again or dissolves (`ends_at`). */
struct iotide_hdbscan_branch {
    uint32_t parent; /* IOTIDE_NONE for the root, which is the first; parents precede children */
    uint32_t size;
    double born_at, ends_at;
    double stability;
    uint32_t cluster; /* the cluster that contains it, or IOTIDE_NONE */
};

struct iotide_hdbscan {
    uint32_t *labels; /* by point: a cluster, largest first, or IOTIDE_NONE for noise */
    size_t cluster_count;
    IOTIDE_ARRAY(struct iotide_hdbscan_branch) branches;
};

/* `points` is `count` rows of finite numbers. Free the result even if memory ran out (-1). */
int iotide_hdbscan(const float *points, size_t count, size_t dimensions,
                   const struct iotide_hdbscan_options *options, struct iotide_hdbscan *result);
void iotide_hdbscan_free(struct iotide_hdbscan *result);

#endif
