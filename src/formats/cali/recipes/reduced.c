/* reduced.c: the recipes with one row a region, over all ranks: spot and runtime-report. */
#include <math.h>
#include <stdlib.h>

#include "formats/cali/recipes/builder.h"

enum figure { MIN, MAX, MEAN, TOTAL, VARIANCE, SHARE, ORDER, PASS_MIN, PASS_MEAN, PASS_MAX };

struct column {
    struct iotide_recipe_column definition;
    enum iotide_measure measure;
    enum iotide_scope scope;
    enum figure figure;
};

/* clang-format off */
/* A column whose option is COUNT is always present. */
#define COLUMN(name, alias, unit, option, measure, scope, figure) \
    {{name, alias, unit, IOTIDE_CALI_OPTION_##option}, IOTIDE_MEASURE_##measure, IOTIDE_##scope, figure}

#define TIMES(base, words, end, option, measure, scope) \
    COLUMN("min#" base, "Min " words "/rank" end, "sec", option, measure, scope, MIN), \
    COLUMN("max#" base, "Max " words "/rank" end, "sec", option, measure, scope, MAX), \
    COLUMN("avg#" base, "Avg " words "/rank" end, "sec", option, measure, scope, MEAN), \
    COLUMN("sum#" base, "Total " words end, "sec", option, measure, scope, TOTAL)
#define AMOUNTS(base, words, unit, option, measure) \
    COLUMN("avg#sum#" base, "Avg " words, unit, option, measure, EXCLUSIVE, MEAN), \
    COLUMN("sum#sum#" base, "Total " words, unit, option, measure, EXCLUSIVE, TOTAL), \
    COLUMN("min#inclusive#sum#" base, "Min " words " (inc)", unit, option, measure, INCLUSIVE, MIN), \
    COLUMN("max#inclusive#sum#" base, "Max " words " (inc)", unit, option, measure, INCLUSIVE, MAX), \
    COLUMN("sum#inclusive#sum#" base, "Total " words " (inc)", unit, option, measure, INCLUSIVE, TOTAL)

/* Every row with a path must have the first four, or TreeScape hangs. */
enum { NEEDED_COLUMNS = 4 };

static const struct column SPOT[] = {
    TIMES("inclusive#sum#time.duration", "time", "", COUNT, TIME, INCLUSIVE),
    COLUMN("variance#inclusive#sum#time.duration", "Variance time/rank", "sec^2", VARIANCE, TIME, INCLUSIVE, VARIANCE),
    COLUMN("min#min#aggregate.slot", "Node order", NULL, ORDER, TIME, INCLUSIVE, ORDER),
    TIMES("scale#sum#time.duration.ns", "time", " (exc)", EXCLUSIVE, TIME, EXCLUSIVE),
    COLUMN("min#sum#rc.count", "Calls/rank (min)", "count", CALLS, CALLS, EXCLUSIVE, MIN),
    COLUMN("avg#sum#rc.count", "Calls/rank (avg)", "count", CALLS, CALLS, EXCLUSIVE, MEAN),
    COLUMN("max#sum#rc.count", "Calls/rank (max)", "count", CALLS, CALLS, EXCLUSIVE, MAX),
    COLUMN("sum#sum#rc.count", "Calls (total)", "count", CALLS, CALLS, EXCLUSIVE, TOTAL),
    COLUMN("max#max#max#iter.count", "Iterations", "count", LOOPS, ITERATIONS, EXCLUSIVE, MAX),
    COLUMN("min#min#ls.min", "Time/iter (min)", "sec", LOOPS, TIME, INCLUSIVE, PASS_MIN),
    COLUMN("avg#avg#ls.avg", "Time/iter (avg)", "sec", LOOPS, TIME, INCLUSIVE, PASS_MEAN),
    COLUMN("max#max#ls.max", "Time/iter (max)", "sec", LOOPS, TIME, INCLUSIVE, PASS_MAX),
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

static const struct column REPORT[] = {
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

static const struct column REPORT_OF_ONE_RANK[] = {
    HEADED("Time (E)", "sec", COUNT, TIME, EXCLUSIVE, TOTAL),
    HEADED("Time (I)", "sec", COUNT, TIME, INCLUSIVE, TOTAL),
    HEADED("Time % (E)", "%", COUNT, TIME, EXCLUSIVE, SHARE),
    HEADED("Time % (I)", "%", COUNT, TIME, INCLUSIVE, SHARE),
    REPORT_EXTRAS,
};
/* clang-format on */

struct tally {
    struct iotide_rank_spread figures[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
    double ranks[IOTIDE_MEASURE_COUNT]; /* how many ranks have each metric */
    double squares;                     /* Welford's sum for the inclusive time's variance */
    double passes, passes_s, shortest_s, longest_s;
};

struct reducer {
    struct iotide_cali_builder *builder;
    const struct column *columns;
    size_t column_count;
    uint32_t attributes[IOTIDE_COUNT_OF(SPOT)];
    struct tally *tallies;
    double time_in_regions;
};

static int add_sample(void *context, const struct iotide_region_sample *sample)
{
    struct reducer *reducer = context;
    struct tally *tally = &reducer->tallies[sample->region];
    const struct iotide_rank_spread *time = &tally->figures[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
    /* The root's row covers only what lay outside all regions, so it uses exclusive values. */
    int whole = sample->region == IOTIDE_ROOT_REGION ? IOTIDE_EXCLUSIVE : IOTIDE_INCLUSIVE;
    double seconds = sample->metrics[IOTIDE_MEASURE_TIME][whole], mean_before = time->mean;
    /* A forked child inherits its parent's open regions. Its I/O counts there, but it never entered
     * them, so it must not count towards their times and calls. */
    bool is_inherited =
        isnan(seconds) && (sample->region == IOTIDE_ROOT_REGION ||
                           sample->metrics[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] == 0);
    for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++) {
        if (is_inherited && !iotide_measure_is_io(measure))
            continue;
        double ranks = ++tally->ranks[measure];
        for (int scope = 0; scope < IOTIDE_SCOPE_COUNT; scope++) {
            struct iotide_rank_spread *spread = &tally->figures[measure][scope];
            double value = sample->metrics[measure][scope == IOTIDE_INCLUSIVE ? whole : scope];
            spread->min = ranks == 1 ? value : fmin(spread->min, value);
            spread->max = ranks == 1 ? value : fmax(spread->max, value);
            spread->total += value;
            spread->mean = spread->total / ranks;
        }
    }
    if (is_inherited)
        return 0;
    tally->squares += (seconds - mean_before) * (seconds - time->mean);
    if (reducer->builder->job->regions.paths.items[sample->region].parent == IOTIDE_ROOT_REGION)
        reducer->time_in_regions += seconds;
    return 0;
}

static void add_passes(struct reducer *reducer)
{
    const struct iotide_job *job = reducer->builder->job;
    int64_t only = reducer->builder->order->only_rank;
    for (size_t i = 0; i < job->regions.blocks.count; i++) {
        const struct iotide_loop_block *block = &job->regions.blocks.items[i];
        struct tally *tally = &reducer->tallies[block->region];
        if (only >= 0 &&
            (block->process == IOTIDE_NONE || job->processes.items[block->process].rank != only))
            continue;
        tally->shortest_s =
            tally->passes > 0 ? fmin(tally->shortest_s, block->shortest_s) : block->shortest_s;
        tally->longest_s = fmax(tally->longest_s, block->longest_s);
        tally->passes += (double)block->count;
        tally->passes_s += block->time_s;
    }
}

static double value_of(const struct reducer *reducer, uint32_t region, const struct column *column)
{
    const struct tally *tally = &reducer->tallies[region];
    const struct iotide_rank_spread *spread = &tally->figures[column->measure][column->scope];
    uint32_t path = reducer->builder->paths[region];
    if (!(tally->ranks[column->measure] > 0) ||
        (column->definition.option == IOTIDE_CALI_OPTION_LOOPS && !(tally->passes > 0)) ||
        (column->measure == IOTIDE_MEASURE_CALLS && path == IOTIDE_NONE))
        return NAN;
    const double values[] = {[MIN] = spread->min,
                             [MAX] = spread->max,
                             [MEAN] = spread->mean,
                             [TOTAL] = spread->total,
                             [VARIANCE] = tally->squares / tally->ranks[IOTIDE_MEASURE_TIME],
                             [SHARE] = 100 * spread->total / reducer->time_in_regions,
                             [ORDER] = path == IOTIDE_NONE ? 0 : path + 1,
                             [PASS_MIN] = tally->shortest_s,
                             [PASS_MEAN] = tally->passes_s / tally->passes,
                             [PASS_MAX] = tally->longest_s};
    return values[column->figure];
}

static void add_values(struct reducer *reducer, uint32_t region, size_t count)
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

static int reduce(struct iotide_cali_builder *builder, const struct column *columns, size_t count)
{
    size_t region_count = builder->job->regions.paths.count;
    struct reducer reducer = {builder, columns, count,
                              .tallies = calloc(region_count + 1, sizeof *reducer.tallies)};
    int result = reducer.tallies ? iotide_builder_visit(builder, add_sample, &reducer) : -1;
    for (size_t i = 0; i < count; i++)
        reducer.attributes[i] = iotide_builder_column(builder, columns[i].definition);
    if (result == 0)
        add_passes(&reducer);
    for (uint32_t region = 0; result == 0 && region < region_count; region++) {
        /* The I/O metrics count every rank that has the region, so 0 here means that none has it.
         */
        if (!(reducer.tallies[region].ranks[IOTIDE_MEASURE_IO_TIME] > 0))
            continue;
        iotide_cali_add_row(builder->profile, builder->paths[region]);
        if (columns == SPOT)
            iotide_builder_add_channel(builder, IOTIDE_CALI_PROFILE_CHANNEL);
        add_values(&reducer, region, count);
    }
    if (result == 0 && iotide_builder_wants(builder, IOTIDE_CALI_OPTION_SERIES))
        result = iotide_build_series(builder, add_needed_values, &reducer);
    free(reducer.tallies);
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
