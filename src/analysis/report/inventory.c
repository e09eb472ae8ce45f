/* inventory.c: lists each file once, with its times and size, and sorts it into classes. */
#include "analysis/report/inventory.h"

#include <stdlib.h>

#include "base/order.h"

enum { MOST_TIMESTAMPS = 16 };

struct timestamp_columns {
    size_t count;
    const struct iotide_column *columns[MOST_TIMESTAMPS];
};

static struct timestamp_columns timestamps_of(const struct iotide_table *table)
{
    struct timestamp_columns found = {0};
    for (size_t i = 0; i < table->columns.count && found.count < MOST_TIMESTAMPS; i++)
        if (table->columns.items[i]->counter->unit == IOTIDE_UNIT_TIMESTAMP)
            found.columns[found.count++] = &table->columns.items[i]->cells;
    return found;
}

static void add_times(struct iotide_listed_file *file, const struct iotide_file_layer_stats *stats,
                      const struct timestamp_columns *timestamps)
{
    for (size_t i = 0; i < timestamps->count; i++) {
        for (size_t at = 0; at < stats->row_count; at++) {
            double time_s = iotide_column_get_double(timestamps->columns[i], stats->rows[at].row);
            if (time_s > 0 && (file->first_s < 0 || time_s < file->first_s))
                file->first_s = time_s;
            if (time_s > 0 && time_s > file->last_s)
                file->last_s = time_s;
        }
    }
}

/* The layers that count in the job's totals, or the file's lowest layer if none of those used it.
 */
static iotide_layer_set layers_to_list(const struct iotide_rollup *rollup,
                                       const struct iotide_file_stats *file)
{
    for (size_t i = 0; i < file->layer_count; i++)
        if (iotide_has_layer(rollup->counted, file->layers[i].layer))
            return rollup->counted;
    return iotide_only_layer(file->layers[0].layer);
}

/* The highest offset that was used, plus one. Unknown if no layer tells offsets. */
static int64_t size_of(const struct iotide_file_stats *file, iotide_layer_set layers)
{
    double size = IOTIDE_UNKNOWN;
    for (const struct iotide_file_layer_stats *it = file->layers;
         it < file->layers + file->layer_count; it++)
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
            if (iotide_has_layer(layers, it->layer) && iotide_stats_bytes(it, direction) > 0 &&
                it->extents[direction] > size)
                size = it->extents[direction];
    return size < 0x1p63 ? (int64_t)size : INT64_MAX;
}

static void count_in(struct iotide_class_total *total, const struct iotide_file *file, int64_t size)
{
    total->files++;
    iotide_usage_add(&total->usage, &file->usage);
    total->largest = size > total->largest ? size : total->largest;
}

static void classify(struct iotide_class_total *classes, const struct iotide_file *file,
                     int64_t size, const struct iotide_file *mapped)
{
    if (mapped)
        count_in(&classes[IOTIDE_FILE_CLASS_MAPPED], mapped, IOTIDE_UNKNOWN);
    bool read = file->usage.metrics[IOTIDE_BYTES_READ] > 0;
    bool written = file->usage.metrics[IOTIDE_BYTES_WRITTEN] > 0;
    if (written) {
        count_in(&classes[read ? IOTIDE_FILE_CLASS_READ_WRITE : IOTIDE_FILE_CLASS_WRITE_ONLY], file,
                 size);
        count_in(&classes[IOTIDE_FILE_CLASS_CREATED], file, size);
    } else if (iotide_usage_bytes(&file->usage) >= 0 && (read || !mapped)) {
        count_in(&classes[read ? IOTIDE_FILE_CLASS_READ_ONLY : IOTIDE_FILE_CLASS_NO_DATA], file,
                 size);
    }
    count_in(&classes[iotide_file_is_shared(file) ? IOTIDE_FILE_CLASS_SHARED
                                                  : IOTIDE_FILE_CLASS_PRIVATE],
             file, size);
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct iotide_listed_file *a = left, *b = right;
    int64_t a_bytes = iotide_known_sum(iotide_usage_bytes(&a->usage), a->mapped_bytes);
    int64_t b_bytes = iotide_known_sum(iotide_usage_bytes(&b->usage), b->mapped_bytes);
    if (a_bytes != b_bytes)
        return a_bytes < b_bytes ? 1 : -1;
    double a_s = iotide_usage_seconds(&a->usage), b_s = iotide_usage_seconds(&b->usage);
    return a_s != b_s ? (a_s < b_s ? 1 : -1) : iotide_order(a->object, b->object);
}

static int add_file(const struct iotide_rollup *rollup, const struct iotide_file_stats *stats,
                    const struct timestamp_columns *timestamps, struct iotide_inventory *inventory)
{
    struct iotide_file file, mapped;
    iotide_layer_set layers = layers_to_list(rollup, stats);
    iotide_file_across_layers(rollup, stats->index, layers, &file);
    bool is_mapped = iotide_file_across_layers(rollup, stats->index,
                                               iotide_only_layer(IOTIDE_LAYER_MMAP), &mapped);
    struct iotide_listed_file *listed = iotide_push(&inventory->files);
    if (!listed)
        return -1;
    *listed = (struct iotide_listed_file){
        .object = stats->index,
        .kind = file.kind,
        .users = file.members ? file.members : 1, /* a log may not give its ranks */
        .usage = file.usage,
        .mapped_bytes = iotide_usage_bytes(&mapped.usage),
        .is_counted_beneath =
            layers != rollup->counted && rollup->layers[IOTIDE_LAYER_DAOS].counted,
        .first_s = IOTIDE_UNKNOWN,
        .last_s = IOTIDE_UNKNOWN};
    for (size_t i = 0; i < stats->layer_count; i++)
        add_times(listed, &stats->layers[i], &timestamps[stats->layers[i].layer]);
    /* A DFS file's bytes are classed with its DAOS object, and must not be classed twice. */
    if (file.kind == IOTIDE_FILE_PLAIN && !listed->is_counted_beneath)
        classify(inventory->classes, &file, size_of(stats, layers), is_mapped ? &mapped : NULL);
    return 0;
}

int iotide_inventory_of(const struct iotide_summary *summary, struct iotide_inventory *inventory)
{
    const struct iotide_job *job = summary->job;
    struct timestamp_columns timestamps[IOTIDE_LAYER_COUNT];
    struct iotide_file_stats stats;
    *inventory = (struct iotide_inventory){0};
    for (size_t i = 0; i < IOTIDE_FILE_CLASS_COUNT; i++)
        inventory->classes[i] =
            (struct iotide_class_total){0, iotide_usage_unknown(), IOTIDE_UNKNOWN};
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        timestamps[layer] = timestamps_of(&job->layers[layer]);
    int status = 0;
    for (uint32_t object = 0;
         status == 0 && !iotide_job_names_no_files(job) && object < job->objects.count; object++)
        if (iotide_file_stats_of(&summary->rollup, object, &stats))
            status = add_file(&summary->rollup, &stats, timestamps, inventory);
    if (inventory->files.count)
        qsort(inventory->files.items, inventory->files.count, sizeof *inventory->files.items,
              most_bytes_first);
    return status;
}
