/* region_tree.h: the tree of code regions, with the same figures whatever the source.
 *
 * A figure that the source neither gives nor implies is NAN. A rank's threads and processes add up.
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
    /* Of a loop whose waits for input were timed: their part of its time, 0 to 1. Else NAN. */
    double waiting_share;
    struct iotide_rank_spread pass_s; /* of a loop: over all of its passes, in all ranks */
};

/* Depth first, and siblings in order of first visit. The first node is the root, whose exclusive
 * figures are those outside all regions. A job with no regions has no nodes. A branch about which
 * nothing is known is left out, unless all are such. */
struct iotide_region_tree {
    struct iotide_region_node *nodes;
    size_t count;
};

/* Returns -1 if memory ran out. The job must outlast the tree. */
int iotide_region_tree_of(const struct iotide_job *job, struct iotide_region_tree *tree);
/* The same for one rank, or for all if it is IOTIDE_UNKNOWN. */
int iotide_region_tree_of_rank(const struct iotide_job *job, int64_t rank,
                               struct iotide_region_tree *tree);
/* The most that one of the job's ranks has, inside and outside regions. Rows that came reduced give
 * only a bound from below: the mean of the ranks, or the most in one region. */
double iotide_region_tree_most(const struct iotide_region_tree *tree, enum iotide_measure measure,
                               int64_t ranks);
/* The loop that waited longest for input, or NULL if none was seen to wait. */
const struct iotide_region_node *iotide_most_starved_loop(const struct iotide_region_tree *tree);
void iotide_region_tree_free(struct iotide_region_tree *tree);

#endif
