/* reduced.c: the recipes with one row a region, over all ranks: spot and runtime-report. */
#include <math.h>
#include <stdlib.h>

#include "formats/cali/recipes/builder.h"

enum cali_stat { MIN, MAX, MEAN, TOTAL, VARIANCE, SHARE, ORDER, ITER_MIN, ITER_MEAN, ITER_MAX };

struct reduced_column {
    struct iotide_recipe_column definition;
    enum iotide_measure measure;
    enum iotide_scope scope;
    enum cali_stat reduction;
};

/* clang-format off */
/* A column whose option is COUNT is always present. */
#define COLUMN(name, alias, unit, option, measure, scope, reduction) \
    {{name, alias, unit, IOTIDE_CALI_OPTION_##option}, IOTIDE_MEASURE_##measure, IOTIDE_##scope, reduction}

#define TIMES(base, label, end, option, measure, scope) \
    COLUMN("min#" base, "Min " label "/rank" end, "sec", option, measure, scope, MIN), \
    COLUMN("max#" base, "Max " label "/rank" end, "sec", option, measure, scope, MAX), \
    COLUMN("avg#" base, "Avg " label "/rank" end, "sec", option, measure, scope, MEAN), \
    COLUMN("sum#" base, "Total " label end, "sec", option, measure, scope, TOTAL)
#define AMOUNTS(base, label, unit, option, measure) \
    COLUMN("avg#sum#" base, "Avg " label, unit, option, measure, EXCLUSIVE, MEAN), \
    COLUMN("sum#sum#" base, "Total " label, unit, option, measure, EXCLUSIVE, TOTAL), \
    COLUMN("min#inclusive#sum#" base, "Min " label " (inc)", unit, option, measure, INCLUSIVE, MIN), \
    COLUMN("max#inclusive#sum#" base, "Max " label " (inc)", unit, option, measure, INCLUSIVE, MAX), \
    COLUMN("sum#inclusive#sum#" base, "Total " label " (inc)", unit, option, measure, INCLUSIVE, TOTAL)

/* Every row with a path must have the first four, or TreeScape hangs. */
enum { NEEDED_COLUMNS = 4 };

static const struct reduced_column SPOT[] = {
    TIMES("inclusive#sum#time.duration", "time", "", COUNT, TIME, INCLUSIVE),
    COLUMN("variance#inclusive#sum#time.duration", "Variance time/rank", "sec^2", VARIANCE, TIME, INCLUSIVE, VARIANCE),
    COLUMN("min#min#aggregate.slot", "Node order", NULL, ORDER, TIME, INCLUSIVE, ORDER),
    TIMES("scale#sum#time.duration.ns", "time", " (exc)", EXCLUSIVE, TIME, EXCLUSIVE),
    COLUMN("min#sum#rc.count", "Calls/rank (min)", "count", CALLS, CALLS, EXCLUSIVE, MIN),
    COLUMN("avg#sum#rc.count", "Calls/rank (avg)", "count", CALLS, CALLS, EXCLUSIVE, MEAN),
    COLUMN("max#sum#rc.count", "Calls/rank (max)", "count", CALLS, CALLS, EXCLUSIVE, MAX),
    COLUMN("sum#sum#rc.count", "Calls (total)", "count", CALLS, CALLS, EXCLUSIVE, TOTAL),
    COLUMN("max#max#max#iter.count", "Iterations", "count", LOOPS, ITERATIONS, EXCLUSIVE, MAX),
    COLUMN("min#min#ls.min", "Time/iter (min)", "sec", LOOPS, TIME, INCLUSIVE, ITER_MIN),
    COLUMN("avg#avg#ls.avg", "Time/iter (avg)", "sec", LOOPS, TIME, INCLUSIVE, ITER_MEAN),
    COLUMN("max#max#ls.max", "Time/iter (max)", "sec", LOOPS, TIME, INCLUSIVE, ITER_MAX),
    AMOUNTS("ibw.bytes", "written", "Byte", WRITTEN, BYTES_WRITTEN),
    AMOUNTS("ibr.bytes", "read", "Byte", READ, BYTES_READ),
    AMOUNTS("io.operations", "I/O operations", "count", OPERATIONS, OPERATIONS),
    COLUMN("sum#sum#io.time", "Total I/O time", "sec", IO_TIME, IO_TIME, EXCLUSIVE, TOTAL),
    TIMES("inclusive#sum#io.time", "I/O time", " (inc)", IO_TIME, IO_TIME, INCLUSIVE),
};

#define HEADED(heading, ...) COLUMN(heading, NULL, __VA_ARGS__)
#define REPORT_EXTRAS \
    HEADED("Node order", NULL, ORDER, TIME, INCLUSIVE, ORDER), \
    HEADED("Calls", "count", CALLS, CALLS, EXCLUSIVE, TOTAL), \
    HEADED("Bytes written", "Byte", WRITTEN, BYTES_WRITTEN, EXCLUSIVE, TOTAL), \
    HEADED("Bytes read", "Byte", READ, BYTES_READ, EXCLUSIVE, TOTAL), \
    HEADED("I/O operations", "count", OPERATIONS, OPERATIONS, EXCLUSIVE, TOTAL), \
    HEADED("I/O time", "sec", IO_TIME, IO_TIME, EXCLUSIVE, TOTAL)

static const struct reduced_column REPORT[] = {
    HEADED("Min time/rank", "sec", COUNT, TIME, INCLUSIVE, MIN),
    HEADED("Avg time/rank", "sec", COUNT, TIME, INCLUSIVE, MEAN),
    HEADED("Max time/rank", "sec", COUNT, TIME, INCLUSIVE, MAX),
    HEADED("Time %", "%", COUNT, TIME, INCLUSIVE, SHARE),
    HEADED("Min time/rank (E)", "sec", EXCLUSIVE, TIME, EXCLUSIVE, MIN),
    HEADED("Avg time/rank (E)", "sec", EXCLUSIVE, TIME, EXCLUSIVE, MEAN),
    HEADED("Max time/rank (E)", "sec", EXCLUSIVE, TIME, EXCLUSIVE, MAX),
    HEADED("Time % (E)", "%", EXCLUSIVE, TIME, EXCLUSIVE, SHARE),
    REPORT_EXTRAS,
};

static const struct reduced_column REPORT_OF_ONE_RANK[] = {
    HEADED("Time (E)", "sec", COUNT, TIME, EXCLUSIVE, TOTAL),
    HEADED("Time (I)", "sec", COUNT, TIME, INCLUSIVE, TOTAL),
    HEADED("Time % (E)", "%", COUNT, TIME, EXCLUSIVE, SHARE),
    HEADED("Time % (I)", "%", COUNT, TIME, INCLUSIVE, SHARE),
    REPORT_EXTRAS,
};
/* clang-format on */

struct region_totals {
    struct iotide_rank_spread metrics[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    double ranks[IOTIDE_MEASURE_COUNT]; /* how many ranks have each metric */
    double squares;                     /* Welford's sum for the inclusive time's variance */
    double iterations, iterations_s, shortest_s, longest_s;
};

struct rank_reducer {
    struct iotide_cali_builder *builder;
    const struct reduced_column *columns;
    uint32_t attributes[IOTIDE_COUNT_OF(SPOT)];
    struct region_totals *totals;
    double time_in_regions;
};

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct rank_reducer *reducer = context;
    struct region_totals *totals = &reducer->totals[sample->region];
    const struct iotide_rank_spread *time = &totals->metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
    /* The root's row covers only what lay outside all regions, so it uses exclusive values. */
    int outer_scope = sample->region == IOTIDE_ROOT_REGION ? IOTIDE_EXCLUSIVE : IOTIDE_INCLUSIVE;
    double seconds = sample->metrics[IOTIDE_MEASURE_TIME][outer_scope], mean_before = time->mean;
    /* A forked child inherits its parent's open regions. Its I/O counts there, but it never entered
     * them, so it must not count towards their times and calls. */
    bool is_inherited =
        isnan(seconds) && (sample->region == IOTIDE_ROOT_REGION ||
                           sample->metrics[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] == 0);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        if (is_inherited && !iotide_measure_is_io(measure))
            continue;
        double ranks = ++totals->ranks[measure];
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            struct iotide_rank_spread *spread = &totals->metrics[measure][scope];
            double value =
                sample->metrics[measure][scope == IOTIDE_INCLUSIVE ? outer_scope : scope];
            spread->min = ranks == 1 ? value : fmin(spread->min, value);
            spread->max = ranks == 1 ? value : fmax(spread->max, value);
            spread->total += value;
            spread->mean = spread->total / ranks;
        }
    }
    if (is_inherited)
        return 0;
    totals->squares += (seconds - mean_before) * (seconds - time->mean);
    if (reducer->builder->job->regions.paths.items[sample->region].parent == IOTIDE_ROOT_REGION)
        reducer->time_in_regions += seconds;
    return 0;
}

static void add_iterations(struct rank_reducer *reducer)
{
    const struct iotide_job *job = reducer->builder->job;
    int64_t only = reducer->builder->order->only_rank;
    for (size_t i = 0; i < job->regions.blocks.count; i++) {
        const struct iotide_loop_block *block = &job->regions.blocks.items[i];
        struct region_totals *totals = &reducer->totals[block->region];
        if (only >= 0 &&
            (block->process == IOTIDE_NONE || job->processes.items[block->process].rank != only))
            continue;
        totals->shortest_s = totals->iterations > 0 ? fmin(totals->shortest_s, block->shortest_s)
                                                    : block->shortest_s;
        totals->longest_s = fmax(totals->longest_s, block->longest_s);
        totals->iterations += (double)block->count;
        totals->iterations_s += block->time_s;
    }
}

static double value_of(const struct rank_reducer *reducer, uint32_t region,
                       const struct reduced_column *column)
{
    const struct region_totals *totals = &reducer->totals[region];
    const struct iotide_rank_spread *spread = &totals->metrics[column->measure][column->scope];
    uint32_t path = reducer->builder->paths[region];
    if (!(totals->ranks[column->measure] > 0) ||
        (column->definition.option == IOTIDE_CALI_OPTION_LOOPS && !(totals->iterations > 0)) ||
        (column->measure == IOTIDE_MEASURE_CALLS && path == IOTIDE_NONE))
        return NAN;
    const double values[] = {[MIN] = spread->min,
                             [MAX] = spread->max,
                             [MEAN] = spread->mean,
                             [TOTAL] = spread->total,
                             [VARIANCE] = totals->squares / totals->ranks[IOTIDE_MEASURE_TIME],
                             [SHARE] = 100 * spread->total / reducer->time_in_regions,
                             [ORDER] = path == IOTIDE_NONE ? 0 : path + 1,
                             [ITER_MIN] = totals->shortest_s,
                             [ITER_MEAN] = totals->iterations_s / totals->iterations,
                             [ITER_MAX] = totals->longest_s};
    return values[column->reduction];
}

static void add_values(struct rank_reducer *reducer, uint32_t region, size_t count)
{
    for (size_t i = 0; i < count; i++)

        iotide_builder_add(reducer->builder, reducer->attributes[i],
                           value_of(reducer, region, &reducer->columns[i]));
}

/* TreeScape needs the first four columns in every row, so a time-series row repeats its loop's. */
static void add_needed_values(void *reducer, uint32_t region)
{
    add_values(reducer, region, NEEDED_COLUMNS);
}

static int reduce(struct iotide_cali_builder *builder, const struct reduced_column *columns,
                  size_t count)
{
    size_t region_count = builder->job->regions.paths.count;
    struct rank_reducer reducer = {builder, columns,
                                   .totals = calloc(region_count + 1, sizeof *reducer.totals)};
    int result = reducer.totals ? iotide_builder_visit(builder, add_sample, &reducer) : -1;
    for (size_t i = 0; i < count; i++)
        reducer.attributes[i] = iotide_builder_column(builder, columns[i].definition);
    if (result == 0)
        add_iterations(&reducer);
    for (uint32_t region = 0; result == 0 && region < region_count; region++) {
        /* The I/O metrics count every rank that has the region, so 0 here means that none has it.
         */
        if (!(reducer.totals[region].ranks[IOTIDE_MEASURE_IO_TIME] > 0))
            continue;
        iotide_cali_add_row(builder->profile, builder->paths[region]);
        if (columns == SPOT)
            iotide_builder_add_channel(builder, IOTIDE_CALI_PROFILE_CHANNEL);
        add_values(&reducer, region, count);
    }
    if (result == 0 && iotide_builder_wants(builder, IOTIDE_CALI_OPTION_SERIES))
        result = iotide_build_series(builder, add_needed_values, &reducer);
    free(reducer.totals);
    return result;
}

int iotide_build_spot(struct iotide_cali_builder *builder)
{
    return reduce(builder, SPOT, IOTIDE_COUNT_OF(SPOT));
}

int iotide_build_report(struct iotide_cali_builder *builder)
{
    return iotide_recipe_joins_ranks(builder->order->recipe)
               ? reduce(builder, REPORT, IOTIDE_COUNT_OF(REPORT))
               : reduce(builder, REPORT_OF_ONE_RANK, IOTIDE_COUNT_OF(REPORT_OF_ONE_RANK));
}
