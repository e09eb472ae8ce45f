/* kd_tree.c: builds the k-d tree by median splits, and searches it with one SIMD lane for each
 * query point. */
#include "fleet/analysis/kd_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = IOTIDE_LEAF_POINTS };

/* AVX2 is selected at run time. Each lane adds in the same order, so results do not depend on
 * it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

struct kd_sort_entry {
    float key;
    uint32_t point;
};

struct kd_builder {
    struct iotide_kd_tree *tree;
    const float *points;
    struct kd_sort_entry *order;
};

static int by_key(const void *left, const void *right)
{
    const struct kd_sort_entry *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->point < b->point ? -1 : 1;
}

/* Sets the bounding box, and returns the dimension with the largest variance. */
static size_t measure(const struct kd_builder *builder, const struct kd_sort_entry *members,
                      size_t count, float *box)
{
    size_t dimensions = builder->tree->dimensions, widest = 0;
    double most = 0;
    for (size_t d = 0; d < dimensions; d++) {
        float low = INFINITY, high = -INFINITY;
        double sum = 0, squares = 0;
        for (size_t i = 0; i < count; i++) {
            float value = builder->points[members[i].point * dimensions + d];
            low = value < low ? value : low;
            high = value > high ? value : high;
            sum += value;
            squares += (double)value * value;
        }
        box[d] = low;
        box[dimensions + d] = high;
        if (squares - sum * sum / (double)count > most) {
            most = squares - sum * sum / (double)count;
            widest = d;
        }
    }
    return widest;
}

static void fill_leaf(const struct kd_builder *builder, uint32_t first, uint32_t count)
{
    struct iotide_kd_tree *tree = builder->tree;
    float *cells = tree->leaves + first * tree->dimensions;
    for (uint32_t lane = 0; lane < count; lane++)
        tree->point_at[first + lane] = builder->order[first + lane].point;
    for (size_t d = 0; d < tree->dimensions; d++)
        for (uint32_t lane = 0; lane < LANES; lane++)
            *cells++ = lane < count
                           ? builder->points[tree->point_at[first + lane] * tree->dimensions + d]
                           : INFINITY;
}

/* Splits at a multiple of the leaf size, so that only the last leaf has unused lanes. */
static uint32_t add_node(const struct kd_builder *builder, uint32_t first, uint32_t count)
{
    struct iotide_kd_tree *tree = builder->tree;
    struct kd_sort_entry *members = builder->order + first;
    uint32_t node = (uint32_t)tree->node_count++;
    size_t widest = measure(builder, members, count, tree->boxes + 2 * tree->dimensions * node);
    tree->nodes[node] = (struct iotide_kd_node){first, count, 0};
    if (count <= LANES) {
        fill_leaf(builder, first, count);
        return node;
    }
    for (uint32_t i = 0; i < count; i++)
        members[i].key = builder->points[members[i].point * tree->dimensions + widest];
    qsort(members, count, sizeof *members, by_key);
    uint32_t half = (count + LANES - 1) / LANES / 2 * LANES;
    add_node(builder, first, half);
    tree->nodes[node].right = add_node(builder, first + half, count - half);
    return node;
}

int iotide_kd_tree_build(struct iotide_kd_tree *tree, const float *points, size_t dimensions,
                         const uint32_t *chosen, size_t count)
{
    size_t leaves = (count + LANES - 1) / LANES;
    *tree = (struct iotide_kd_tree){
        .count = count,
        .dimensions = dimensions,
        .leaf_count = leaves,
        .point_at = calloc(count, sizeof *tree->point_at),
        .nodes = calloc(2 * leaves, sizeof *tree->nodes),
        .boxes = calloc(2 * leaves, 2 * dimensions * sizeof(float)),
        .leaves =
            aligned_alloc(LANES * sizeof(float), leaves * LANES * dimensions * sizeof(float))};
    struct kd_builder builder = {tree, points, calloc(count, sizeof *builder.order)};
    int result =
        tree->point_at && tree->nodes && tree->boxes && tree->leaves && builder.order ? 0 : -1;
    for (size_t i = 0; result == 0 && i < count; i++)
        builder.order[i].point = chosen[i];
    if (result == 0)
        add_node(&builder, 0, (uint32_t)count);
    free(builder.order);
    return result;
}

void iotide_kd_tree_free(struct iotide_kd_tree *tree)
{
    free(tree->point_at);
    free(tree->nodes);
    free(tree->boxes);
    free(tree->leaves);
}

/* Distances from one point, whose coordinates have a stride of LANES, to each point of a leaf.
 * Returns how many are below `limit`; `distances` is written only if some are. */
VECTORISED static int leaf_distances(const float *point, const float *leaf, size_t dimensions,
                                     float limit, float *distances)
{
    float sums[LANES] = {0};
    for (size_t at = 0; at < dimensions * LANES; at += LANES) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += fabsf(leaf[at + lane] - point[at]);
    }
    int near = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        near += sums[lane] < limit;
    if (near)
        memcpy(distances, sums, sizeof sums);
    return near;
}

VECTORISED static void box_distances(const float *leaf, const float *box, size_t dimensions,
                                     float *distances)
{
    float sums[LANES] = {0};
    for (size_t d = 0; d < dimensions; d++, leaf += LANES) {
        float low = box[d], high = box[dimensions + d];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            float inside = leaf[lane] > low ? leaf[lane] : low;
            sums[lane] += fabsf(leaf[lane] - (inside < high ? inside : high));
        }
    }
    memcpy(distances, sums, sizeof sums);
}

struct kd_traversal {
    const struct iotide_kd_tree *tree;
    const float *queries;
    struct iotide_kd_search *search;
};

static void scan_leaf(const struct kd_traversal *traversal, const struct iotide_kd_node *leaf,
                      uint32_t lanes)
{
    size_t dimensions = traversal->tree->dimensions;
    const float *cells = traversal->tree->leaves + leaf->first * dimensions;
    struct iotide_kd_search *search = traversal->search;
    float distances[LANES];
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        if (leaf_distances(traversal->queries + lane, cells, dimensions, search->limits[lane],
                           distances))
            search->visit(search, lane, leaf, distances);
    }
}

static uint32_t lanes_in_reach(const struct kd_traversal *traversal, uint32_t node, uint32_t lanes,
                               const float *gaps)
{
    struct iotide_kd_search *search = traversal->search;
    uint32_t near = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        near |= (uint32_t)(gaps[lane] < search->limits[lane]) << lane;
    near &= lanes;
    return near && search->wanted ? search->wanted(search, node, near) : near;
}

static void descend(const struct kd_traversal *traversal, uint32_t node, uint32_t lanes)
{
    const struct iotide_kd_tree *tree = traversal->tree;
    if (!tree->nodes[node].right) {
        scan_leaf(traversal, &tree->nodes[node], lanes);
        return;
    }
    uint32_t children[] = {node + 1, tree->nodes[node].right};
    float gaps[2][LANES], lead = 0;
    for (size_t side = 0; side < 2; side++)
        box_distances(traversal->queries, tree->boxes + 2 * tree->dimensions * children[side],
                      tree->dimensions, gaps[side]);
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        lead += gaps[0][__builtin_ctz(rest)] - gaps[1][__builtin_ctz(rest)];
    for (size_t turn = 0; turn < 2; turn++) {
        size_t side = turn ^ (lead > 0);
        uint32_t near = lanes_in_reach(traversal, children[side], lanes, gaps[side]);
        if (near)
            descend(traversal, children[side], near);
    }
}

void iotide_kd_tree_search(const struct iotide_kd_tree *tree, size_t leaf, uint32_t lanes,
                           struct iotide_kd_search *search)
{
    size_t used = tree->count - leaf * LANES;
    struct kd_traversal traversal = {tree, tree->leaves + leaf * LANES * tree->dimensions, search};
    lanes &= used < LANES ? (UINT32_C(1) << used) - 1 : UINT32_MAX;
    if (lanes)
        descend(&traversal, 0, lanes);
}
