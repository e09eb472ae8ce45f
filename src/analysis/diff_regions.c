/* diff_regions.c: the part of `diff` that pairs two jobs' regions by path, and ranks them by how
 * much their time and I/O changed. */
#include <math.h>
#include <stdlib.h>

#include "analysis/diff.h"
#include "base/order.h"
#include "model/region_tree.h"

/* Adds one job's regions. `paths` is a scratch job whose region tree gives a path the same index on
 * both sides. */
static int add_side(struct iotide_diff *diff, struct iotide_job *paths, int side)
{
    const struct iotide_job *job = side ? diff->after : diff->before;
    struct iotide_region_tree tree;
    if (iotide_region_tree_of(job, &tree) < 0)
        return -1;
    uint32_t *indexes = calloc(tree.count + 1, sizeof *indexes);
    bool failed = !indexes;
    for (size_t i = 1; !failed && i < tree.count; i++) {
        const struct iotide_region_node *node = &tree.nodes[i];
        indexes[i] = iotide_job_region(paths, indexes[node->parent], node->name, node->kind);
        bool is_new = indexes[i] > diff->regions.count;
        if ((failed = indexes[i] == IOTIDE_NONE || (is_new && !iotide_push(&diff->regions))))
            break;
        struct iotide_region_change *change = &diff->regions.items[indexes[i] - 1];
        change->presence = !is_new ? IOTIDE_IN_BOTH : side ? IOTIDE_ONLY_AFTER : IOTIDE_ONLY_BEFORE;
        change->job = job;
        change->region = node->region;
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            change->totals[side][measure] = node->metrics[measure][IOTIDE_EXCLUSIVE].total;
    }
    free(indexes);
    iotide_region_tree_free(&tree);
    return failed ? -1 : 0;
}

/* A region's effect is its largest change in any metric, as a share of the larger job's total. */
static void update_effects(struct iotide_diff *diff, enum iotide_measure measure)
{
    double sums[2] = {0};
    for (size_t i = 0; i < diff->regions.count; i++)
        for (int side = 0; side < 2; side++)
            sums[side] += fmax(diff->regions.items[i].totals[side][measure], 0);
    for (size_t i = 0; i < diff->regions.count; i++) {
        struct iotide_region_change *change = &diff->regions.items[i];
        double difference = fabs(change->totals[1][measure] - change->totals[0][measure]);
        change->effect = fmax(change->effect, difference / fmax(sums[0], sums[1]));
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct iotide_region_change *a = left, *b = right;
    if (a->effect != b->effect)
        return a->effect > b->effect ? -1 : 1;
    return iotide_order(a->region, b->region);
}

int iotide_diff_regions(struct iotide_diff *diff)
{
    if (!diff->before->regions.paths.count || !diff->after->regions.paths.count)
        return 0;
    struct iotide_job *paths = iotide_job_new();
    bool failed = !paths || add_side(diff, paths, 0) < 0 || add_side(diff, paths, 1) < 0;
    iotide_job_free(paths);
    if (failed || !diff->regions.count)
        return failed ? -1 : 0;
    update_effects(diff, IOTIDE_MEASURE_TIME);
    update_effects(diff, IOTIDE_MEASURE_BYTES_READ);
    update_effects(diff, IOTIDE_MEASURE_BYTES_WRITTEN);
    update_effects(diff, IOTIDE_MEASURE_OPERATIONS);
    qsort(diff->regions.items, diff->regions.count, sizeof *diff->regions.items, largest_first);
    while (diff->regions.count && diff->regions.items[diff->regions.count - 1].effect == 0)
        diff->regions.count--;
    return 0;
}
