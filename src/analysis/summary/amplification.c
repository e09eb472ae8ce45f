/* amplification.c: what a library's reads and writes became in the layers below it.
 *
 * Counters do not say which call caused which, so the layers are joined by file.
 */
#include "analysis/summary/steps.h"

static const enum iotide_layer UPPER[] = {IOTIDE_LAYER_H5D, IOTIDE_LAYER_PNETCDF_VAR,
                                          IOTIDE_LAYER_MPIIO};
static const enum iotide_layer LOWER[] = {IOTIDE_LAYER_MPIIO, IOTIDE_LAYER_POSIX,
                                          IOTIDE_LAYER_STDIO};

static void add(struct iotide_flow *flow, const struct iotide_usage *usage, size_t direction)
{
    flow->calls = iotide_known_sum(flow->calls, usage->metrics[IOTIDE_READS + direction]);
    flow->bytes = iotide_known_sum(flow->bytes, usage->metrics[IOTIDE_BYTES_READ + direction]);
    flow->seconds = iotide_known_double_sum(flow->seconds, usage->seconds[direction]);
}

/* Adds one entry per direction for the files that both layers used. */
static int add_pair(struct iotide_summary *summary, enum iotide_layer upper,
                    enum iotide_layer lower)
{
    const struct iotide_flow unknown = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN};
    struct iotide_layer_amplification pair[] = {{upper, lower, IOTIDE_READING, unknown, unknown},
                                                {upper, lower, IOTIDE_WRITING, unknown, unknown}};
    for (uint32_t object = 0; object < summary->job->objects.count; object++) {
        struct iotide_file above, below;
        if (summary->job->objects.items[object].kind != IOTIDE_OBJECT_FILE ||
            !iotide_file_across_layers(&summary->rollup, object, iotide_only_layer(upper),
                                       &above) ||
            !iotide_file_across_layers(&summary->rollup, object, iotide_only_layer(lower), &below))
            continue;
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
            if (above.usage.metrics[IOTIDE_READS + direction] > 0) {
                add(&pair[direction].above, &above.usage, direction);
                add(&pair[direction].below, &below.usage, direction);
            }
        }
    }
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        if (pair[direction].below.calls <= 0)
            continue;
        struct iotide_layer_amplification *added = iotide_push(&summary->amplifications);
        if (!added)
            return -1;
        *added = pair[direction];
    }
    return 0;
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
