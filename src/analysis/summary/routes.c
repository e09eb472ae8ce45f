/* routes.c: asynchronous requests and mapped files. */
#include "analysis/summary/parts.h"

static int64_t sum_of(const struct iotide_summary *summary, enum iotide_layer layer,
                      const char *counter)
{
    return iotide_counter_sum(&summary->job->layers[layer], counter);
}

static struct iotide_asynchrony asynchrony_of(const struct iotide_summary *summary)
{
    const struct iotide_table *table = &summary->job->layers[IOTIDE_LAYER_POSIX];
    const struct iotide_column *depths = iotide_table_find(table, IOTIDE_COUNTER_MAX_QUEUE_DEPTH);
    struct iotide_asynchrony sum = {.reads = sum_of(summary, IOTIDE_LAYER_POSIX, "ASYNC_READS"),
                                    .writes = sum_of(summary, IOTIDE_LAYER_POSIX, "ASYNC_WRITES")};
    sum.mean_depth =
        iotide_known_ratio((double)sum_of(summary, IOTIDE_LAYER_POSIX, "QUEUE_DEPTH_SUM"),
                           (double)iotide_known_sum(sum.reads, sum.writes));
    for (size_t row = 0; depths && row < table->row_count; row++)
        if (iotide_column_get(depths, row) > sum.most_depth)
            sum.most_depth = iotide_column_get(depths, row);
    return sum;
}

int iotide_summarise_routes(struct iotide_summary *summary, size_t most_files)
{
    struct iotide_mapped *mapped = &summary->mapped;
    summary->asynchrony = asynchrony_of(summary);
    mapped->mappings = sum_of(summary, IOTIDE_LAYER_MMAP, "MMAPS");
    mapped->syncs = sum_of(summary, IOTIDE_LAYER_MMAP, "MSYNCS");
    mapped->bytes = sum_of(summary, IOTIDE_LAYER_MMAP, "BYTES_MAPPED");
    if (!summary->job->layers[IOTIDE_LAYER_MMAP].row_count)
        return 0;
    struct iotide_file_query query = {.layers = UINT64_C(1) << IOTIDE_LAYER_MMAP};
    if (iotide_files_of(summary->job, &query, &mapped->files) < 0)
        return -1;
    mapped->top_count =
        mapped->files.rows.count < most_files ? mapped->files.rows.count : most_files;
    return 0;
}
