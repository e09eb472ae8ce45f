/* region_samples.c: adds up the region rows of each rank, and derives whichever of the inclusive
 * and exclusive values the source lacks. */
#include "model/region_samples.h"

#include <stdlib.h>

#include "base/order.h"

struct ranked_row {
    uint64_t rank;
    uint32_t row;
};

struct tally {
    struct iotide_region_sample sample;
    double inside[IOTIDE_MEASURE_COUNT];
    bool entered;
};

/* Holds one rank at a time, so that memory does not grow with ranks times regions. */
struct rank_sampler {
    const struct iotide_regions *regions;
    struct tally *tallies;
    uint32_t *entered;
    size_t entered_count;
};

static int compare_ranked_rows(const void *a, const void *b)
{
    const struct ranked_row *x = a, *y = b;
    return x->rank != y->rank ? iotide_order(x->rank, y->rank) : iotide_order(x->row, y->row);
}

static int compare_indexes(const void *a, const void *b)
{
    const uint32_t *x = a, *y = b;
    return iotide_order(*x, *y);
}

static void enter(struct rank_sampler *sampler, uint32_t region, int64_t rank)
{
    for (; region != IOTIDE_NONE && !sampler->tallies[region].entered;
         region = sampler->regions->paths.items[region].parent) {
        struct tally *tally = &sampler->tallies[region];
        *tally = (struct tally){.sample = {.rank = rank, .region = region}, .entered = true};
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            tally->inside[measure] = tally->sample.metrics[measure][IOTIDE_EXCLUSIVE] =
                tally->sample.metrics[measure][IOTIDE_INCLUSIVE] = NAN;
        sampler->entered[sampler->entered_count++] = region;
    }
}

static void add_row(struct rank_sampler *sampler, struct ranked_row ranked)
{
    const struct iotide_regions *regions = sampler->regions;
    uint32_t region = regions->rows.items[ranked.row].region;
    double values[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        values[measure][IOTIDE_EXCLUSIVE] = values[measure][IOTIDE_INCLUSIVE] = NAN;
    /* Two columns may give the same metric; the first is used. */
    for (size_t i = 0; i < regions->columns.count; i++) {
        const struct iotide_region_metric *metric = &regions->columns.items[i].metric;
        if (metric->measure < IOTIDE_MEASURE_COUNT && metric->statistic == IOTIDE_OF_PROCESS &&
            isnan(values[metric->measure][metric->scope]))
            values[metric->measure][metric->scope] =
                iotide_region_number(&regions->columns.items[i], ranked.row);
    }
    enter(sampler, region, (int64_t)ranked.rank);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++)
            iotide_add_known(&sampler->tallies[region].sample.metrics[measure][scope],
                             values[measure][scope]);
}

/* Completes the scopes from the leaves up (a child's index exceeds its parent's), then visits. */
static int finish_rank(struct rank_sampler *sampler, iotide_region_visitor *visit, void *context)
{
    qsort(sampler->entered, sampler->entered_count, sizeof *sampler->entered, compare_indexes);
    for (size_t i = sampler->entered_count; i--;) {
        struct tally *tally = &sampler->tallies[sampler->entered[i]];
        uint32_t parent = sampler->regions->paths.items[sampler->entered[i]].parent;
        for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
            double *values = tally->sample.metrics[measure];
            /* A forked child has the path of its parent's regions, but none of their time. */
            if (measure != IOTIDE_MEASURE_TIME || !isnan(values[IOTIDE_EXCLUSIVE]) ||
                iotide_was_called(&tally->sample))
                iotide_complete_scopes(&values[IOTIDE_EXCLUSIVE], &values[IOTIDE_INCLUSIVE],
                                       tally->inside[measure]);
            if (parent != IOTIDE_NONE && iotide_measure_nests(measure))
                iotide_add_known(&sampler->tallies[parent].inside[measure],
                                 values[IOTIDE_INCLUSIVE]);
        }
        tally->entered = false;
    }
    for (size_t i = 0; i < sampler->entered_count; i++)
        if (visit(context, &sampler->tallies[sampler->entered[i]].sample) < 0)
            return -1;
    sampler->entered_count = 0;
    return 0;
}

int iotide_regions_by_rank(const struct iotide_job *job, iotide_region_visitor *visit,
                           void *context)
{
    const struct iotide_regions *regions = &job->regions;
    struct ranked_row *rows = calloc(regions->rows.count + 1, sizeof *rows);
    struct rank_sampler sampler = {
        .regions = regions,
        .tallies = calloc(regions->paths.count + 1, sizeof *sampler.tallies),
        .entered = calloc(regions->paths.count + 1, sizeof *sampler.entered)};
    int result = rows && sampler.tallies && sampler.entered ? 0 : -1;
    size_t count = 0;
    for (uint32_t row = 0; result == 0 && row < regions->rows.count; row++) {
        uint32_t process = regions->rows.items[row].process;
        if (process != IOTIDE_NONE)
            rows[count++] = (struct ranked_row){(uint64_t)job->processes.items[process].rank, row};
    }
    if (count)
        qsort(rows, count, sizeof *rows, compare_ranked_rows);
    for (size_t i = 0; result == 0 && i < count; i++) {
        add_row(&sampler, rows[i]);
        if (i + 1 == count || rows[i + 1].rank != rows[i].rank)
            result = finish_rank(&sampler, visit, context);
    }
    free(rows);
    free(sampler.tallies);
    free(sampler.entered);
    return result;
}
