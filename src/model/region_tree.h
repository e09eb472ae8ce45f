/* region_tree.h: the tree of code regions, with the same metrics whatever the source.
 *
 * A metric that the source neither gives nor implies is NAN. A rank's threads and processes are
 * added together.
 */
#ifndef IOTIDE_MODEL_REGION_TREE_H
#define IOTIDE_MODEL_REGION_TREE_H

#include "model/region_samples.h"

struct iotide_region_node {
    const char *name;
    enum iotide_region_type kind;
    uint32_t region; /* in the job */
    uint32_t parent; /* in the tree; IOTIDE_NONE for the root */
    uint32_t depth;  /* 0 for the root */
    int64_t ranks;   /* that entered it; IOTIDE_UNKNOWN if the rows came reduced */
    struct iotide_rank_spread metrics[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    /* The share of a loop's time spent waiting for input, 0 to 1. NAN if waits were not timed. */
    double waiting_share;
    struct iotide_rank_spread pass_s; /* of a loop: over all of its passes, in all ranks */
};

/* Nodes are depth first, with siblings in order of first visit. The first node is the root,
 * whose exclusive metrics cover what happened outside all regions. A job with no regions has no
 * nodes. A branch with no known metric is omitted, unless no region has any. */
struct iotide_region_tree {
    struct iotide_region_node *nodes;
    size_t count;
};

/* Returns -1 if memory ran out. The job must outlast the tree. */
int iotide_region_tree_of(const struct iotide_job *job, struct iotide_region_tree *tree);
/* The same for one rank, or for all if it is IOTIDE_UNKNOWN. */
int iotide_region_tree_of_rank(const struct iotide_job *job, int64_t rank,
                               struct iotide_region_tree *tree);
/* The largest value of a measure in any rank, inside and outside regions. Rows already reduced
 * over ranks give only a lower bound: the mean of the ranks, or the maximum in one region. */
double iotide_region_tree_most(const struct iotide_region_tree *tree, enum iotide_measure measure,
                               int64_t ranks);
/* The loop that waited longest for input, or NULL if none was seen to wait. */
const struct iotide_region_node *iotide_most_starved_loop(const struct iotide_region_tree *tree);
void iotide_region_tree_free(struct iotide_region_tree *tree);

#endif
