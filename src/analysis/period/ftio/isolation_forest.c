/* isolation_forest.c: an isolation forest (Liu, Ting and Zhou, 2008) over the points (bin, share)
 * of a periodogram. */
#include <math.h>

#include "analysis/period/ftio/methods.h"

enum { TREES = 100, SAMPLE = 256, MOST_NODES = 2 * SAMPLE };

/* The score of a point that is no easier to isolate than the rest. */
static const double ORDINARY = 0.5;

struct isolation_node {
    int axis; /* -1 for a leaf */
    double split, depth;
    size_t below, above;
};

struct isolation_tree {
    struct iotide_periodogram shares;
    uint64_t random;
    size_t node_count;
    struct isolation_node nodes[MOST_NODES];
};

/* SplitMix64, so that a seed gives the same forest everywhere. From 0 up to but not 1. */
static double draw(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static double coordinate(const struct isolation_tree *tree, size_t point, int axis)
{
    return axis ? tree->shares.of[point] : (double)point;
}

/* The mean depth of a leaf in a random tree of so many points. */
static double expected_depth(size_t points)
{
    double count = (double)points;
    return points <= 2 ? points == 2
                       : 2 * (log(count - 1) + 0.5772156649) - 2 * (count - 1) / count;
}

static size_t grow(struct isolation_tree *tree, size_t *points, size_t count, int depth,
                   int most_depth)
{
    size_t index = tree->node_count++, below = 0;
    struct isolation_node node = {.axis = draw(&tree->random) < 0.5,
                                  .depth = depth + expected_depth(count)};
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, coordinate(tree, points[i], node.axis));
        most = fmax(most, coordinate(tree, points[i], node.axis));
    }
    node.split = least + draw(&tree->random) * (most - least);
    for (size_t i = 0; i < count; i++) {
        size_t point = points[i];
        if (coordinate(tree, point, node.axis) <= node.split) {
            points[i] = points[below];
            points[below++] = point;
        }
    }
    if (depth == most_depth || below == 0 || below == count) {
        node.axis = -1;
    } else {
        node.below = grow(tree, points, below, depth + 1, most_depth);
        node.above = grow(tree, points + below, count - below, depth + 1, most_depth);
    }
    tree->nodes[index] = node;
    return index;
}

static double depth_of(const struct isolation_tree *tree, size_t point)
{
    const struct isolation_node *node = tree->nodes;
    while (node->axis >= 0)
        node = &tree->nodes[coordinate(tree, point, node->axis) <= node->split ? node->below
                                                                               : node->above];
    return node->depth;
}

void iotide_forest_scores(struct iotide_periodogram shares, double threshold, uint64_t seed,
                          double *scores)
{
    struct isolation_tree tree = {.shares = shares, .random = seed};
    size_t count = shares.last < SAMPLE ? shares.last : SAMPLE, points[SAMPLE];
    for (int round = 0; round < TREES; round++) {
        /* A stratified sample, one point from each of equal parts, so that none repeats. */
        for (size_t i = 0; i < count; i++) {
            size_t from = i * shares.last / count, past = (i + 1) * shares.last / count;
            points[i] = 1 + from + (size_t)(draw(&tree.random) * (double)(past - from));
        }
        tree.node_count = 0;
        grow(&tree, points, count, 0, (int)ceil(log2((double)count)));
        for (size_t k = 1; k <= shares.last; k++)
            if (shares.of[k] > threshold)
                scores[k] += depth_of(&tree, k) / TREES;
    }
    for (size_t k = 1; k <= shares.last; k++) {
        double score = shares.of[k] > threshold ? exp2(-scores[k] / expected_depth(count)) : 0;
        scores[k] = score > ORDINARY ? score : 0;
    }
}
