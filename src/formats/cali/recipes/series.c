/* series.c: spot's time series, from the blocks of iterations that the recorder keeps for each
 * loop.
 *
 * A block is never split between rows. Where blocks are wider than the requested interval, the rows
 * are wider too, as their iteration counts show.
 */
#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "formats/cali/recipes/builder.h"
#include "spool/cali_config/name_filter.h"

static const double DEFAULT_SECONDS = 0.5, DEFAULT_ROWS = 20;

enum series_column { FIRST, ITERATIONS, TIME, RATE, WRITTEN, READ, IO_TIME, COLUMN_COUNT };

static const struct iotide_recipe_column COLUMNS[] = {
    {"block", NULL, NULL, IOTIDE_CALI_OPTION_COUNT},
    {"max#sum#loop.iterations", NULL, NULL, IOTIDE_CALI_OPTION_COUNT},
    {"max#scale#time.duration.ns", "Time (s)", "sec", IOTIDE_CALI_OPTION_COUNT},
    {"avg#ratio#loop.iterations/time.duration.ns", "Iter/s", "iter/s", IOTIDE_CALI_OPTION_COUNT},
    {"sum#sum#block.bytes.written", "Block written", "Byte", IOTIDE_CALI_OPTION_WRITTEN},
    {"sum#sum#block.bytes.read", "Block read", "Byte", IOTIDE_CALI_OPTION_READ},
    {"max#sum#block.io.time", "Block I/O time", "sec", IOTIDE_CALI_OPTION_IO_TIME},
};

struct series_row {
    double values[COLUMN_COUNT], ranks;
};

struct spot_series {
    struct iotide_cali_builder *builder;
    uint32_t attributes[COLUMN_COUNT];
    void (*add_more)(void *context, uint32_t region);
    void *context;
};

static int compare_blocks(const void *a, const void *b)
{
    const struct iotide_loop_block *x = a, *y = b;
    if (x->region != y->region)
        return x->region < y->region ? -1 : 1;
    if (x->process != y->process)
        return x->process < y->process ? -1 : 1;
    return iotide_order(x->start_s, y->start_s);
}

static double option_number(const struct spot_series *series, enum iotide_recipe_option option,
                            double otherwise)
{
    const char *value = series->builder->order->recipe->values[option];
    return value ? strtod(value, NULL) : otherwise;
}

static double iterations_per_row(const struct spot_series *series,
                                 const struct iotide_loop_block *blocks, size_t count)
{
    double widest = 1, iterations = 0, seconds = 0, own = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        own = (i && blocks[i].process == blocks[i - 1].process ? own : 0) + (double)blocks[i].count;
        most = fmax(most, own);
        widest = fmax(widest, (double)blocks[i].count);
        iterations += (double)blocks[i].count;
        seconds += blocks[i].time_s;
    }
    double wanted = option_number(series, IOTIDE_CALI_OPTION_SERIES_ITERATIONS, 0);
    if (wanted < 1)
        wanted = option_number(series, IOTIDE_CALI_OPTION_SERIES_SECONDS, DEFAULT_SECONDS) *
                 iterations / seconds;
    double rows = option_number(series, IOTIDE_CALI_OPTION_SERIES_ROWS, DEFAULT_ROWS);
    wanted = fmax(fmin(wanted, most), rows > 0 ? most / rows : 1);
    return fmax(ceil(wanted / widest), 1) * widest;
}

static double known(double value)
{
    return value >= 0 ? value : NAN;
}

static void add_rank(struct series_row *row, const struct series_row *own)
{
    const double *more = own->values;
    double *values = row->values;
    values[FIRST] = row->ranks++ > 0 ? fmin(values[FIRST], more[FIRST]) : more[FIRST];
    values[ITERATIONS] = fmax(values[ITERATIONS], more[ITERATIONS]);
    values[TIME] = fmax(values[TIME], more[TIME]);
    values[RATE] += (more[ITERATIONS] / more[TIME] - values[RATE]) / row->ranks;
    values[WRITTEN] += more[WRITTEN];
    values[READ] += more[READ];
    values[IO_TIME] = isnan(more[IO_TIME]) ? NAN : fmax(values[IO_TIME], more[IO_TIME]);
}

/* No block is wider than a row, so there are no more rows than blocks. */
static void fill_rows(const struct iotide_loop_block *blocks, size_t count, double width,
                      struct series_row *rows)
{
    struct series_row own = {0};
    double before = 0;
    for (size_t i = 0; i < count; i++) {
        const struct iotide_loop_block *block = &blocks[i];
        size_t row = (size_t)fmin(before / width, (double)i);
        if (!(own.values[ITERATIONS] > 0))
            own.values[FIRST] = (double)block->first;
        own.values[ITERATIONS] += (double)block->count;
        own.values[TIME] += block->time_s;
        own.values[WRITTEN] += known((double)block->bytes_written);
        own.values[READ] += known((double)block->bytes_read);
        own.values[IO_TIME] += known(block->io_s);
        bool is_last = i + 1 == count || blocks[i + 1].process != block->process;
        before = is_last ? 0 : before + (double)block->count;
        if (is_last || before / width >= (double)row + 1) {
            add_rank(&rows[row], &own);
            own = (struct series_row){0};
        }
    }
}

static int add_loop(const struct spot_series *series, const struct iotide_loop_block *blocks,
                    size_t count)
{
    struct iotide_cali_builder *builder = series->builder;
    struct series_row *rows = calloc(count, sizeof *rows);
    if (!rows)
        return -1;
    fill_rows(blocks, count, iterations_per_row(series, blocks, count), rows);
    for (size_t i = 0; i < count; i++) {
        if (!(rows[i].ranks > 0))
            continue;
        iotide_cali_add_row(builder->profile, builder->paths[blocks->region]);
        iotide_builder_add_channel(builder, "timeseries");
        series->add_more(series->context, blocks->region);
        for (int column = 0; column < COLUMN_COUNT; column++)

            iotide_builder_add(builder, series->attributes[column], rows[i].values[column]);
    }
    free(rows);
    return 0;
}

static bool is_target(const struct iotide_cali_builder *builder,
                      const struct iotide_name_filter *targets, uint32_t region)
{
    const struct iotide_region *paths = builder->job->regions.paths.items;
    if (builder->paths[region] == IOTIDE_NONE || targets)
        return builder->paths[region] != IOTIDE_NONE &&
               iotide_name_filter_matches(targets, paths[region].name);
    while ((region = paths[region].parent) != IOTIDE_NONE)
        if (paths[region].kind == IOTIDE_REGION_TYPE_LOOP)
            return false;
    return true;
}

static void define_columns(struct spot_series *series)
{
    const char *list = series->builder->order->recipe->values[IOTIDE_CALI_OPTION_SERIES_METRICS];
    struct iotide_name_filter *metrics = list ? iotide_name_filter_new(list) : NULL;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        struct iotide_recipe_column column = COLUMNS[i];
        bool is_listed =
            !list || column.option == IOTIDE_CALI_OPTION_COUNT ||
            iotide_name_filter_matches(metrics, iotide_recipe_option_name(column.option)) ||
            (i != IO_TIME && iotide_name_filter_matches(metrics, "io.bytes"));
        /* An explicit list of metrics overrides the recipe's switches. */
        column.option = list ? IOTIDE_CALI_OPTION_COUNT : column.option;
        series->attributes[i] =
            is_listed ? iotide_builder_column(series->builder, column) : IOTIDE_NONE;
    }
    iotide_name_filter_free(metrics);
}

int iotide_build_series(struct iotide_cali_builder *builder,
                        void (*add_more)(void *context, uint32_t region), void *context)
{
    const struct iotide_job *job = builder->job;
    const char *list = builder->order->recipe->values[IOTIDE_CALI_OPTION_SERIES_LOOPS];
    struct iotide_name_filter *targets = list ? iotide_name_filter_new(list) : NULL;
    struct iotide_loop_block *blocks = calloc(job->regions.blocks.count + 1, sizeof *blocks);
    struct spot_series series = {builder, .add_more = add_more, .context = context};
    int result = blocks && (targets || !list) ? 0 : -1;
    int64_t only = builder->order->only_rank;
    size_t count = 0;
    for (size_t i = 0; result == 0 && i < job->regions.blocks.count; i++) {
        const struct iotide_loop_block *block = &job->regions.blocks.items[i];
        if (block->count > 0 && block->process != IOTIDE_NONE &&
            (only < 0 || job->processes.items[block->process].rank == only) &&
            is_target(builder, targets, block->region))
            blocks[count++] = *block;
    }
    if (count)
        qsort(blocks, count, sizeof *blocks, compare_blocks);
    else if (builder->order->tell)
        builder->order->tell("there is no time series, as no such loop marked its iterations");
    define_columns(&series);
    for (size_t first = 0, end = 0; result == 0 && first < count; first = end) {
        while (end < count && blocks[end].region == blocks[first].region)
            end++;
        result = add_loop(&series, blocks + first, end - first);
    }
    iotide_name_filter_free(targets);
    free(blocks);
    return result;
}
