/* regions.c: writes and reads the sections that hold code regions. */
#include "formats/log/sections.h"

/* An item refers only to the sections above its own. */
#define SECTIONS(X)                                         \
    X("regions", path, job->regions.paths.count)            \
    X("region-metrics", metric, job->regions.columns.count) \
    X("region-rows", row, job->regions.rows.count)          \
    X("loop-blocks", block, job->regions.blocks.count)      \
    X("last-regions", last, job->regions.paths.count ? job->processes.count : 0)

static void put_path(struct iotide_buffer *out, const struct iotide_job *job, size_t index)
{
    const struct iotide_region *region = &job->regions.paths.items[index];
    iotide_log_put_text(out, region->name);
    iotide_log_put_signed(out, (int32_t)region->parent);
    iotide_buffer_u8(out, (uint8_t)region->kind);
}

static const char *read_path(struct iotide_cursor *in, void *context)
{
    struct iotide_job *job = context;
    const char *name = iotide_log_text(in);
    int64_t parent = iotide_log_signed(in);
    unsigned kind = iotide_cursor_u8(in);
    size_t next = job->regions.paths.count;
    if (!next && parent == -1)
        return iotide_job_start_regions(job) < 0 ? IOTIDE_LOG_NO_MEMORY : NULL;
    if ((uint64_t)parent >= next)
        return "a region comes before its parent";
    uint32_t index = iotide_job_region(job, (uint32_t)parent, name, kind);
    if (index == IOTIDE_NONE)
        return IOTIDE_LOG_NO_MEMORY;
    if (kind >= IOTIDE_REGION_TYPE_COUNT)
        job->regions.paths.items[index].kind = IOTIDE_REGION_TYPE_PLAIN;
    return index == next ? NULL : "two regions have the same path";
}

static void put_metric(struct iotide_buffer *out, const struct iotide_job *job, size_t index)
{
    const struct iotide_region_metric *metric = &job->regions.columns.items[index].metric;
    iotide_log_put_text(out, metric->name);
    iotide_log_put_text(out, metric->alias);
    iotide_log_put_text(out, metric->unit);
    iotide_buffer_u8(out, (uint8_t)metric->type);
    iotide_buffer_u8(out, (uint8_t)metric->measure);
    iotide_buffer_u8(out, (uint8_t)metric->scope);
    iotide_buffer_u8(out, (uint8_t)metric->statistic);
    iotide_buffer_varint(out, metric->source_flags);
}

static const char *read_metric(struct iotide_cursor *in, void *context)
{
    struct iotide_job *job = context;
    struct iotide_region_metric metric = {.measure = IOTIDE_MEASURE_OTHER};
    metric.name = iotide_log_text(in);
    metric.alias = iotide_log_text(in);
    metric.unit = iotide_log_text(in);
    unsigned type = iotide_cursor_u8(in), measure = iotide_cursor_u8(in);
    unsigned scope = iotide_cursor_u8(in), statistic = iotide_cursor_u8(in);
    metric.source_flags = (uint32_t)iotide_cursor_varint(in);
    metric.type = type <= IOTIDE_CELL_TEXT ? type : IOTIDE_CELL_INTEGER;
    if (type <= IOTIDE_CELL_TEXT && scope < IOTIDE_SCOPE_COUNT &&
        statistic <= IOTIDE_SUM_OF_RANKS) {
        metric.measure = measure < IOTIDE_MEASURE_COUNT ? measure : IOTIDE_MEASURE_OTHER;
        metric.scope = scope;
        metric.statistic = statistic;
    }
    size_t next = job->regions.columns.count;
    if (next == IOTIDE_MOST_REGION_METRICS)
        return "regions have more than 4,096 metrics";
    uint32_t index = iotide_job_region_column(job, &metric);
    if (index == IOTIDE_NONE)
        return IOTIDE_LOG_NO_MEMORY;
    return index == next ? NULL : "two metrics have the same name";
}

static void put_place(struct iotide_buffer *out, uint32_t region, uint32_t process)
{
    iotide_buffer_varint(out, region);
    iotide_log_put_signed(out, (int32_t)process);
}

static const char *read_place(struct iotide_cursor *in, const struct iotide_job *job,
                              uint32_t *region, uint32_t *process)
{
    uint64_t stored_region = iotide_cursor_varint(in);
    int64_t stored_process = iotide_log_signed(in);
    *region = (uint32_t)stored_region;
    *process = (uint32_t)stored_process;
    if (stored_region >= job->regions.paths.count)
        return "an item is of a region that the log lacks";
    if (stored_process != -1 && (uint64_t)stored_process >= job->processes.count)
        return "an item is of a process that the log lacks";
    return NULL;
}

static void put_row(struct iotide_buffer *out, const struct iotide_job *job, size_t row)
{
    put_place(out, job->regions.rows.items[row].region, job->regions.rows.items[row].process);
    for (size_t i = 0; i < job->regions.columns.count; i++) {
        const struct iotide_region_column *column = &job->regions.columns.items[i];
        if (!iotide_region_cell_exists(column, row))
            continue;
        iotide_buffer_varint(out, i + 1);
        iotide_log_put_signed(out, iotide_column_get(&column->cells, row));
    }
    iotide_buffer_u8(out, 0);
}

static const char *read_row(struct iotide_cursor *in, void *context)
{
    struct iotide_job *job = context;
    uint32_t region, process;
    const char *fault = read_place(in, job, &region, &process);
    if (fault)
        return fault;
    if (!iotide_region_table_has_room(&job->regions))
        return "the table of regions has too many cells";
    uint32_t row = iotide_job_add_region_row(job, region, process);
    for (uint64_t column; row != IOTIDE_NONE && (column = iotide_cursor_varint(in));) {
        if (column > job->regions.columns.count)
            return "a cell is of a metric that the log lacks";
        if (iotide_job_set_region_cell(job, row, (uint32_t)column - 1, iotide_log_signed(in)) < 0)
            return IOTIDE_LOG_NO_MEMORY;
    }
    return row == IOTIDE_NONE ? IOTIDE_LOG_NO_MEMORY : NULL;
}

static void put_block(struct iotide_buffer *out, const struct iotide_job *job, size_t index)
{
    const struct iotide_loop_block *block = &job->regions.blocks.items[index];
    put_place(out, block->region, block->process);
    iotide_log_put_signed(out, block->first);
    iotide_log_put_signed(out, block->count);
    iotide_buffer_f64(out, block->start_s);
    iotide_buffer_f64(out, block->time_s);
    iotide_buffer_f64(out, block->shortest_s);
    iotide_buffer_f64(out, block->longest_s);
    iotide_buffer_f64(out, block->io_s);
    iotide_log_put_signed(out, block->bytes_read);
    iotide_log_put_signed(out, block->bytes_written);
}

static const char *read_block(struct iotide_cursor *in, void *context)
{
    struct iotide_job *job = context;
    struct iotide_loop_block *block = iotide_push(&job->regions.blocks);
    if (!block)
        return IOTIDE_LOG_NO_MEMORY;
    const char *fault = read_place(in, job, &block->region, &block->process);
    block->first = iotide_log_signed(in);
    block->count = iotide_log_signed(in);
    block->start_s = iotide_cursor_f64(in);
    block->time_s = iotide_cursor_f64(in);
    block->shortest_s = iotide_cursor_f64(in);
    block->longest_s = iotide_cursor_f64(in);
    block->io_s = iotide_cursor_f64(in);
    block->bytes_read = iotide_log_signed(in);
    block->bytes_written = iotide_log_signed(in);
    return fault;
}

static void put_last(struct iotide_buffer *out, const struct iotide_job *job, size_t process)
{
    put_place(out, job->processes.items[process].region, (uint32_t)process);
}

static const char *read_last(struct iotide_cursor *in, void *context)
{
    struct iotide_job *job = context;
    uint32_t region, process;
    const char *fault = read_place(in, job, &region, &process);
    if (!fault && process != IOTIDE_NONE)
        job->processes.items[process].region = region;
    return fault;
}

static const struct iotide_log_list CODECS[] = {SECTIONS(IOTIDE_LOG_LIST)};

void iotide_log_write_regions(struct iotide_log_writer *writer, const struct iotide_job *job)
{
    const size_t counts[] = {SECTIONS(IOTIDE_LOG_LIST_COUNT)};
    iotide_log_write_items(writer, job, CODECS, counts, IOTIDE_COUNT_OF(CODECS));
}

int iotide_log_read_regions(struct iotide_log_reader *reader, struct iotide_job *job)
{
    for (size_t list = 0; list < IOTIDE_COUNT_OF(CODECS); list++)
        if (iotide_log_read_items(reader, CODECS[list].section, CODECS[list].read, job) < 0)
            return -1;
    return 0;
}
