/* transfers.c: presents traced calls, timeline bins and record spans as one kind of timed
 * transfer. */
#include "analysis/report/transfers.h"

#include "model/timeline.h"

/* A time beyond this limit can only come from a corrupt input. */
static const double LONGEST_S = 1e12;

struct transfer_scan {
    uint64_t layers;
    iotide_timed_transfer_visitor *visit;
    void *context;
};

static int visit_if_valid(const struct transfer_scan *scan,
                          const struct iotide_timed_transfer *transfer)
{
    const struct iotide_access *access = &transfer->access;
    bool is_valid = access->bytes > 0 && access->start_s > -LONGEST_S &&
                    access->start_s <= access->end_s && access->end_s < LONGEST_S;
    return is_valid ? scan->visit(scan->context, transfer) : 0;
}

static int scan_operations(void *context, const struct iotide_operation *block, size_t count,
                           struct iotide_error *error)
{
    const struct transfer_scan *scan = context;
    for (const struct iotide_operation *it = block; it < block + count; it++) {
        if (!iotide_kind_moves_data(it->kind) || !(scan->layers >> it->layer & 1))
            continue;
        struct iotide_timed_transfer transfer = {
            IOTIDE_FROM_TRACE,
            it->layer,
            it->process,
            it->object,
            {it->start_s, it->end_s, it->offset, it->moved,
             it->kind == IOTIDE_KIND_READ ? IOTIDE_READING : IOTIDE_WRITING}};
        if (visit_if_valid(scan, &transfer) < 0)
            return iotide_fail_memory(error);
    }
    return 0;
}

static int scan_timeline(const struct transfer_scan *scan, const struct iotide_timeline *timeline,
                         enum iotide_activity direction)
{
    const int64_t *bins = iotide_timeline_series(timeline, direction);
    for (size_t bin = 0; bin < timeline->bin_count; bin++) {
        if (bins[bin] <= 0)
            continue;
        struct iotide_span span = iotide_timeline_bin(timeline, bin);
        struct iotide_timed_transfer transfer = {
            IOTIDE_FROM_TIMELINES,
            timeline->layer,
            timeline->process,
            IOTIDE_NONE,
            {span.start_s, span.end_s, IOTIDE_UNKNOWN, bins[bin], direction}};
        if (visit_if_valid(scan, &transfer) < 0)
            return -1;
    }
    return 0;
}

static int scan_records(const struct transfer_scan *scan, const struct iotide_job *job,
                        enum iotide_layer layer, enum iotide_activity direction)
{
    const struct iotide_table *table = &job->layers[layer];
    const struct iotide_column
        *bytes = iotide_table_find(table, iotide_counter_for(IOTIDE_COUNTER_BYTES_READ, direction)),
        *first = iotide_table_find(
            table, iotide_counter_for(IOTIDE_COUNTER_F_READ_START_TIMESTAMP, direction)),
        *last = iotide_table_find(
            table, iotide_counter_for(IOTIDE_COUNTER_F_READ_END_TIMESTAMP, direction));
    for (size_t row = 0; bytes && first && last && row < table->row_count; row++) {
        struct iotide_timed_transfer transfer = {
            IOTIDE_FROM_SPANS,
            layer,
            iotide_table_process(table, row),
            iotide_table_object(table, row),
            {iotide_column_get_double(first, row), iotide_column_get_double(last, row),
             IOTIDE_UNKNOWN, iotide_column_get(bytes, row), direction}};
        if (transfer.access.start_s >= 0 && transfer.access.end_s > 0 &&
            visit_if_valid(scan, &transfer) < 0)
            return -1;
    }
    return 0;
}

int iotide_for_each_transfer(const struct iotide_job *job, enum iotide_time_source source,
                             uint64_t layers, iotide_timed_transfer_visitor *visit, void *context,
                             struct iotide_error *error)
{
    struct transfer_scan scan = {layers, visit, context};
    if (source == IOTIDE_FROM_TRACE)
        return layers ? iotide_trace_scan(&job->trace, scan_operations, &scan, error) : 0;
    int status = 0;
    for (enum iotide_activity direction = 0; direction <= IOTIDE_WRITING; direction++) {
        for (size_t i = 0; source == IOTIDE_FROM_TIMELINES && i < job->timelines.count; i++)
            if (layers >> job->timelines.items[i].layer & 1)
                status |= scan_timeline(&scan, &job->timelines.items[i], direction);
        for (enum iotide_layer it = 0; source == IOTIDE_FROM_SPANS && it < IOTIDE_LAYER_COUNT; it++)
            if (layers >> it & 1)
                status |= scan_records(&scan, job, it, direction);
    }
    return status < 0 ? iotide_fail_memory(error) : 0;
}
