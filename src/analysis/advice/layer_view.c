#include "analysis/advice/layer_view.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/fixed_text.h"

static void find_shapes(struct iotide_layer_view *view)
{
    char name[32];
    for (int dimension = 0; dimension < IOTIDE_SHAPE_RANK; dimension++) {
        snprintf(name, sizeof name, "CHUNK_SIZE_D%d", dimension + 1);
        view->chunk[dimension] = iotide_table_find_named(view->table, name);
    }
    for (int place = 0; place < IOTIDE_COMMON_SHAPES; place++) {
        snprintf(name, sizeof name, "ACCESS%d_COUNT", place + 1);
        view->shapes[place].count = iotide_table_find_named(view->table, name);
        for (int dimension = 0; dimension < IOTIDE_SHAPE_RANK; dimension++) {
            snprintf(name, sizeof name, "ACCESS%d_LENGTH_D%d", place + 1, dimension + 1);
            view->shapes[place].lengths[dimension] = iotide_table_find_named(view->table, name);
        }
    }
}

/* Libraries call their bins SIZE_READ_AGG_0_100 and so on. */
#define BIN_SUFFIX(suffix, limit) suffix,
static void place_size_bin(const char *suffix, const struct iotide_column *cells,
                           const struct iotide_column **bins)
{
    static const char *const SUFFIXES[] = {IOTIDE_SIZE_BINS(BIN_SUFFIX)};
    suffix += iotide_starts_with(suffix, "AGG_") ? strlen("AGG_") : 0;
    for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
        if (strcmp(suffix, SUFFIXES[bin]) == 0)
            bins[bin] = cells;
}

#define CLUE_NAME(name) #name,
static void place_column(struct iotide_layer_view *view, const struct iotide_counter_column *column)
{
    static const char *const CLUES[] = {IOTIDE_CLUES(CLUE_NAME)};
    const char *name = column->name;
    uint64_t ns;
    if (iotide_starts_with(name, "SIZE_READ_"))
        place_size_bin(name + strlen("SIZE_READ_"), &column->cells, view->sizes[IOTIDE_READING]);
    else if (iotide_starts_with(name, "SIZE_WRITE_"))
        place_size_bin(name + strlen("SIZE_WRITE_"), &column->cells, view->sizes[IOTIDE_WRITING]);
    else if (iotide_starts_with(name, "WRITE_LATENCY_") &&
             iotide_parse_decimal(name + strlen("WRITE_LATENCY_"), &ns))
        view->write_latencies[iotide_latency_bin(ns)] = &column->cells;
    for (size_t i = 0; i < IOTIDE_CLUE_COUNT; i++)
        if (*name == *CLUES[i] && strcmp(name, CLUES[i]) == 0)
            view->clues[i] = &column->cells;
}

struct iotide_layer_view *iotide_layer_view_of(const struct iotide_job *job,
                                               enum iotide_layer layer)
{
    struct iotide_layer_view *view = calloc(1, sizeof *view);
    if (!view)
        return NULL;
    view->table = &job->layers[layer];
    view->is_storage = iotide_layer_role(layer) == IOTIDE_ROLE_STORAGE;
    iotide_usage_reader_for(job, layer, &view->reader);
    for (size_t i = 0; i < view->table->columns.count; i++)
        place_column(view, view->table->columns.items[i]);
    for (size_t i = 0; i < IOTIDE_CLUE_COUNT; i++)
        view->is_blank[i] = view->clues[i] && iotide_column_is_blank(view->clues[i]);
    if (layer == IOTIDE_LAYER_H5D)
        find_shapes(view);
    return view;
}
