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

/* A point's place is its position in the tree: leaf * IOTIDE_LEAF_POINTS + lane. */
struct iotide_point_node {
    uint32_t first, count; /* places */
    uint32_t right;        /* 0 in a leaf; the left child is the next node */
};

struct iotide_point_tree {
    size_t count, dimensions, leaf_count, node_count;
    uint32_t *point_at; /* by place */
    struct iotide_point_node *nodes;
    float *boxes;  /* by node: the least of each coordinate, then the greatest */
    float *leaves; /* by leaf, coordinate and lane; unused lanes are infinitely far */
};

/* Over the rows of `points` that `chosen` lists: at least one. Free the tree, even if memory ran
 * out (-1). */
int iotide_point_tree_build(struct iotide_point_tree *tree, const float *points, size_t dimensions,
                            const uint32_t *chosen, size_t count);
void iotide_point_tree_free(struct iotide_point_tree *tree);

struct iotide_point_search {
    /* For each lane, only points nearer than this matter. `visit` may lower them. */
    float limits[IOTIDE_LEAF_POINTS];
    /* Which of the lanes, a bit each, have any use for this node. May be NULL. */
    uint32_t (*wanted)(struct iotide_point_search *search, uint32_t node, uint32_t lanes);
    /* Given a lane's distances to the points of a leaf, of which one is within its limit. */
    void (*visit)(struct iotide_point_search *search, unsigned lane,
                  const struct iotide_point_node *leaf, const float *distances);
};

/* Searches around those points of a leaf that `lanes` names. */
void iotide_point_tree_search(const struct iotide_point_tree *tree, size_t leaf, uint32_t lanes,
                              struct iotide_point_search *search);

#endif
