/* region_tree.c: reduces each region's metrics over ranks, and sorts the tree depth first. */
#include <stdlib.h>

#include "model/region_tree.h"

static const struct iotide_rank_spread NO_SPREAD = {NAN, NAN, NAN, NAN};

/* Until they are put in order, the nodes are indexed by region. */
struct reduction {
    struct iotide_region_node *nodes;
    struct {
        uint32_t of[IOTIDE_MEASURE_COUNT];
    } * rank_counts;
    int64_t rank;
    bool has_ranks;
};

/* Sources omit zeros, so a metric that only some ranks have is taken as 0 in the others. */
static void add_value(struct iotide_rank_spread *spread, double value, uint32_t ranks_before)
{
    if (ranks_before && isnan(value) != isnan(spread->total))
        spread->min = fmin(spread->min, 0);
    spread->min = fmin(spread->min, value);
    spread->max = fmax(spread->max, value);
    iotide_add_known(&spread->total, value);
    spread->mean = spread->total / (ranks_before + 1);
}

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct reduction *reduction = context;
    if (reduction->rank >= 0 && sample->rank != reduction->rank)
        return 0;
    struct iotide_region_node *node = &reduction->nodes[sample->region];
    bool is_timed = !isnan(sample->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE]);
    /* A launcher's I/O counts in the job's total, but not in the statistics over ranks. */
    bool is_launcher = sample->rank < 0 && reduction->has_ranks && !sample->region && !is_timed;
    reduction->has_ranks |= sample->rank >= 0;
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        if (!iotide_measure_is_io(measure) && !is_timed &&
            (!iotide_was_called(sample) || !sample->region))
            continue;
        uint32_t *count = &reduction->rank_counts[sample->region].of[measure];
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            if (is_launcher)
                iotide_add_known(&node->metrics[measure][scope].total,
                                 sample->metrics[measure][scope]);
            else
                add_value(&node->metrics[measure][scope], sample->metrics[measure][scope], *count);
        *count += !is_launcher;
    }
    node->ranks = reduction->rank_counts[sample->region].of[IOTIDE_MEASURE_TIME];
    return 0;
}

static int reduce_ranks(const struct iotide_job *job, int64_t rank,
                        struct iotide_region_node *nodes)
{
    struct reduction reduction = {.nodes = nodes, .rank = rank};
    reduction.rank_counts = calloc(job->regions.paths.count, sizeof *reduction.rank_counts);
    int result = reduction.rank_counts ? iotide_regions_by_rank(job, add_sample, &reduction) : -1;
    free(reduction.rank_counts);
    return result;
}

static double *statistic_in(struct iotide_rank_spread *spread, enum iotide_statistic statistic)
{
    return statistic == IOTIDE_MIN_OF_RANKS    ? &spread->min
           : statistic == IOTIDE_MAX_OF_RANKS  ? &spread->max
           : statistic == IOTIDE_MEAN_OF_RANKS ? &spread->mean
                                               : &spread->total;
}

/* The number of ranks behind a spread, derived from its total and mean. */
static double ranks_in(const struct iotide_rank_spread *spread)
{
    return spread->mean > 0 ? spread->total / spread->mean : NAN;
}

static void join_spreads(struct iotide_rank_spread *to, struct iotide_rank_spread from)
{
    if (isnan(from.min) && isnan(from.max) && isnan(from.mean) && isnan(from.total))
        return;
    if (!isnan(to->total)) {
        from.mean = (to->total + from.total) / (ranks_in(to) + ranks_in(&from));
        from.min = isnan(to->min + from.min) ? NAN : fmin(to->min, from.min);
        from.max = isnan(to->max + from.max) ? NAN : fmax(to->max, from.max);
        from.total += to->total;
    }
    *to = from;
}

static void add_reduced_row(const struct iotide_regions *regions, size_t row,
                            struct iotide_region_node *node)
{
    struct iotide_rank_spread given[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        given[measure][IOTIDE_EXCLUSIVE] = given[measure][IOTIDE_INCLUSIVE] = NO_SPREAD;
    for (size_t i = 0; i < regions->columns.count; i++) {
        const struct iotide_region_metric *metric = &regions->columns.items[i].metric;
        if (metric->measure >= IOTIDE_MEASURE_COUNT || metric->statistic == IOTIDE_OF_PROCESS)
            continue;
        double *value = statistic_in(&given[metric->measure][metric->scope], metric->statistic);
        if (isnan(*value))
            *value = iotide_region_number(&regions->columns.items[i], row);
    }
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        struct iotide_rank_spread *scopes = given[measure];
        /* Whatever its columns are called, a row with no path has only what lay outside regions. */
        if (node->region == IOTIDE_ROOT_REGION) {
            if (!isnan(scopes[IOTIDE_INCLUSIVE].total))
                scopes[IOTIDE_EXCLUSIVE] = scopes[IOTIDE_INCLUSIVE];
            scopes[IOTIDE_INCLUSIVE] = NO_SPREAD;
        }
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            join_spreads(&node->metrics[measure][scope], scopes[scope]);
    }
    node->ranks = IOTIDE_UNKNOWN;
}

/* Derives the missing scope of rows already reduced over ranks. Minimum and maximum cannot be
 * derived, except in a leaf, where both scopes are equal. */
static void complete_reduced(const struct iotide_regions *regions, struct iotide_region_node *nodes,
                             enum iotide_measure measure, double *inside)
{
    for (size_t i = 0; i < regions->paths.count; i++)
        inside[i] = NAN;
    for (size_t i = regions->paths.count; i--;) {
        struct iotide_rank_spread *own = &nodes[i].metrics[measure][IOTIDE_EXCLUSIVE];
        struct iotide_rank_spread *all = &nodes[i].metrics[measure][IOTIDE_INCLUSIVE];
        if (isnan(inside[i]) && isnan(own->total) != isnan(all->total))
            *own = *all = isnan(own->total) ? *all : *own;
        iotide_complete_scopes(&own->total, &all->total, inside[i]);
        if (isnan(own->mean))
            own->mean = own->total / ranks_in(all);
        if (i && iotide_measure_nests(measure))
            iotide_add_known(&inside[regions->paths.items[i].parent], all->total);
    }
}

static int add_reduced_rows(const struct iotide_regions *regions, struct iotide_region_node *nodes)
{
    bool any = false;
    for (size_t row = 0; row < regions->rows.count; row++)
        if (regions->rows.items[row].process == IOTIDE_NONE) {
            add_reduced_row(regions, row, &nodes[regions->rows.items[row].region]);
            any = true;
        }
    if (!any)
        return 0;
    double *inside = calloc(regions->paths.count, sizeof *inside);
    if (!inside)
        return -1;
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        complete_reduced(regions, nodes, measure, inside);
    for (size_t i = 0; i < regions->paths.count; i++)
        nodes[i].ranks = IOTIDE_UNKNOWN;
    free(inside);
    return 0;
}

static void find_waiting(const struct iotide_regions *regions, struct iotide_region_node *nodes)
{
    for (size_t i = 1; i < regions->paths.count; i++) {
        struct iotide_region_node *loop = &nodes[regions->paths.items[i].parent];
        double inclusive = loop->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total;
        if (nodes[i].kind == IOTIDE_REGION_TYPE_WAIT && loop->kind == IOTIDE_REGION_TYPE_LOOP &&
            inclusive > 0)
            iotide_add_known(&loop->waiting_share,
                             nodes[i].metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total /
                                 inclusive);
    }
}

static void find_passes(const struct iotide_job *job, int64_t rank,
                        struct iotide_region_node *nodes)
{
    for (size_t i = 0; i < job->regions.blocks.count; i++) {
        const struct iotide_loop_block *block = &job->regions.blocks.items[i];
        struct iotide_rank_spread *passes = &nodes[block->region].pass_s;
        bool is_chosen = rank < 0 || (block->process != IOTIDE_NONE &&
                                      job->processes.items[block->process].rank == rank);
        if (!is_chosen || block->time_s < 0)
            continue;
        passes->min = block->shortest_s < 0 ? passes->min : fmin(passes->min, block->shortest_s);
        passes->max = block->longest_s < 0 ? passes->max : fmax(passes->max, block->longest_s);
        iotide_add_known(&passes->total, block->time_s);
        iotide_add_known(&passes->mean, (double)block->count); /* a count until divided below */
    }
    for (size_t i = 0; i < job->regions.paths.count; i++)
        nodes[i].pass_s.mean = nodes[i].pass_s.total / nodes[i].pass_s.mean;
}

static bool has_metrics(const struct iotide_region_node *node)
{
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            const struct iotide_rank_spread *spread = &node->metrics[measure][scope];
            if (!isnan(fmax(fmax(spread->min, spread->max), fmax(spread->mean, spread->total))))
                return true;
        }
    return false;
}

/* Copies the nodes in depth-first order. Iterative, because an input may nest to any depth. */
static int put_in_order(const struct iotide_regions *regions,
                        const struct iotide_region_node *nodes, bool keeps_unknown,
                        struct iotide_region_tree *tree)
{
    size_t count = regions->paths.count;
    struct {
        uint32_t size, position, next_child; /* `size` counts the node and all below it */
    } *layout = calloc(count, sizeof *layout);
    struct iotide_region_node *ordered = calloc(count, sizeof *ordered);
    if (!layout || !ordered) {
        free(layout);
        free(ordered);
        return -1;
    }
    for (size_t i = 1; i < count; i++)
        keeps_unknown = keeps_unknown && !has_metrics(&nodes[i]);
    for (size_t i = count; --i;) {
        layout[i].size += layout[i].size || keeps_unknown || has_metrics(&nodes[i]);
        layout[regions->paths.items[i].parent].size += layout[i].size;
    }
    ordered[0] = nodes[0];
    layout[0].next_child = 1;
    for (size_t i = 1; i < count; i++) {
        if (!layout[i].size)
            continue;
        uint32_t parent = regions->paths.items[i].parent, position = layout[parent].next_child;
        layout[parent].next_child += layout[i].size;
        layout[i].position = position;
        layout[i].next_child = position + 1;
        ordered[position] = nodes[i];
        ordered[position].parent = layout[parent].position;
        ordered[position].depth = ordered[layout[parent].position].depth + 1;
    }
    *tree = (struct iotide_region_tree){ordered, layout[0].size + 1};
    free(layout);
    return 0;
}

int iotide_region_tree_of_rank(const struct iotide_job *job, int64_t rank,
                               struct iotide_region_tree *tree)
{
    const struct iotide_regions *regions = &job->regions;
    *tree = (struct iotide_region_tree){0};
    if (!regions->paths.count)
        return 0;
    struct iotide_region_node *nodes = calloc(regions->paths.count, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < regions->paths.count; i++) {
        nodes[i] = (struct iotide_region_node){.name = regions->paths.items[i].name,
                                               .kind = regions->paths.items[i].kind,
                                               .region = i,
                                               .parent = IOTIDE_NONE,
                                               .waiting_share = NAN,
                                               .pass_s = NO_SPREAD};
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            nodes[i].metrics[measure][IOTIDE_EXCLUSIVE] =
                nodes[i].metrics[measure][IOTIDE_INCLUSIVE] = NO_SPREAD;
    }
    bool done = nodes && reduce_ranks(job, rank, nodes) == 0 &&
                (rank >= 0 || add_reduced_rows(regions, nodes) == 0);
    if (done) {
        find_waiting(regions, nodes);
        find_passes(job, rank, nodes);
    }
    done = done && put_in_order(regions, nodes, rank < 0, tree) == 0;
    free(nodes);
    return done ? 0 : -1;
}

int iotide_region_tree_of(const struct iotide_job *job, struct iotide_region_tree *tree)
{
    return iotide_region_tree_of_rank(job, IOTIDE_UNKNOWN, tree);
}

double iotide_region_tree_most(const struct iotide_region_tree *tree, enum iotide_measure measure,
                               int64_t ranks)
{
    if (!tree->count)
        return NAN;
    const struct iotide_rank_spread *inclusive = &tree->nodes->metrics[measure][IOTIDE_INCLUSIVE];
    if (!isnan(inclusive->max))
        return inclusive->max;
    double most = ranks > 0 ? inclusive->total / (double)ranks : NAN;
    for (size_t i = 0; i < tree->count; i++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            most = fmax(most, tree->nodes[i].metrics[measure][scope].max);
    return most;
}

const struct iotide_region_node *iotide_most_starved_loop(const struct iotide_region_tree *tree)
{
    const struct iotide_region_node *worst = NULL;
    double most_s = 0;
    for (const struct iotide_region_node *node = tree->nodes; node < tree->nodes + tree->count;
         node++) {
        double waiting_s =
            node->waiting_share * node->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total;
        if (waiting_s > most_s) {
            most_s = waiting_s;
            worst = node;
        }
    }
    return worst;
}

void iotide_region_tree_free(struct iotide_region_tree *tree)
{
    free(tree->nodes);
    *tree = (struct iotide_region_tree){0};
}
