/* datasets.c: adds up each dataset's rows, and compares its commonest access with its chunks. */
#include "analysis/report/datasets.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

static struct iotide_extents extents_of(const struct iotide_column *const *columns, size_t row,
                                        int64_t count, bool is_reversed)
{
    struct iotide_extents extents = {0};
    for (int64_t i = 0; count <= IOTIDE_SHAPE_RANK && i < count; i++)
        if ((extents.of[extents.count++] =
                 iotide_column_get_or(columns[is_reversed ? count - 1 - i : i], row, 0)) <= 0)
            return (struct iotide_extents){0};
    return extents;
}

static void take_shapes(struct iotide_dataset_stats *dataset, const struct iotide_layer_view *view,
                        size_t row)
{
    int64_t dimensions = iotide_row_int(
        view, row,
        view->layer == IOTIDE_LAYER_H5D ? IOTIDE_COUNTER_DATASPACE_NDIMS : IOTIDE_COUNTER_NDIMS);
    int64_t count = iotide_row_int(view, row, IOTIDE_COUNTER_ACCESS1_COUNT);
    /* CHUNK_SIZE_D1 is the last dimension, so chunk sizes are read in reverse. */
    if (!dataset->chunk.count)
        dataset->chunk =
            extents_of(&view->counters[IOTIDE_COUNTER_CHUNK_SIZE_D1], row, dimensions, true);
    if (count <= dataset->access_count)
        return;
    dataset->access_count = count;
    dataset->access_bytes = iotide_row_int(view, row, IOTIDE_COUNTER_ACCESS1_ACCESS);
    dataset->access = extents_of(view->shapes[0], row, dimensions, false);
}

static void compare_shapes(struct iotide_dataset_stats *dataset)
{
    bool is_known = dataset->chunk.count && dataset->chunk.count == dataset->access.count;
    dataset->chunks_touched = dataset->chunk_share = is_known ? 1 : IOTIDE_UNKNOWN;
    for (size_t i = 0; is_known && i < dataset->chunk.count; i++) {
        double chunks = (double)dataset->access.of[i] / (double)dataset->chunk.of[i];
        dataset->chunks_touched *= ceil(chunks);
        dataset->chunk_share *= chunks / ceil(chunks);
    }
}

static int add_rows(const struct iotide_rollup *rollup, struct iotide_dataset_list *datasets,
                    struct iotide_map *index_by_key)
{
    for (struct iotide_row_cursor it = {0}; iotide_next_row(rollup, IOTIDE_DATASET_LAYERS, &it);) {
        uint64_t key = (uint64_t)it.layer << 32 | it.object;
        uint32_t index = iotide_map_get(index_by_key, key);
        if (index == IOTIDE_NONE) {
            index = (uint32_t)datasets->all.count;
            if (!iotide_push(&datasets->all) || iotide_map_put(index_by_key, key, index) < 0)
                return -1;
            datasets->all.items[index] = (struct iotide_dataset_stats){
                it.object, it.layer, iotide_usage_unknown(), .access_bytes = IOTIDE_UNKNOWN};
        }
        iotide_usage_add(&datasets->all.items[index].usage, &it.usage);
        take_shapes(&datasets->all.items[index], rollup->views[it.layer], it.row);
    }
    return 0;
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct iotide_dataset_stats *a = left, *b = right;
    int64_t a_bytes = iotide_usage_bytes(&a->usage), b_bytes = iotide_usage_bytes(&b->usage);
    if (a_bytes != b_bytes)
        return a_bytes < b_bytes ? 1 : -1;
    return iotide_order(a->object, b->object);
}

int iotide_dataset_list_of(const struct iotide_rollup *rollup, struct iotide_dataset_list *datasets)
{
    struct iotide_map index_by_key = {0};
    *datasets = (struct iotide_dataset_list){0};
    int status = add_rows(rollup, datasets, &index_by_key);
    iotide_map_free(&index_by_key);
    for (size_t i = 0; i < datasets->all.count; i++)
        compare_shapes(&datasets->all.items[i]);
    if (datasets->all.count)
        qsort(datasets->all.items, datasets->all.count, sizeof *datasets->all.items,
              most_bytes_first);
    return status;
}
