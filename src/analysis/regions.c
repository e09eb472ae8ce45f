#include "analysis/regions.h"

#include <math.h>
#include <stdlib.h>

static const struct iotide_rank_spread NO_SPREAD = {NAN, NAN, NAN, NAN};

static void add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

/* Completes one scope from the other. `inside` is the sum of the children's inclusive figures. */
static void complete(double *exclusive, double *inclusive, double inside)
{
    if (isnan(*inclusive)) {
        *inclusive = *exclusive;
        add_known(inclusive, inside);
    }
    if (isnan(*exclusive) && !isnan(*inclusive))
        *exclusive = isnan(inside) ? *inclusive : fmax(*inclusive - inside, 0);
}

struct ranked_row {
    uint64_t rank;
    uint32_t row;
};

struct tally {
    struct iotide_region_sample sample;
    double inside[IOTIDE_MEASURE_COUNT];
    bool entered;
};

/* One rank at a time, so that memory does not grow with ranks times regions. */
struct walk {
    const struct iotide_regions *regions;
    struct tally *tallies;
    uint32_t *entered;
    size_t entered_count;
};

static int compare_ranked_rows(const void *a, const void *b)
{
    const struct ranked_row *x = a, *y = b;
    return x->rank != y->rank ? (x->rank > y->rank) - (x->rank < y->rank)
                              : (x->row > y->row) - (x->row < y->row);
}

static int compare_indexes(const void *a, const void *b)
{
    const uint32_t *x = a, *y = b;
    return (*x > *y) - (*x < *y);
}

static void enter(struct walk *walk, uint32_t region, int64_t rank)
{
    for (; region != IOTIDE_NONE && !walk->tallies[region].entered;
         region = walk->regions->paths.items[region].parent) {
        struct tally *tally = &walk->tallies[region];
        *tally = (struct tally){.sample = {.rank = rank, .region = region}, .entered = true};
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            tally->inside[measure] = tally->sample.figures[measure][IOTIDE_EXCLUSIVE] =
                tally->sample.figures[measure][IOTIDE_INCLUSIVE] = NAN;
        walk->entered[walk->entered_count++] = region;
    }
}

static void add_row(struct walk *walk, struct ranked_row ranked)
{
    const struct iotide_regions *regions = walk->regions;
    uint32_t region = regions->rows.items[ranked.row].region;
    double values[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        values[measure][IOTIDE_EXCLUSIVE] = values[measure][IOTIDE_INCLUSIVE] = NAN;
    /* Two columns may say the same thing, so the first counts. */
    for (size_t i = 0; i < regions->columns.count; i++) {
        const struct iotide_region_metric *metric = &regions->columns.items[i].metric;
        if (metric->measure < IOTIDE_MEASURE_COUNT && metric->statistic == IOTIDE_OF_PROCESS &&
            isnan(values[metric->measure][metric->scope]))
            values[metric->measure][metric->scope] =
                iotide_region_number(&regions->columns.items[i], ranked.row);
    }
    enter(walk, region, (int64_t)ranked.rank);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            add_known(&walk->tallies[region].sample.figures[measure][scope],
                      values[measure][scope]);
}

static int finish_rank(struct walk *walk, iotide_region_visitor *visit, void *context)
{
    qsort(walk->entered, walk->entered_count, sizeof *walk->entered, compare_indexes);
    for (size_t i = walk->entered_count; i--;) {
        struct tally *tally = &walk->tallies[walk->entered[i]];
        uint32_t parent = walk->regions->paths.items[walk->entered[i]].parent;
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
            double *values = tally->sample.figures[measure];
            complete(&values[IOTIDE_EXCLUSIVE], &values[IOTIDE_INCLUSIVE], tally->inside[measure]);
            if (parent != IOTIDE_NONE && iotide_measure_nests(measure))
                add_known(&walk->tallies[parent].inside[measure], values[IOTIDE_INCLUSIVE]);
        }
        tally->entered = false;
    }
    for (size_t i = 0; i < walk->entered_count; i++)
        if (visit(context, &walk->tallies[walk->entered[i]].sample) < 0)
            return -1;
    walk->entered_count = 0;
    return 0;
}

int iotide_regions_by_rank(const struct iotide_job *job, iotide_region_visitor *visit,
                           void *context)
{
    const struct iotide_regions *regions = &job->regions;
    struct ranked_row *rows = calloc(regions->rows.count + 1, sizeof *rows);
    struct walk walk = {.regions = regions,
                        .tallies = calloc(regions->paths.count + 1, sizeof *walk.tallies),
                        .entered = calloc(regions->paths.count + 1, sizeof *walk.entered)};
    int result = rows && walk.tallies && walk.entered ? 0 : -1;
    size_t count = 0;
    for (uint32_t row = 0; result == 0 && row < regions->rows.count; row++) {
        uint32_t process = regions->rows.items[row].process;
        if (process != IOTIDE_NONE)
            rows[count++] = (struct ranked_row){(uint64_t)job->processes.items[process].rank, row};
    }
    if (count)
        qsort(rows, count, sizeof *rows, compare_ranked_rows);
    for (size_t i = 0; result == 0 && i < count; i++) {
        add_row(&walk, rows[i]);
        if (i + 1 == count || rows[i + 1].rank != rows[i].rank)
            result = finish_rank(&walk, visit, context);
    }
    free(rows);
    free(walk.tallies);
    free(walk.entered);
    return result;
}

/* Until they are put in order, the nodes are indexed by region. */
static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct iotide_region_node *node = (struct iotide_region_node *)context + sample->region;
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            struct iotide_rank_spread *spread = &node->figures[measure][scope];
            double value = sample->figures[measure][scope];
            /* Sources leave out a zero, so a figure that only some ranks have is 0 in the rest. */
            if (node->ranks && isnan(value) != isnan(spread->total))
                spread->min = fmin(spread->min, 0);
            spread->min = fmin(spread->min, value);
            spread->max = fmax(spread->max, value);
            add_known(&spread->total, value);
            spread->mean = spread->total / (double)(node->ranks + 1);
        }
    node->ranks++;
    return 0;
}

static double *statistic_in(struct iotide_rank_spread *spread, enum iotide_statistic statistic)
{
    return statistic == IOTIDE_MIN_OF_RANKS    ? &spread->min
           : statistic == IOTIDE_MAX_OF_RANKS  ? &spread->max
           : statistic == IOTIDE_MEAN_OF_RANKS ? &spread->mean
                                               : &spread->total;
}

/* The ranks behind a spread, from its total and its mean. */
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
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            join_spreads(&node->figures[measure][scope], given[measure][scope]);
    node->ranks = IOTIDE_UNKNOWN;
}

/* Of figures that came reduced, only the totals can be carried from one scope to the other. */
static void complete_reduced(const struct iotide_regions *regions, struct iotide_region_node *nodes,
                             enum iotide_measure measure, double *inside)
{
    for (size_t i = 0; i < regions->paths.count; i++)
        inside[i] = NAN;
    for (size_t i = regions->paths.count; i--;) {
        struct iotide_rank_spread *own = &nodes[i].figures[measure][IOTIDE_EXCLUSIVE];
        struct iotide_rank_spread *all = &nodes[i].figures[measure][IOTIDE_INCLUSIVE];
        if (isnan(inside[i]) && isnan(own->total) != isnan(all->total))
            *own = *all = isnan(own->total) ? *all : *own;
        complete(&own->total, &all->total, inside[i]);
        if (i && iotide_measure_nests(measure))
            add_known(&inside[regions->paths.items[i].parent], all->total);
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
        double whole = loop->figures[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total;
        if (nodes[i].kind == IOTIDE_REGION_WAIT && loop->kind == IOTIDE_REGION_LOOP && whole > 0)
            add_known(&loop->waiting_share,
                      nodes[i].figures[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total / whole);
    }
}

/* Without recursion, since a file may nest to any depth. */
static int put_in_order(const struct iotide_regions *regions,
                        const struct iotide_region_node *nodes, struct iotide_region_node *ordered)
{
    size_t count = regions->paths.count;
    struct {
        uint32_t descendants, place, next_child_place;
    } *spots = calloc(count, sizeof *spots);
    if (!spots)
        return -1;
    for (size_t i = count; --i;)
        spots[regions->paths.items[i].parent].descendants += spots[i].descendants + 1;
    ordered[0] = nodes[0];
    spots[0].next_child_place = 1;
    for (size_t i = 1; i < count; i++) {
        uint32_t parent = regions->paths.items[i].parent, place = spots[parent].next_child_place;
        spots[parent].next_child_place += spots[i].descendants + 1;
        spots[i].place = place;
        spots[i].next_child_place = place + 1;
        ordered[place] = nodes[i];
        ordered[place].parent = spots[parent].place;
        ordered[place].depth = ordered[spots[parent].place].depth + 1;
    }
    free(spots);
    return 0;
}

int iotide_region_tree_of(const struct iotide_job *job, struct iotide_region_tree *tree)
{
    const struct iotide_regions *regions = &job->regions;
    size_t count = regions->paths.count;
    *tree = (struct iotide_region_tree){0};
    if (!count)
        return 0;
    struct iotide_region_node *nodes = calloc(count, sizeof *nodes);
    struct iotide_region_node *ordered = calloc(count, sizeof *ordered);
    for (uint32_t i = 0; nodes && i < count; i++) {
        nodes[i] = (struct iotide_region_node){.name = regions->paths.items[i].name,
                                               .kind = regions->paths.items[i].kind,
                                               .region = i,
                                               .parent = IOTIDE_NONE,
                                               .waiting_share = NAN};
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            nodes[i].figures[measure][IOTIDE_EXCLUSIVE] =
                nodes[i].figures[measure][IOTIDE_INCLUSIVE] = NO_SPREAD;
    }
    bool done = nodes && ordered && iotide_regions_by_rank(job, add_sample, nodes) == 0 &&
                add_reduced_rows(regions, nodes) == 0;
    if (done)
        find_waiting(regions, nodes);
    done = done && put_in_order(regions, nodes, ordered) == 0;
    free(nodes);
    if (!done) {
        free(ordered);
        return -1;
    }
    *tree = (struct iotide_region_tree){ordered, count};
    return 0;
}

void iotide_region_tree_free(struct iotide_region_tree *tree)
{
    free(tree->nodes);
    *tree = (struct iotide_region_tree){0};
}
