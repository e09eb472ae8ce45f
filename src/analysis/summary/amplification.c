/* amplification.c: what a library's reads and writes became in the layers below it.
 *
 * Counters do not say which call caused which, so the layers are joined by file.
 */
#include <stdlib.h>

#include "analysis/holders.h"
#include "analysis/summary/parts.h"

static const enum iotide_layer UPPER[] = {IOTIDE_LAYER_H5D, IOTIDE_LAYER_PNETCDF_VAR,
                                          IOTIDE_LAYER_MPIIO};
static const enum iotide_layer LOWER[] = {IOTIDE_LAYER_MPIIO, IOTIDE_LAYER_POSIX,
                                          IOTIDE_LAYER_STDIO};
static const enum iotide_metric CALLS[] = {IOTIDE_READS, IOTIDE_WRITES};
static const enum iotide_metric BYTES[] = {IOTIDE_BYTES_READ, IOTIDE_BYTES_WRITTEN};

static void add(struct iotide_flow *flow, const struct iotide_usage *usage, size_t direction)
{
    flow->calls = iotide_known_sum(flow->calls, usage->metrics[CALLS[direction]]);
    flow->bytes = iotide_known_sum(flow->bytes, usage->metrics[BYTES[direction]]);
    flow->seconds = iotide_known_double_sum(flow->seconds, usage->seconds[direction]);
}

/* `used` is all zero, and has room for a bit a direction for each object. */
static void join(const struct iotide_job *job, const struct iotide_map *files, uint8_t *used,
                 struct iotide_layer_amplification pair[IOTIDE_DIRECTION_COUNT])
{
    const struct iotide_table *upper = &job->layers[pair->upper],
                              *lower = &job->layers[pair->lower];
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, pair->upper, &reader);
    for (size_t row = 0; row < upper->row_count; row++) {
        uint32_t file =
            iotide_holder_of(files, job->objects.items[iotide_table_object(upper, row)].name);
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        for (size_t way = 0; file != IOTIDE_NONE && way < IOTIDE_DIRECTION_COUNT; way++) {
            if (usage.metrics[CALLS[way]] <= 0)
                continue;
            used[file] |= (uint8_t)(1 << way);
            add(&pair[way].above, &usage, way);
        }
    }
    iotide_usage_reader_for(job, pair->lower, &reader);
    for (size_t row = 0; row < lower->row_count; row++) {
        unsigned ways = used[iotide_table_object(lower, row)];
        if (!ways)
            continue;
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++)
            if (ways >> way & 1)
                add(&pair[way].below, &usage, way);
    }
}

static int add_pair(struct iotide_summary *summary, enum iotide_layer upper,
                    enum iotide_layer lower)
{
    const struct iotide_job *job = summary->job;
    const struct iotide_flow unknown = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN};
    struct iotide_layer_amplification pair[] = {{upper, lower, IOTIDE_READING, unknown, unknown},
                                                {upper, lower, IOTIDE_WRITING, unknown, unknown}};
    struct iotide_map files = {0};
    uint8_t *used = calloc(job->objects.count + 1, 1);
    int result = used ? iotide_index_files(job, lower, &files) : -1;
    if (result == 0)
        join(job, &files, used, pair);
    for (size_t way = 0; result == 0 && way < IOTIDE_DIRECTION_COUNT; way++) {
        if (pair[way].below.calls <= 0)
            continue;
        struct iotide_layer_amplification *added = iotide_push(&summary->amplifications);
        if (added)
            *added = pair[way];
        else
            result = -1;
    }
    iotide_map_free(&files);
    free(used);
    return result;
}

int iotide_summarise_amplifications(struct iotide_summary *summary)
{
    const struct iotide_table *layers = summary->job->layers;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(UPPER); i++)
        for (size_t k = 0; k < IOTIDE_COUNT_OF(LOWER); k++)
            if (UPPER[i] != LOWER[k] && layers[UPPER[i]].row_count && layers[LOWER[k]].row_count &&
                add_pair(summary, UPPER[i], LOWER[k]) < 0)
                return -1;
    return 0;
}
