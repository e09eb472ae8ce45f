/* spanning_tree.c: Boruvka's algorithm over a k-d tree. In each round, every component but the
 * largest adds its shortest outgoing edge. Duplicate points are searched only once. */
#include "fleet/analysis/spanning_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "fleet/analysis/kd_tree.h"
#include "fleet/analysis/union_find.h"

enum { LANES = IOTIDE_LEAF_POINTS, KEPT_NEIGHBOURS = 10 };

struct mst_neighbour {
    float distance;
    uint32_t place;
};

/* The state of one point, indexed by its place in the k-d tree. */
struct mst_point {
    float core;
    float floor; /* lower bound on this point's edges to other components */
    uint32_t component;
    struct mst_neighbour near[KEPT_NEIGHBOURS]; /* by mutual reachability, once cores are known */
};

struct mst_subtree {
    float least_core;
    uint32_t component; /* IOTIDE_NONE if its points are in several */
};

struct mst_forest {
    struct iotide_kd_search search; /* must be first: callbacks cast it back */
    struct iotide_kd_tree tree;
    size_t first; /* the place of the searching leaf's lane 0 */
    size_t samples, heap_size;
    struct mst_neighbour *heaps; /* by lane, farthest first */
    uint32_t *copies; /* by point: its multiplicity, if it is the first of its duplicates */
    struct mst_point *members;
    struct mst_subtree *branches;
    uint32_t *parents, *sizes;
    struct iotide_edge *shortest; /* by component, between places */
};

static float larger(float a, float b)
{
    return a > b ? a : b;
}

static void replace_farthest(struct mst_neighbour *heap, size_t size, struct mst_neighbour added)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && heap[child + 1].distance > heap[child].distance;
        if (heap[child].distance <= added.distance)
            break;
        heap[at] = heap[child];
    }
    heap[at] = added;
}

static void take_neighbours(struct iotide_kd_search *search, unsigned lane,
                            const struct iotide_kd_node *leaf, const float *distances)
{
    struct mst_forest *forest = (struct mst_forest *)search;
    struct mst_neighbour *heap = forest->heaps + lane * forest->heap_size;
    for (uint32_t i = 0; i < leaf->count; i++)
        if (distances[i] < heap->distance)
            replace_farthest(heap, forest->heap_size,
                             (struct mst_neighbour){distances[i], leaf->first + i});
    search->limits[lane] = heap->distance;
}

static void settle_core(struct mst_forest *forest, size_t place, struct mst_neighbour *heap)
{
    struct mst_point *member = &forest->members[place];
    for (size_t size = forest->heap_size; size > 1; size--) {
        struct mst_neighbour farthest = heap[0];
        replace_farthest(heap, size - 1, heap[size - 1]);
        heap[size - 1] = farthest;
    }
    for (size_t i = 0, seen = 0; seen < forest->samples; i++) {
        seen += forest->copies[forest->tree.point_at[heap[i].place]];
        member->floor = member->core = heap[i].distance;
    }
    memcpy(member->near, heap, sizeof member->near);
}

static void find_cores(struct mst_forest *forest)
{
    size_t count = forest->tree.count;
    forest->search.visit = take_neighbours;
    for (size_t leaf = 0; leaf < forest->tree.leaf_count; leaf++) {
        for (size_t i = 0; i < LANES * forest->heap_size; i++)
            forest->heaps[i] = (struct mst_neighbour){INFINITY, 0};
        for (size_t lane = 0; lane < LANES; lane++)
            forest->search.limits[lane] = INFINITY;
        iotide_kd_tree_search(&forest->tree, leaf, UINT32_MAX, &forest->search);
        for (size_t lane = 0; lane < LANES && leaf * LANES + lane < count; lane++)
            settle_core(forest, leaf * LANES + lane, forest->heaps + lane * forest->heap_size);
    }
    for (struct mst_point *member = forest->members; member < forest->members + count; member++)
        for (struct mst_neighbour *near = member->near; near < member->near + KEPT_NEIGHBOURS;
             near++)
            near->distance =
                larger(near->distance, larger(member->core, forest->members[near->place].core));
}

/* Children come after their parents in the array, so a reverse loop visits them first. */
static void label_branches(struct mst_forest *forest)
{
    for (size_t index = forest->tree.node_count; index-- > 0;) {
        const struct iotide_kd_node *node = &forest->tree.nodes[index];
        struct mst_subtree *branch = &forest->branches[index];
        *branch = (struct mst_subtree){INFINITY, forest->members[node->first].component};
        for (uint32_t i = 0; i < (node->right ? 2 : node->count); i++) {
            const struct mst_point *member = &forest->members[node->first + i];
            struct mst_subtree part = node->right
                                          ? forest->branches[i ? node->right : index + 1]
                                          : (struct mst_subtree){member->core, member->component};
            branch->least_core = fminf(branch->least_core, part.least_core);
            if (part.component != branch->component)
                branch->component = IOTIDE_NONE;
        }
    }
}

/* Seeds each component's shortest edge from the cached neighbours. Returns the largest
 * component. */
static uint32_t start_round(struct mst_forest *forest)
{
    uint32_t count = (uint32_t)forest->tree.count, largest = 0;
    memset(forest->sizes, 0, count * sizeof *forest->sizes);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t component = iotide_find_set(forest->parents, place);
        forest->members[place].component = component;
        forest->shortest[place].length = INFINITY;
        if (++forest->sizes[component] > forest->sizes[largest])
            largest = component;
    }
    for (uint32_t place = 0; place < count; place++) {
        const struct mst_point *member = &forest->members[place];
        struct iotide_edge *shortest = &forest->shortest[member->component];
        for (const struct mst_neighbour *near = member->near; near < member->near + KEPT_NEIGHBOURS;
             near++)
            if (near->distance < shortest->length &&
                forest->members[near->place].component != member->component)
                *shortest = (struct iotide_edge){place, near->place, near->distance};
    }
    label_branches(forest);
    return largest;
}

static uint32_t may_shorten(struct iotide_kd_search *search, uint32_t node, uint32_t lanes)
{
    struct mst_forest *forest = (struct mst_forest *)search;
    const struct mst_subtree *branch = &forest->branches[node];
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctz(rest);
        const struct mst_point *member = &forest->members[forest->first + lane];
        float limit = search->limits[lane] = forest->shortest[member->component].length;
        if (branch->component == member->component ||
            larger(member->floor, branch->least_core) >= limit)
            lanes &= ~(UINT32_C(1) << lane);
    }
    return lanes;
}

static void take_edges(struct iotide_kd_search *search, unsigned lane,
                       const struct iotide_kd_node *leaf, const float *distances)
{
    struct mst_forest *forest = (struct mst_forest *)search;
    uint32_t place = (uint32_t)forest->first + lane;
    struct mst_point *member = &forest->members[place];
    struct iotide_edge *shortest = &forest->shortest[member->component];
    for (uint32_t i = 0; i < leaf->count; i++) {
        if (distances[i] >= shortest->length)
            continue;
        const struct mst_point *other = &forest->members[leaf->first + i];
        float length = larger(distances[i], larger(member->core, other->core));
        if (length < shortest->length && other->component != member->component) {
            *shortest = (struct iotide_edge){place, leaf->first + i, length};
            member->near[0] = (struct mst_neighbour){length, leaf->first + i};
        }
    }
    search->limits[lane] = shortest->length;
}

static void search_from_leaf(struct mst_forest *forest, size_t leaf, uint32_t largest)
{
    struct mst_point *members = &forest->members[forest->first = leaf * LANES];
    uint32_t lanes = 0;
    for (unsigned lane = 0; lane < LANES && forest->first + lane < forest->tree.count; lane++) {
        float limit = forest->shortest[members[lane].component].length;
        forest->search.limits[lane] = limit;
        if (members[lane].component != largest && members[lane].floor < limit)
            lanes |= UINT32_C(1) << lane;
    }
    iotide_kd_tree_search(&forest->tree, leaf, lanes, &forest->search);
    for (; lanes; lanes &= lanes - 1) {
        struct mst_point *member = &members[__builtin_ctz(lanes)];
        member->floor = larger(member->floor, forest->shortest[member->component].length);
    }
}

static void join_components(struct mst_forest *forest, struct iotide_edge *edges)
{
    const struct iotide_kd_tree *tree = &forest->tree;
    forest->search = (struct iotide_kd_search){.wanted = may_shorten, .visit = take_edges};
    for (uint32_t place = 0; place < tree->count; place++)
        forest->parents[place] = place;
    for (size_t made = 0; made + 1 < tree->count;) {
        uint32_t largest = start_round(forest);
        for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
            search_from_leaf(forest, leaf, largest);
        for (uint32_t component = 0; component < tree->count; component++) {
            struct iotide_edge edge = forest->shortest[component];
            if (component == largest || !forest->sizes[component])
                continue;
            uint32_t from = iotide_find_set(forest->parents, edge.from),
                     to = iotide_find_set(forest->parents, edge.to);
            if (from == to)
                continue;
            forest->parents[from] = to;
            edges[made++] = (struct iotide_edge){tree->point_at[edge.from], tree->point_at[edge.to],
                                                 edge.length};
        }
    }
}

/* Lists the first of each set of duplicate points, and adds an edge from it to each duplicate,
 * filling `edges` from the end. Returns how many were listed, or 0 if memory ran out. */
static size_t find_distinct(const float *points, size_t count, size_t dimensions, uint32_t *copies,
                            uint32_t *distinct, struct iotide_edge *edges_end)
{
    struct iotide_map firsts = {0};
    size_t listed = 0, size = dimensions * sizeof *points;
    for (uint32_t point = 0; point < count; point++) {
        const float *row = points + point * dimensions;
        uint64_t key = iotide_hash_bytes(row, size);
        uint32_t first = iotide_map_get(&firsts, key);
        if (first != IOTIDE_NONE && memcmp(points + first * dimensions, row, size) == 0) {
            copies[first]++;
            *--edges_end = (struct iotide_edge){first, point, 0};
        } else if (iotide_map_put(&firsts, key, point) == 0) {
            copies[distinct[listed++] = point] = 1;
        } else {
            listed = 0;
            break;
        }
    }
    iotide_map_free(&firsts);
    return listed;
}

/* The mutual reachability of a point and its duplicate is the point's core distance. */
static void measure_copies(const struct mst_forest *forest, struct iotide_edge *edges, size_t count)
{
    uint32_t *place_of = forest->sizes;
    for (uint32_t place = 0; place < forest->tree.count; place++)
        place_of[forest->tree.point_at[place]] = place;
    for (size_t i = forest->tree.count - 1; i + 1 < count; i++)
        edges[i].length = forest->members[place_of[edges[i].from]].core;
}

int iotide_spanning_tree(const float *points, size_t count, size_t dimensions, size_t samples,
                         struct iotide_edge *edges)
{
    size_t heap_size = samples > KEPT_NEIGHBOURS ? samples : KEPT_NEIGHBOURS;
    struct mst_forest forest = {.samples = samples,
                                .heap_size = heap_size,
                                .heaps = calloc(LANES * heap_size, sizeof *forest.heaps),
                                .copies = calloc(count, sizeof *forest.copies),
                                .members = calloc(count, sizeof *forest.members),
                                .branches =
                                    calloc(2 * (count / LANES + 1), sizeof *forest.branches),
                                .parents = calloc(count, sizeof *forest.parents),
                                .sizes = calloc(count, sizeof *forest.sizes),
                                .shortest = calloc(count, sizeof *forest.shortest)};
    uint32_t *distinct = calloc(count, sizeof *distinct);
    size_t listed = 0;
    if (forest.heaps && forest.copies && forest.members && forest.branches && forest.parents &&
        forest.sizes && forest.shortest && distinct)
        listed =
            find_distinct(points, count, dimensions, forest.copies, distinct, edges + count - 1);
    int result =
        listed ? iotide_kd_tree_build(&forest.tree, points, dimensions, distinct, listed) : -1;
    if (result == 0) {
        find_cores(&forest);
        join_components(&forest, edges);
        measure_copies(&forest, edges, count);
    }
    iotide_kd_tree_free(&forest.tree);
    free(distinct);
    free(forest.heaps);
    free(forest.copies);
    free(forest.members);
    free(forest.branches);
    free(forest.parents);
    free(forest.sizes);
    free(forest.shortest);
    return result;
}
