/* hdbscan.c: HDBSCAN's steps after the minimum spanning tree: the single-linkage tree, the
 * condensed tree, and selection by excess of mass. */
#include "fleet/analysis/hdbscan.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "fleet/analysis/spanning_tree.h"
#include "fleet/analysis/union_find.h"

/* A node of the single-linkage tree: first the points, then one for each edge, shortest first. */
struct linkage_node {
    uint32_t sides[2], size;
    uint32_t branch;
    bool has_left; /* smaller than min_size, so it fell out of its branch */
};

struct branch_selection {
    double below; /* the best stability that its descendants offer */
    bool has_children, is_chosen;
    uint32_t top; /* the selected branch that contains this one, or IOTIDE_NONE */
};

static int shortest_first(const void *left, const void *right)
{
    const struct iotide_edge *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return a->to < b->to ? -1 : 1;
}

static int link_nodes(const struct iotide_edge *edges, uint32_t count, struct linkage_node *nodes)
{
    uint32_t *parents = calloc(2 * (size_t)count, sizeof *parents);
    if (!parents)
        return -1;
    for (uint32_t i = 0; i < 2 * count - 1; i++) {
        parents[i] = i;
        nodes[i].size = 1;
        if (i < count)
            continue;
        uint32_t a = iotide_find_set(parents, edges[i - count].from),
                 b = iotide_find_set(parents, edges[i - count].to);
        nodes[i] = (struct linkage_node){.sides = {a, b}, .size = nodes[a].size + nodes[b].size};
        parents[a] = parents[b] = i;
    }
    free(parents);
    return 0;
}

static int add_branch(struct iotide_hdbscan *result, uint32_t parent, struct linkage_node *node,
                      double distance)
{
    node->branch = (uint32_t)result->branches.count;
    return iotide_append(&result->branches, {parent, node->size, distance, distance, 0, 0});
}

/* Builds the condensed tree by removing edges, longest first. A split makes two new branches
 * only if both sides have at least `min_size` points. */
static int condense(const struct iotide_edge *edges, uint32_t count, size_t min_size,
                    struct linkage_node *nodes, struct iotide_hdbscan *result)
{
    if (add_branch(result, IOTIDE_NONE, &nodes[2 * count - 2], edges[count - 2].length) < 0)
        return -1;
    for (uint32_t i = 2 * count - 1; i-- > count;) {
        const struct linkage_node *node = &nodes[i];
        double distance = edges[i - count].length;
        bool splits = nodes[node->sides[0]].size >= min_size &&
                      nodes[node->sides[1]].size >= min_size && distance > 0;
        for (size_t k = 0; k < 2; k++) {
            struct linkage_node *side = &nodes[node->sides[k]];
            struct iotide_hdbscan_branch *branch = &result->branches.items[node->branch];
            side->branch = node->branch;
            side->has_left = side->size < min_size;
            if (node->has_left || !(splits || side->has_left))
                continue;
            branch->ends_at = distance;
            branch->stability +=
                distance > 0 ? side->size * (1 / distance - 1 / branch->born_at) : INFINITY;
            if (splits && add_branch(result, node->branch, side, distance) < 0)
                return -1;
        }
    }
    return 0;
}

static void choose(const struct iotide_hdbscan *result, double epsilon,
                   struct branch_selection *choices)
{
    const struct iotide_hdbscan_branch *branches = result->branches.items;
    for (size_t i = result->branches.count; i-- > 1;) {
        struct branch_selection *choice = &choices[i], *parent = &choices[branches[i].parent];
        choice->is_chosen = branches[i].stability >= choice->below ||
                            (choice->has_children && branches[i].ends_at <= epsilon);
        parent->below += fmax(branches[i].stability, choice->below);
        parent->has_children = true;
    }
    choices[0].top = IOTIDE_NONE;
    for (uint32_t i = 1; i < result->branches.count; i++) {
        uint32_t above = choices[branches[i].parent].top;
        choices[i].top = above == IOTIDE_NONE && choices[i].is_chosen ? i : above;
    }
}

static int largest_first(const void *left, const void *right, void *branches)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct iotide_hdbscan_branch *all = branches;
    return all[a].size != all[b].size ? (all[a].size > all[b].size ? -1 : 1) : a < b ? -1 : 1;
}

static int number_clusters(struct iotide_hdbscan *result, double epsilon)
{
    struct iotide_hdbscan_branch *branches = result->branches.items;
    size_t count = result->branches.count;
    struct branch_selection *choices = calloc(count, sizeof *choices);
    uint32_t *tops = choices ? calloc(count, sizeof *tops) : NULL;
    if (!tops) {
        free(choices);
        return -1;
    }
    choose(result, epsilon, choices);
    for (uint32_t i = 0; i < count; i++)
        if (choices[i].top == i)
            tops[result->cluster_count++] = i;
    qsort_r(tops, result->cluster_count, sizeof *tops, largest_first, branches);
    for (uint32_t cluster = 0; cluster < result->cluster_count; cluster++)
        branches[tops[cluster]].cluster = cluster;
    for (size_t i = 0; i < count; i++)
        branches[i].cluster =
            choices[i].top == IOTIDE_NONE ? IOTIDE_NONE : branches[choices[i].top].cluster;
    free(choices);
    free(tops);
    return 0;
}

int iotide_hdbscan(const float *points, size_t count, size_t dimensions,
                   const struct iotide_hdbscan_options *options, struct iotide_hdbscan *result)
{
    *result = (struct iotide_hdbscan){.labels = calloc(count + 1, sizeof *result->labels)};
    if (!result->labels || count > UINT32_MAX / 2)
        return -1;
    for (size_t i = 0; i < count; i++)
        result->labels[i] = IOTIDE_NONE;
    if (count < 2 || count < options->min_samples)
        return 0;
    struct iotide_edge *edges = calloc(count, sizeof *edges);
    struct linkage_node *nodes = calloc(2 * count, sizeof *nodes);
    bool done = edges && nodes &&
                iotide_spanning_tree(points, count, dimensions, options->min_samples, edges) == 0;
    if (done)
        qsort(edges, count - 1, sizeof *edges, shortest_first);
    done = done && link_nodes(edges, (uint32_t)count, nodes) == 0 &&
           condense(edges, (uint32_t)count, options->min_size, nodes, result) == 0 &&
           number_clusters(result, options->epsilon) == 0;
    for (size_t i = 0; done && i < count; i++)
        result->labels[i] = result->branches.items[nodes[i].branch].cluster;
    free(edges);
    free(nodes);
    return done ? 0 : -1;
}

void iotide_hdbscan_free(struct iotide_hdbscan *result)
{
    free(result->labels);
    free(result->branches.items);
}
