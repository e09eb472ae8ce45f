/* hdf5_chunks.c: selections that use a little of each chunk that they touch. */
#include "analysis/advice/rules.h"
#include "analysis/program.h"

enum {
    LEAST_WASTE = 4,
    USUAL_CACHE = IOTIDE_MIB,
    LEAST_MORE_BYTES = 2,
    LEAST_MORE_CALLS = 8,
    LEAST_CALLS = 8
};

/* One of a dataset's commonest accesses. Extents are in the dataset's order of dimensions. */
struct cut {
    size_t rank;
    double access[IOTIDE_SHAPE_RANK], chunk[IOTIDE_SHAPE_RANK];
    double count, chunks, touched_bytes;
    double waste; /* elements in the chunks touched, for each one selected */
};

static double cell(const struct iotide_column *column, uint32_t row)
{
    return column ? (double)iotide_column_get(column, row) : 0;
}

/* A chunk's D1 is the last dimension. Offsets are not recorded, so an
 * access is taken to begin on a chunk's corner. */
static struct cut cut_of(const struct iotide_layer_view *view, uint32_t row, size_t place)
{
    struct cut cut = {.count = cell(view->counters[IOTIDE_COUNTER_ACCESS1_COUNT + place], row),
                      .chunks = 1,
                      .waste = 1};
    cut.touched_bytes = cell(view->counters[IOTIDE_COUNTER_DATATYPE_SIZE], row);
    while (cut.rank < IOTIDE_SHAPE_RANK &&
           cell(view->counters[IOTIDE_COUNTER_CHUNK_SIZE_D1 + cut.rank], row) > 0)
        cut.rank++;
    if (!cut.rank || cut.count <= 0 ||
        cell(view->counters[IOTIDE_COUNTER_DATASPACE_NDIMS], row) > IOTIDE_SHAPE_RANK)
        return (struct cut){0};
    for (size_t i = 0; i < cut.rank; i++) {
        cut.chunk[i] = cell(view->counters[IOTIDE_COUNTER_CHUNK_SIZE_D1 + cut.rank - 1 - i], row);
        cut.access[i] = cell(view->shapes[place][i], row);
        if (cut.access[i] <= 0)
            return (struct cut){0};
        double across = ceil(cut.access[i] / cut.chunk[i]);
        cut.chunks *= across;
        cut.touched_bytes *= across * cut.chunk[i];
        cut.waste *= across * cut.chunk[i] / cut.access[i];
    }
    return cut;
}

/* The most frequent access that is wasteful; one of no count if there is none. */
static struct cut worst_cut(const struct iotide_layer_view *view, uint32_t row, double least_bytes)
{
    struct cut worst = {0};
    for (size_t place = 0; place < IOTIDE_COMMON_SHAPES; place++) {
        struct cut cut = cut_of(view, row, place);
        if (cut.waste >= LEAST_WASTE && cut.touched_bytes > least_bytes && cut.count > worst.count)
            worst = cut;
    }
    return worst;
}

/* The chunk cache may absorb the waste, which only the layer below can show. */
static bool reaches_storage(const struct iotide_file_stats *file,
                            const struct iotide_file_layer_stats *datasets, size_t direction)
{
    const struct iotide_file_layer_stats *below = file->bottom;
    return iotide_stats_calls(datasets, direction) > 0 &&
           (!below ||
            iotide_stats_bytes(below, direction) >=
                iotide_stats_bytes(datasets, direction) * LEAST_MORE_BYTES ||
            iotide_stats_calls(below, direction) >=
                iotide_stats_calls(datasets, direction) * LEAST_MORE_CALLS);
}

static double least_touched(const struct iotide_file_stats *file)
{
    return file->bottom ? 0 : USUAL_CACHE;
}

bool iotide_cuts_chunks(const struct iotide_file_stats *file, size_t direction)
{
    const struct iotide_file_layer_stats *datasets = iotide_stats_in(file, IOTIDE_LAYER_H5D);
    if (!datasets || !reaches_storage(file, datasets, direction))
        return false;
    double cutting = 0;
    for (size_t at = 0; at < datasets->row_count; at++)
        cutting += worst_cut(datasets->view, datasets->rows[at].row, least_touched(file)).count;
    return cutting >= iotide_max(LEAST_CALLS, iotide_stats_calls(datasets, direction) / 4);
}

static void examine(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    const struct iotide_file_layer_stats *datasets = iotide_stats_in(file, IOTIDE_LAYER_H5D);
    if (!datasets)
        return;
    bool reaches[] = {reaches_storage(file, datasets, IOTIDE_READING),
                      reaches_storage(file, datasets, IOTIDE_WRITING)};
    for (size_t at = 0; at < datasets->row_count; at++) {
        struct cut cut = worst_cut(datasets->view, datasets->rows[at].row, least_touched(file));
        if (!(cut.count > 0))
            continue;
        struct iotide_file_layer_stats one = iotide_stats_of_row(state->context->job, datasets, at);
        struct iotide_cost cost = {.calls = cut.count};
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
            double calls = iotide_stats_calls(&one, direction);
            if (reaches[direction] && calls > 0)
                iotide_cost_share(&cost, direction,
                                  iotide_min(1, cut.count / calls) * (1 - 1 / cut.waste));
        }
        iotide_attribute(state, file, &one, &cost);
    }
}

static const char *shape_text(struct iotide_advice_context *context, const double *extents,
                              size_t rank, const char *joint)
{
    const char *text = "";
    for (size_t i = 0; i < rank; i++)
        text = iotide_advice_printf(context, "%s%s%.0f", text, i ? joint : "", extents[i]);
    return text;
}

/* Each process has a row of its own for the dataset. */
static double count_everywhere(const struct iotide_file_layer_stats *datasets, uint32_t row,
                               const struct cut *cut)
{
    const struct iotide_table *table = datasets->view->table;
    double count = 0;
    for (size_t at = 0; at < datasets->row_count; at++) {
        uint32_t other = datasets->rows[at].row;
        if (iotide_table_object(table, other) != iotide_table_object(table, row))
            continue;
        for (size_t place = 0; place < IOTIDE_COMMON_SHAPES; place++) {
            struct cut its = cut_of(datasets->view, other, place);
            bool is_same = its.rank == cut->rank;
            for (size_t i = 0; is_same && i < its.rank; i++)
                is_same = its.access[i] == cut->access[i];
            count += is_same ? its.count : 0;
        }
    }
    return count;
}

static void conclude(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                     struct iotide_finding *finding)
{
    struct iotide_advice_context *context = state->context;
    const struct iotide_file_layer_stats *datasets = iotide_stats_in(worst, IOTIDE_LAYER_H5D),
                                         *below = worst->bottom;
    uint32_t row = state->top_files[0].row;
    struct cut cut = worst_cut(datasets->view, row, least_touched(worst));
    if (state->calls < LEAST_CALLS)
        return;
    finding->evidence = iotide_advice_printf(
        context,
        "%s accesses of %s each select %s from chunks of %s, and so touch %s (%s) to use %s of "
        "that.",
        iotide_rough_count(count_everywhere(datasets, row, &cut)).text,
        context->job->objects.items[iotide_table_object(datasets->view->table, row)].name,
        shape_text(context, cut.access, cut.rank, "x"),
        shape_text(context, cut.chunk, cut.rank, "x"),
        iotide_count_str(context, cut.chunks, "chunk"), iotide_rough_size(cut.touched_bytes).text,
        iotide_rough_percent(1 / cut.waste).text);
    if (below)
        finding->evidence = iotide_advice_printf(
            context, "%s The file's datasets moved %s, and storage %s.", finding->evidence,
            iotide_size_text(iotide_usage_bytes(&datasets->usage)).text,
            iotide_size_text(iotide_usage_bytes(&below->usage)).text);
    double cache = exp2(ceil(log2(iotide_max(cut.touched_bytes * 2, 16 * IOTIDE_MIB))));
    const char *shape = shape_text(context, cut.access, cut.rank, ", ");
    bool is_python = iotide_runs_python(context->job);
    finding->action = iotide_advice_printf(
        context,
        "Make the dataset with chunks shaped like the access (%s, or several of "
        "those), or go through it a whole chunk at a time. Failing that, give it a "
        "cache that holds what an access touches.",
        is_python ? iotide_advice_printf(context, "chunks=(%s%s) in h5py", shape,
                                         cut.rank == 1 ? "," : "")
                  : iotide_advice_printf(context, "H5Pset_chunk with {%s}", shape));
    double slots = iotide_min(100 * cut.chunks, 1e7) + 1, bytes = iotide_min(cache, 0x1p40);
    finding->snippet =
        is_python
            ? iotide_advice_printf(context,
                                   "h5py.File(path, mode, rdcc_nslots=%.0f, rdcc_nbytes=%.0f)",
                                   slots, bytes)
            : iotide_advice_printf(context, "H5Pset_chunk_cache(dapl, %.0f, %.0f, 0.75);", slots,
                                   bytes);
}

const struct iotide_rule iotide_rule_hdf5_chunks = {examine, conclude};
