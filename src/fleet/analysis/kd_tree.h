/* kd_tree.h: a k-d tree for Manhattan distance, searched by a whole leaf of points at a time.
 *
 * A leaf keeps each coordinate of its points side by side, so that distances are vector arithmetic.
 * Where nothing can be pruned, a search is therefore no slower than a good exhaustive one.
 */
#ifndef IOTIDE_FLEET_ANALYSIS_KD_TREE_H
#define IOTIDE_FLEET_ANALYSIS_KD_TREE_H

#include <stddef.h>
#include <stdint.h>

enum { IOTIDE_LEAF_POINTS = 32 };

/* A point's place is its index in tree order: leaf * IOTIDE_LEAF_POINTS + lane. */
struct iotide_kd_node {
    uint32_t first, count; /* places */
    uint32_t right;        /* 0 in a leaf; the left child is the next node */
};

struct iotide_kd_tree {
    size_t count, dimensions, leaf_count, node_count;
    uint32_t *point_at; /* by place */
    struct iotide_kd_node *nodes;
    float *boxes;  /* by node: the least of each coordinate, then the greatest */
    float *leaves; /* by leaf, coordinate and lane; unused lanes are infinitely far */
};

/* Builds the tree over the rows of `points` that `chosen` lists, of which there must be at least
 * one. Free the tree even if memory ran out (-1). */
int iotide_kd_tree_build(struct iotide_kd_tree *tree, const float *points, size_t dimensions,
                         const uint32_t *chosen, size_t count);
void iotide_kd_tree_free(struct iotide_kd_tree *tree);

struct iotide_kd_search {
    /* For each lane, only points nearer than this matter. `visit` may lower them. */
    float limits[IOTIDE_LEAF_POINTS];
    /* Prunes the search: returns the bits of `lanes` that should enter this node. May be NULL. */
    uint32_t (*wanted)(struct iotide_kd_search *search, uint32_t node, uint32_t lanes);
    /* Called with a lane's distances to a leaf's points, if any is within the lane's limit. */
    void (*visit)(struct iotide_kd_search *search, unsigned lane, const struct iotide_kd_node *leaf,
                  const float *distances);
};

/* Runs one query for each point of `leaf` whose bit is set in `lanes`. */
void iotide_kd_tree_search(const struct iotide_kd_tree *tree, size_t leaf, uint32_t lanes,
                           struct iotide_kd_search *search);

#endif
