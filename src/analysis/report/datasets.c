#include "analysis/report/datasets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct shape_columns {
    const struct iotide_column *dimensions, *bytes, *count;
    const struct iotide_column *lengths[IOTIDE_MOST_EXTENTS], *chunks[IOTIDE_MOST_EXTENTS];
};

static int64_t cell(const struct iotide_column *column, size_t row)
{
    return column ? iotide_column_get(column, row) : IOTIDE_UNKNOWN;
}

/* `lengths` begins with the first dimension, and `chunks` with the last. */
static struct shape_columns columns_of(const struct iotide_table *table, bool is_hdf5)
{
    struct shape_columns columns = {
        .dimensions = iotide_table_find_named(table, is_hdf5 ? "DATASPACE_NDIMS" : "NDIMS"),
        .bytes = iotide_table_find(table, IOTIDE_COUNTER_ACCESS1_ACCESS),
        .count = iotide_table_find(table, IOTIDE_COUNTER_ACCESS1_COUNT)};
    for (int i = 0; i < IOTIDE_MOST_EXTENTS; i++) {
        char name[32];
        snprintf(name, sizeof name, "ACCESS1_LENGTH_D%d",
                 is_hdf5 ? IOTIDE_MOST_EXTENTS - i : i + 1);
        columns.lengths[i] = iotide_table_find_named(table, name);
        snprintf(name, sizeof name, "CHUNK_SIZE_D%d", i + 1);
        columns.chunks[i] = iotide_table_find_named(table, name);
    }
    return columns;
}

static struct iotide_extents extents_of(const struct iotide_column *const *columns, size_t row,
                                        int64_t count, bool is_reversed)
{
    struct iotide_extents extents = {0};
    for (int64_t i = 0; count <= IOTIDE_MOST_EXTENTS && i < count; i++)
        if ((extents.of[extents.count++] = cell(columns[is_reversed ? count - 1 - i : i], row)) <=
            0)
            return (struct iotide_extents){0};
    return extents;
}

static void take_shapes(struct iotide_dataset_use *dataset, const struct shape_columns *columns,
                        size_t row)
{
    int64_t dimensions = cell(columns->dimensions, row);
    if (!dataset->chunk.count)
        dataset->chunk = extents_of(columns->chunks, row, dimensions, true);
    if (cell(columns->count, row) <= dataset->access_count)
        return;
    dataset->access_count = cell(columns->count, row);
    dataset->access_bytes = cell(columns->bytes, row);
    dataset->access = extents_of(columns->lengths, row, dimensions, false);
}

static void compare_shapes(struct iotide_dataset_use *dataset)
{
    bool is_known = dataset->chunk.count && dataset->chunk.count == dataset->access.count;
    dataset->chunks_touched = dataset->chunk_share = is_known ? 1 : IOTIDE_UNKNOWN;
    for (size_t i = 0; is_known && i < dataset->chunk.count; i++) {
        double chunks = (double)dataset->access.of[i] / (double)dataset->chunk.of[i];
        dataset->chunks_touched *= ceil(chunks);
        dataset->chunk_share *= chunks / ceil(chunks);
    }
}

static int add_layer(const struct iotide_job *job, enum iotide_layer layer,
                     struct iotide_dataset_uses *datasets, struct iotide_map *places)
{
    const struct iotide_table *table = &job->layers[layer];
    struct shape_columns columns = columns_of(table, layer == IOTIDE_LAYER_H5D);
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t object = iotide_table_object(table, row);
        uint64_t key = (uint64_t)layer << 32 | object;
        uint32_t place = iotide_map_get(places, key);
        if (place == IOTIDE_NONE) {
            place = (uint32_t)datasets->all.count;
            if (!iotide_push(&datasets->all) || iotide_map_put(places, key, place) < 0)
                return -1;
            datasets->all.items[place] = (struct iotide_dataset_use){
                object, layer, iotide_usage_unknown(), .access_bytes = IOTIDE_UNKNOWN};
        }
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        iotide_usage_add(&datasets->all.items[place].usage, &usage);
        take_shapes(&datasets->all.items[place], &columns, row);
    }
    return 0;
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct iotide_dataset_use *a = left, *b = right;
    int64_t a_bytes = iotide_usage_bytes(&a->usage), b_bytes = iotide_usage_bytes(&b->usage);
    if (a_bytes != b_bytes)
        return a_bytes < b_bytes ? 1 : -1;
    return (a->object > b->object) - (a->object < b->object);
}

int iotide_dataset_uses_of(const struct iotide_job *job, struct iotide_dataset_uses *datasets)
{
    struct iotide_map places = {0};
    *datasets = (struct iotide_dataset_uses){0};
    int status = add_layer(job, IOTIDE_LAYER_H5D, datasets, &places) |
                 add_layer(job, IOTIDE_LAYER_PNETCDF_VAR, datasets, &places);
    iotide_map_free(&places);
    for (size_t i = 0; i < datasets->all.count; i++)
        compare_shapes(&datasets->all.items[i]);
    if (datasets->all.count)
        qsort(datasets->all.items, datasets->all.count, sizeof *datasets->all.items,
              most_bytes_first);
    return status;
}
