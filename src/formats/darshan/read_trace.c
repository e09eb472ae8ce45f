/* read_trace.c: presents Darshan's extended tracing (DXT) modules as the job's trace. Nothing is
 * kept in memory: each scan decodes them again. A first scan, with no visitor, describes the trace:
 * it adds the files, processes and hosts that occur to the job. */
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/darshan/reader.h"

/* A scan cannot add processes, so every rank gets one in advance. The rank count is untrusted:
 * above this limit the trace is scanned once instead, to find the ranks that occur. */
enum { MOST_RANKS_ON_TRUST = 1 << 16, BLOCK_OPERATIONS = 1024 };

struct dxt_source {
    struct iotide_darshan_file file;
    struct iotide_darshan_extent extents[IOTIDE_DARSHAN_MODULES];
    unsigned versions[IOTIDE_DARSHAN_MODULES];
    int64_t rank_count;
    struct iotide_map process_by_rank;
    struct iotide_map object_by_id; /* a copy, as the job's ids may be changed */
    struct iotide_job *job;
    bool described;
};

struct dxt_scan {
    struct dxt_source *source;
    const struct iotide_darshan_module *module;
    unsigned version;
    struct iotide_darshan_region *region;
    struct iotide_error *error;
    iotide_trace_visitor *visit; /* NULL when describing */
    void *context;
    size_t count;
    struct iotide_operation block[BLOCK_OPERATIONS];
};

static int flush(struct dxt_scan *scan)
{
    size_t count = scan->count;
    scan->count = 0;
    return count && scan->visit ? scan->visit(scan->context, scan->block, count, scan->error) : 0;
}

/* A segment is an offset, a length, a start, an end and, in the newest version, a thread. */
static int read_segments(struct dxt_scan *scan, struct iotide_operation operation, uint64_t count)
{
    bool has_thread = scan->version == scan->module->newest;
    bool has_offset = scan->module->traced != IOTIDE_LAYER_MPIIO || scan->version > 1;
    for (; count > 0; count--) {
        struct iotide_cursor segment;
        if (iotide_darshan_take(scan->region, has_thread ? 40 : 32, &segment) < 0)
            return -1;
        int64_t offset = (int64_t)iotide_cursor_u64(&segment);
        operation.offset = has_offset ? offset : IOTIDE_UNKNOWN;
        operation.moved = (int64_t)iotide_cursor_u64(&segment);
        operation.start_s = iotide_cursor_f64(&segment);
        operation.end_s = iotide_cursor_f64(&segment);
        operation.thread = has_thread ? iotide_cursor_u64(&segment) : 0;
        if (!isfinite(operation.start_s) || !isfinite(operation.end_s))
            return iotide_darshan_fail(scan->region, "an operation's time is not a number");
        scan->block[scan->count++] = operation;
        if (scan->count == BLOCK_OPERATIONS && flush(scan) < 0)
            return -1;
    }
    return 0;
}

/* A row for each record keeps their order, and keeps records that have no operations. */
static int describe_record(struct dxt_scan *scan, struct iotide_darshan_key key, const char *host)
{
    struct dxt_source *source = scan->source;
    struct iotide_job *job = source->job;
    uint32_t object = iotide_job_object(job, key.id, "", IOTIDE_OBJECT_FILE);
    uint32_t process = iotide_process_of_rank(job, &source->process_by_rank, key.rank);
    if (object == IOTIDE_NONE || process == IOTIDE_NONE ||
        iotide_map_put(&source->object_by_id, key.id, object) < 0 ||
        iotide_table_add_row(&job->layers[scan->module->layer], object, process) == IOTIDE_NONE)
        return -1;
    if (*job->processes.items[process].host)
        return 0;
    host = iotide_arena_text(&job->arena, host, strnlen(host, IOTIDE_DARSHAN_HOST_BYTES));
    if (!host)
        return -1;
    job->processes.items[process].host = host;
    return 0;
}

/* After its key, a record has a flag for sharing, a host, and counts of writes and of reads. */
static int read_record(void *context)
{
    struct dxt_scan *scan = context;
    struct dxt_source *source = scan->source;
    struct iotide_darshan_key key;
    struct iotide_cursor head;
    if (iotide_darshan_take_key(scan->region, source->rank_count, &key) < 0 ||
        iotide_darshan_take(scan->region, 3 * 8 + IOTIDE_DARSHAN_HOST_BYTES, &head) < 0)
        return -1;
    if (key.rank < 0)
        return iotide_darshan_fail(scan->region, "a record belongs to no rank");
    if (!scan->visit && describe_record(scan, key, (const char *)head.bytes + 8) < 0)
        return iotide_fail_memory(scan->error);
    iotide_cursor_take(&head, 8 + IOTIDE_DARSHAN_HOST_BYTES);
    uint64_t writes = iotide_cursor_u64(&head), reads = iotide_cursor_u64(&head);
    struct iotide_operation operation = {
        .asked = IOTIDE_UNKNOWN,
        .process = iotide_map_get(&source->process_by_rank, (uint64_t)key.rank),
        .object = iotide_map_get(&source->object_by_id, key.id),
        .layer = (uint8_t)scan->module->traced,
        .kind = IOTIDE_KIND_WRITE};
    if (operation.object == IOTIDE_NONE || operation.process == IOTIDE_NONE)
        return iotide_darshan_fail(scan->region, "record %" PRIu64 " has no name", key.id);
    if (read_segments(scan, operation, writes) < 0)
        return -1;
    operation.kind = IOTIDE_KIND_READ;
    return read_segments(scan, operation, reads);
}

static int read_region(struct dxt_scan *scan, int slot)
{
    scan->module = &iotide_darshan_modules[slot];
    scan->version = scan->source->versions[slot];
    scan->region = iotide_darshan_open_region(&scan->source->file, scan->source->extents[slot],
                                              scan->module->name, scan->error);
    int result = scan->region ? iotide_darshan_each(scan->region, read_record, scan) : -1;
    iotide_darshan_close_region(scan->region);
    return result;
}

static int scan_source(void *source, iotide_trace_visitor *visit, void *context,
                       struct iotide_error *error)
{
    struct dxt_scan scan = {.source = source, .error = error, .visit = visit, .context = context};
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++)
        if (scan.source->extents[slot].length && read_region(&scan, slot) < 0)
            return -1;
    return flush(&scan);
}

static int describe_source(void *opaque, struct iotide_error *error)
{
    struct dxt_source *source = opaque;
    bool described = source->described;
    source->described = true;
    return described ? 0 : scan_source(source, NULL, NULL, error);
}

static void release_source(void *opaque)
{
    struct dxt_source *source = opaque;
    if (source->file.fd >= 0)
        close(source->file.fd);
    iotide_map_free(&source->process_by_rank);
    iotide_map_free(&source->object_by_id);
    free(source);
}

static int index_job(struct dxt_source *source)
{
    struct iotide_job *job = source->job;
    for (uint32_t i = 0; i < job->objects.count; i++)
        if (iotide_map_put(&source->object_by_id, job->objects.items[i].id, i) < 0)
            return -1;
    for (int64_t rank = 0; job->rank_count <= MOST_RANKS_ON_TRUST && rank < job->rank_count; rank++)
        if (iotide_process_of_rank(job, &source->process_by_rank, rank) == IOTIDE_NONE)
            return -1;
    return 0;
}

int iotide_darshan_attach_trace(struct iotide_darshan_reader *reader)
{
    struct iotide_job *job = reader->job;
    struct dxt_source found = {.file = reader->file, .rank_count = job->rank_count, .job = job};
    bool exists = false;
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++) {
        if (iotide_darshan_modules[slot].shape != IOTIDE_DARSHAN_TRACE)
            continue;
        found.extents[slot] = reader->extents[slot];
        found.versions[slot] = reader->origin.slots[slot].version;
        exists = exists || reader->extents[slot].length;
        if (reader->origin.slots[slot].partial)
            job->trace.lost = IOTIDE_UNKNOWN;
    }
    if (!exists)
        return 0;
    found.file.path = iotide_job_text(job, reader->file.path);
    struct dxt_source *source = found.file.path ? malloc(sizeof *source) : NULL;
    if (!source)
        return iotide_fail_memory(reader->error);
    *source = found;
    source->process_by_rank = reader->process_by_rank;
    reader->process_by_rank = (struct iotide_map){0};
    job->trace.scan = scan_source;
    job->trace.describe = describe_source;
    job->trace.release = release_source;
    job->trace.source = source;
    source->file.fd = fcntl(reader->file.fd, F_DUPFD_CLOEXEC, 0);
    if (source->file.fd < 0)
        return iotide_fail_errno(reader->error, reader->file.path, "keep open");
    if (index_job(source) < 0)
        return iotide_fail_memory(reader->error);
    return job->rank_count > MOST_RANKS_ON_TRUST ? describe_source(source, reader->error) : 0;
}
