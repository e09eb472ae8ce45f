/* merge_trace.c: the traces of the inputs, one after another, as the merged job's trace. */
#include <stdlib.h>

#include "model/merger.h"

struct source {
    struct iotide_merged_part *parts;
    size_t count;
    struct iotide_filter window;
};

struct relay {
    const struct source *source;
    const struct iotide_merged_part *part;
    iotide_trace_visitor *visit;
    void *context;
};

static int translate(void *context, const struct iotide_operation *block, size_t count,
                     struct iotide_error *error)
{
    const struct relay *relay = context;
    struct iotide_operation kept[512];
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct iotide_operation operation = block[i];
        operation.object = relay->part->objects[operation.object];
        if (operation.region)
            operation.region = relay->part->regions[operation.region];
        operation.process += (uint32_t)relay->part->processes.first;
        operation.start_s += relay->part->shift_s;
        operation.end_s += relay->part->shift_s;
        if (operation.object != IOTIDE_NONE &&
            iotide_filter_overlaps(&relay->source->window, operation.start_s, operation.end_s))
            kept[kept_count++] = operation;
        if (kept_count == IOTIDE_COUNT_OF(kept) || (kept_count && i + 1 == count)) {
            if (relay->visit(relay->context, kept, kept_count, error) < 0)
                return -1;
            kept_count = 0;
        }
    }
    return 0;
}

static int scan(void *opaque, iotide_trace_visitor *visit, void *context,
                struct iotide_error *error)
{
    const struct source *source = opaque;
    for (size_t i = 0; i < source->count; i++) {
        struct relay relay = {source, &source->parts[i], visit, context};
        if (relay.part->job &&
            iotide_trace_scan(&relay.part->job->trace, translate, &relay, error) < 0)
            return -1;
    }
    return 0;
}

void iotide_merged_parts_free(struct iotide_merged_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!parts[i].is_borrowed)
            iotide_job_free(parts[i].job);
        free(parts[i].objects);
        free(parts[i].regions);
    }
    free(parts);
}

static void release(void *opaque)
{
    struct source *source = opaque;
    iotide_merged_parts_free(source->parts, source->count);
    free(source);
}

int iotide_merge_traces(struct iotide_merger *merger)
{
    if (!merger->parts_with_trace)
        return 0;
    struct source *source = malloc(sizeof *source);
    if (!source)
        return -1;
    *source = (struct source){
        merger->parts.items,
        merger->parts.count,
        {.since_s = merger->filter.since_s, .until_s = merger->filter.until_s},
    };
    memset(&merger->parts, 0, sizeof merger->parts);
    merger->job->trace.scan = scan;
    merger->job->trace.release = release;
    merger->job->trace.source = source;
    return 0;
}
