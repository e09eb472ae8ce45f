/* trace.c: writes and reads the trace section.
 *
 * Operations are stored in groups, and a group has one block for each stream of trace_codec.h. Two
 * small sections list the layers and kinds by name, so that their numbers may differ between
 * releases.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/log/sections.h"
#include "formats/log/trace_codec.h"

static const char LAYER_NAMES[] = "trace-layers", KIND_NAMES[] = "trace-kinds";

enum {
    VISIT_BLOCK = 1024,
    MOST_STREAM_BYTES = IOTIDE_TRACE_GROUP * IOTIDE_TRACE_MOST_BYTES,
};

struct trace_packer {
    struct iotide_log_writer *writer;
    struct iotide_trace_history history;
    size_t count;
    uint8_t *ends[IOTIDE_STREAM_COUNT];
    /* Sized for the worst case; the kernel backs only the pages that are touched. */
    uint8_t streams[IOTIDE_STREAM_COUNT][MOST_STREAM_BYTES];
};

/* Maps the log's number for a layer or kind to this release's. */
struct numbering {
    uint8_t ours[UINT8_MAX + 1];
    size_t count;
};

struct log_trace_source {
    const struct iotide_job *job;
    const char *path;
    int fd;
    struct iotide_log_section section;
    struct numbering layers, kinds;
};

struct trace_unpacker {
    const struct log_trace_source *source;
    struct iotide_log_reader reader;
    iotide_trace_visitor *visit;
    void *context;
    struct iotide_trace_history history;
    struct iotide_buffer streams[IOTIDE_STREAM_COUNT];
    struct iotide_operation block[VISIT_BLOCK];
};

static void next_group(struct trace_packer *packer)
{
    for (size_t i = 0; i < IOTIDE_STREAM_COUNT; i++) {
        struct iotide_buffer stream = {.bytes = packer->streams[i]};
        if (packer->count) {
            stream.size = (size_t)(packer->ends[i] - stream.bytes);
            iotide_log_put_block(packer->writer, &stream);
        }
        packer->ends[i] = stream.bytes;
    }
    packer->count = 0;
    memset(&packer->history, 0, sizeof packer->history);
}

static int pack(void *context, const struct iotide_operation *block, size_t count,
                struct iotide_error *error)
{
    struct trace_packer *packer = context;
    (void)error; /* the writer reports to the same error */
    for (size_t i = 0; i < count; i++) {
        iotide_trace_encode(&packer->history, &block[i], packer->ends);
        if (++packer->count == IOTIDE_TRACE_GROUP)
            next_group(packer);
    }
    return packer->writer->failed ? -1 : 0;
}

void iotide_log_write_trace(struct iotide_log_writer *writer, const struct iotide_job *job)
{
    if (!iotide_trace_exists(&job->trace) || writer->failed)
        return;
    struct trace_packer *packer = calloc(1, sizeof *packer);
    if (!packer) {
        writer->failed = iotide_fail_memory(writer->error);
        return;
    }
    packer->writer = writer;
    next_group(packer);
    if (iotide_trace_scan(&job->trace, pack, packer, writer->error) < 0)
        writer->failed = true;
    next_group(packer);
    free(packer);
    iotide_log_end_section(writer, IOTIDE_LOG_TRACE);
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        iotide_log_put_text(&writer->items, iotide_layer_name(layer));
    iotide_log_end_section(writer, LAYER_NAMES);
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++)
        iotide_log_put_text(&writer->items, iotide_kind_name(kind));
    iotide_log_end_section(writer, KIND_NAMES);
}

static const char *fault_of(const struct log_trace_source *source,
                            const struct iotide_operation *operation,
                            const struct iotide_cursor *streams)
{
    for (size_t i = 0; i < IOTIDE_STREAM_COUNT; i++)
        if (streams[i].overrun)
            return "an operation is longer than its block";
    if (operation->process >= source->job->processes.count ||
        operation->object >= source->job->objects.count ||
        (operation->region && operation->region >= source->job->regions.paths.count) ||
        operation->layer >= source->layers.count || operation->kind >= source->kinds.count)
        return "an operation is of a process, object, region, layer or kind that the log lacks";
    return NULL;
}

static int visit_group(struct trace_unpacker *unpacker, struct iotide_cursor *streams)
{
    const struct log_trace_source *source = unpacker->source;
    memset(&unpacker->history, 0, sizeof unpacker->history);
    while (iotide_cursor_left(&streams[IOTIDE_STREAM_FIELDS])) {
        size_t count = 0;
        while (count < VISIT_BLOCK && iotide_cursor_left(&streams[IOTIDE_STREAM_FIELDS])) {
            iotide_trace_decode(&unpacker->history, streams);
            struct iotide_operation *operation = &unpacker->block[count];
            *operation = unpacker->history.last;
            const char *fault = fault_of(source, operation, streams);
            if (fault)
                return iotide_log_refuse(&unpacker->reader, IOTIDE_LOG_TRACE, fault);
            operation->layer = source->layers.ours[operation->layer];
            operation->kind = source->kinds.ours[operation->kind];
            count += operation->layer < IOTIDE_LAYER_COUNT && operation->kind < IOTIDE_KIND_COUNT;
        }
        if (count &&
            unpacker->visit(unpacker->context, unpacker->block, count, unpacker->reader.error) < 0)
            return -1;
    }
    return 0;
}

static int unpack_group(struct trace_unpacker *unpacker, struct iotide_log_section *rest)
{
    struct iotide_cursor cursors[IOTIDE_STREAM_COUNT];
    unpacker->reader.allowance = IOTIDE_LOG_FREE_INFLATION;
    for (size_t i = 0; i < IOTIDE_STREAM_COUNT; i++) {
        if (iotide_log_take_block(&unpacker->reader, rest, &unpacker->streams[i]) < 0)
            return -1;
        cursors[i] = iotide_cursor_over(unpacker->streams[i].bytes, unpacker->streams[i].size);
    }
    if (cursors[IOTIDE_STREAM_GAP_LOW].size > IOTIDE_TRACE_GROUP)
        return iotide_log_refuse(&unpacker->reader, IOTIDE_LOG_TRACE, "a group is too large");
    return visit_group(unpacker, cursors);
}

static int scan(void *opaque, iotide_trace_visitor *visit, void *context,
                struct iotide_error *error)
{
    const struct log_trace_source *source = opaque;
    struct trace_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return iotide_fail_memory(error);
    unpacker->source = source;
    unpacker->reader =
        (struct iotide_log_reader){.path = source->path, .fd = source->fd, .error = error};
    unpacker->visit = visit;
    unpacker->context = context;
    int result = 0;
    for (struct iotide_log_section rest = source->section; !result && rest.offset < rest.end;)
        result = unpack_group(unpacker, &rest);
    for (size_t i = 0; i < IOTIDE_STREAM_COUNT; i++)
        iotide_buffer_free(&unpacker->streams[i]);
    iotide_log_close(&unpacker->reader);
    free(unpacker);
    return result;
}

static void release(void *opaque)
{
    close(((struct log_trace_source *)opaque)->fd);
}

static const char *number_next(struct numbering *numbering, unsigned ours)
{
    if (numbering->count == IOTIDE_COUNT_OF(numbering->ours))
        return "it has more than 256 names";
    numbering->ours[numbering->count++] = (uint8_t)ours;
    return NULL;
}

static const char *read_layer(struct iotide_cursor *in, void *numbering)
{
    return number_next(numbering, iotide_layer_named(iotide_log_text(in)));
}

static const char *read_kind(struct iotide_cursor *in, void *numbering)
{
    return number_next(numbering, iotide_kind_named(iotide_log_text(in)));
}

int iotide_log_attach_trace(struct iotide_log_reader *reader, struct iotide_job *job)
{
    const struct iotide_log_section *section = iotide_log_find(reader, IOTIDE_LOG_TRACE);
    if (!section)
        return 0;
    struct log_trace_source *source = iotide_arena_alloc(&job->arena, sizeof *source);
    if (!source || !(source->path = iotide_job_text(job, reader->path)))
        return iotide_fail_memory(reader->error);
    source->job = job;
    source->section = *section;
    if (iotide_log_read_items(reader, LAYER_NAMES, read_layer, &source->layers) < 0 ||
        iotide_log_read_items(reader, KIND_NAMES, read_kind, &source->kinds) < 0)
        return -1;
    source->fd = fcntl(reader->fd, F_DUPFD_CLOEXEC, 0);
    if (source->fd < 0)
        return iotide_fail_errno(reader->error, reader->path, "keep open");
    job->trace.scan = scan;
    job->trace.release = release;
    job->trace.source = source;
    return 0;
}
