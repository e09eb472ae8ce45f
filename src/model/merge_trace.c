/* merge_trace.c: the merged job's trace. It scans the inputs' traces one after another, and
 * translates each operation's indexes and times as it passes; no trace is copied. */
#include <stdlib.h>

#include "model/merger.h"

struct merged_trace {
    struct iotide_merged_part *parts;
    size_t count;
    struct iotide_filter window;
};

struct merged_trace_scan {
    const struct merged_trace *source;
    const struct iotide_merged_part *part;
    iotide_trace_visitor *visit;
    void *context;
};

static int translate(void *context, const struct iotide_operation *block, size_t count,
                     struct iotide_error *error)
{
    const struct merged_trace_scan *relay = context;
    struct iotide_operation kept[512];
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct iotide_operation operation = block[i];
        operation.object = relay->part->objects[operation.object];
        if (operation.region)
            operation.region = relay->part->regions[operation.region];
        operation.process = iotide_merged_process(relay->part, operation.process);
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
    const struct merged_trace *source = opaque;
    for (size_t i = 0; i < source->count; i++) {
        struct merged_trace_scan relay = {source, &source->parts[i], visit, context};
        if (relay.part->job &&
            iotide_trace_scan(&relay.part->job->trace, translate, &relay, error) < 0)
            return -1;
    }
    return 0;
}

void iotide_merged_part_release(struct iotide_merged_part *part)
{
    iotide_job_free(part->is_borrowed ? NULL : part->job);
    free(part->objects);
    free(part->regions);
    part->job = NULL;
    part->objects = part->regions = NULL;
}

void iotide_merged_parts_free(struct iotide_merged_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        iotide_merged_part_release(&parts[i]);
    free(parts);
}

static void release(void *opaque)
{
    struct merged_trace *source = opaque;
    iotide_merged_parts_free(source->parts, source->count);
    free(source);
}

int iotide_merge_traces(struct iotide_merger *merger)
{
    if (!merger->parts_with_trace)
        return 0;
    struct merged_trace *source = malloc(sizeof *source);
    if (!source)
        return -1;
    *source = (struct merged_trace){
        merger->parts.items,
        merger->parts.count,
        {.since_s = merger->filter.since_s, .until_s = merger->filter.until_s}};
    memset(&merger->parts, 0, sizeof merger->parts);
    merger->job->trace.scan = scan;
    merger->job->trace.release = release;
    merger->job->trace.source = source;
    return 0;
}
