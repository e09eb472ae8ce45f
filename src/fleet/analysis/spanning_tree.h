/* spanning_tree.h: the exact minimum spanning tree under HDBSCAN's mutual reachability: the largest
 * of two points' Manhattan distance and their core distances. Memory is linear in the points. */
#ifndef IOTIDE_FLEET_ANALYSIS_SPANNING_TREE_H
#define IOTIDE_FLEET_ANALYSIS_SPANNING_TREE_H

#include <stddef.h>
#include <stdint.h>

struct iotide_edge {
    uint32_t from, to;
    float length;
};

/* A point's core distance is the distance to its `samples`-th nearest point, counting itself, so
 * `count` must be at least `samples`. Fills in count - 1 edges. Returns -1 if memory ran out. */
int iotide_spanning_tree(const float *points, size_t count, size_t dimensions, size_t samples,
                         struct iotide_edge *edges);

#endif
