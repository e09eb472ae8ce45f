/* writer.c: writes a Darshan log region by region, and then goes back to fill in its header. */
#include "formats/darshan/writer.h"

#include <inttypes.h>
#include <stdarg.h>

#include "formats/darshan/reader.h"
#include "model/darshan/dxt.h"
#include "model/darshan/heatmaps.h"
#include "model/object_id.h"

/* Higher levels take several times as long over a trace, to save a few per cent. */
enum { CHUNK_BYTES = 64 * 1024, ZLIB_LEVEL = 3 };

struct darshan_contents {
    struct iotide_darshan_extent names, modules[IOTIDE_DARSHAN_SLOTS];
    unsigned versions[IOTIDE_DARSHAN_SLOTS];
    uint64_t partial;
};

void iotide_darshan_warn(const struct iotide_darshan_writer *writer, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    if (writer->output->tell)
        writer->output->tell(sentence);
}

static void compress_pending(struct iotide_darshan_writer *writer, int flush)
{
    uint8_t chunk[CHUNK_BYTES];
    writer->zlib.next_in = writer->pending.bytes;
    writer->zlib.avail_in = (uInt)writer->pending.size;
    do {
        writer->zlib.next_out = chunk;
        writer->zlib.avail_out = sizeof chunk;
        deflate(&writer->zlib, flush);
        writer->offset +=
            fwrite(chunk, 1, sizeof chunk - writer->zlib.avail_out, writer->output->stream);
    } while (writer->zlib.avail_out == 0);
    writer->pending.size = 0;
}

void iotide_darshan_drain(struct iotide_darshan_writer *writer)
{
    if (writer->pending.size >= CHUNK_BYTES)
        compress_pending(writer, Z_NO_FLUSH);
}

/* An empty region takes no bytes. */
static struct iotide_darshan_extent end_region(struct iotide_darshan_writer *writer, uint64_t start)
{
    if (writer->pending.size || writer->zlib.total_in)
        compress_pending(writer, Z_FINISH);
    deflateReset(&writer->zlib);
    return (struct iotide_darshan_extent){start, writer->offset - start};
}

void iotide_darshan_put_key(struct iotide_darshan_writer *writer, uint64_t id, uint32_t process)
{
    iotide_darshan_drain(writer);
    iotide_buffer_u64(&writer->pending, id);
    iotide_buffer_u64(&writer->pending, (uint64_t)iotide_darshan_rank(&writer->view, process));
}

void iotide_darshan_put_padded(struct iotide_darshan_writer *writer, const void *bytes,
                               size_t given, size_t size)
{
    uint8_t *place = size ? iotide_buffer_extend(&writer->pending, size) : NULL;
    if (place)
        memcpy(memset(place, 0, size), bytes, given < size ? given : size);
}

static int put_heatmap(void *context, const struct iotide_timeline *heatmap)
{
    struct iotide_darshan_writer *writer = context;
    const char *name = iotide_darshan_heatmap_name(heatmap->layer);
    iotide_darshan_put_key(writer, iotide_object_id(name, IOTIDE_OBJECT_FILE), heatmap->process);
    iotide_buffer_f64(&writer->pending, heatmap->width_s);
    iotide_buffer_u64(&writer->pending, heatmap->bin_count);
    iotide_darshan_put_padded(writer, "", 0, 2 * 8);
    for (size_t bin = 0; bin < heatmap->bin_count; bin++)
        iotide_buffer_u64(&writer->pending, (uint64_t)heatmap->written[bin]);
    for (size_t bin = 0; bin < heatmap->bin_count; bin++)
        iotide_buffer_u64(&writer->pending, (uint64_t)heatmap->read[bin]);
    return 0;
}

static int put_heatmaps(struct iotide_darshan_writer *writer)
{
    bool rebin = iotide_heatmaps_need_rebinning(&writer->view);
    if (rebin)
        iotide_darshan_warn(writer,
                            "timelines become heatmaps of at most 200 bins, 0.1 s or wider");
    return iotide_heatmaps_visit(&writer->view, rebin, put_heatmap, writer, writer->error);
}

static int put_trace(struct iotide_darshan_writer *writer, struct iotide_dxt *dxt,
                     enum iotide_layer layer)
{
    const struct iotide_job *job = writer->view.job;
    bool has_threads = false;
    for (size_t i = 0; i < dxt->layers[layer].records.count; i++) {
        const struct iotide_dxt_record *record = &dxt->layers[layer].records.items[i];
        const char *host = job->processes.items[record->process].host;
        iotide_darshan_put_key(writer, job->objects.items[record->object].id, record->process);
        iotide_buffer_u64(&writer->pending, 0);
        iotide_darshan_put_padded(writer, host, strnlen(host, IOTIDE_DARSHAN_HOST_BYTES - 1),
                                  IOTIDE_DARSHAN_HOST_BYTES);
        iotide_buffer_u64(&writer->pending, record->counts[0]);
        iotide_buffer_u64(&writer->pending, record->counts[1]);
        for (uint64_t left = record->counts[0] + record->counts[1]; left > 0; left--) {
            const struct iotide_segment *segment =
                iotide_segments_next(dxt->segments, writer->error);
            if (!segment)
                return -1;
            iotide_darshan_drain(writer);
            iotide_buffer_u64(&writer->pending, (uint64_t)segment->offset);
            iotide_buffer_u64(&writer->pending, (uint64_t)segment->length);
            iotide_buffer_f64(&writer->pending, segment->start_s);
            iotide_buffer_f64(&writer->pending, segment->end_s);
        }
        has_threads = has_threads || record->last_thread;
    }
    if (has_threads)
        iotide_darshan_warn(writer, "the %s trace loses its thread ids", iotide_layer_name(layer));
    return 0;
}

static int put_module(struct iotide_darshan_writer *writer, struct iotide_dxt *dxt,
                      const struct iotide_darshan_module *module)
{
    switch (module->shape) {
    case IOTIDE_DARSHAN_SAMPLE:
        return 0;
    case IOTIDE_DARSHAN_TRACE:
        return put_trace(writer, dxt, module->traced);
    case IOTIDE_DARSHAN_HEATMAP:
        return put_heatmaps(writer);
    default:
        return iotide_darshan_put_records(writer, module);
    }
}

static int put_regions(struct iotide_darshan_writer *writer, struct iotide_dxt *dxt,
                       struct darshan_contents *contents)
{
    uint64_t start = writer->offset;
    iotide_darshan_put_job(writer);
    start += end_region(writer, start).length;
    iotide_darshan_put_names(writer);
    contents->names = end_region(writer, start);
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++) {
        const struct iotide_darshan_module *module = &iotide_darshan_modules[slot];
        start = writer->offset;
        if (put_module(writer, dxt, module) < 0)
            return -1;
        struct iotide_darshan_extent extent = end_region(writer, start);
        contents->partial |= (uint64_t)iotide_darshan_is_partial(&writer->view, slot) << slot;
        if (!extent.length)
            continue;
        contents->modules[slot] = extent;
        /* The newest DXT versions add thread ids, but Darshan 3.5.0 refuses them, so write the one
         * before. */
        contents->versions[slot] = module->newest - (module->shape == IOTIDE_DARSHAN_TRACE);
    }
    return 0;
}

static int put_header(struct iotide_darshan_writer *writer, const struct darshan_contents *contents)
{
    struct iotide_buffer *header = &writer->pending;
    iotide_darshan_put_padded(writer, "3.41", strlen("3.41"), 8);
    iotide_buffer_u64(header, IOTIDE_DARSHAN_MAGIC);
    iotide_buffer_u64(header, IOTIDE_DARSHAN_ZLIB);
    iotide_buffer_u64(header, contents->partial);
    for (int slot = -1; slot < IOTIDE_DARSHAN_SLOTS; slot++) {
        struct iotide_darshan_extent extent = slot < 0 ? contents->names : contents->modules[slot];
        iotide_buffer_u64(header, extent.offset);
        iotide_buffer_u64(header, extent.length);
    }
    for (int slot = 0; slot < IOTIDE_DARSHAN_SLOTS; slot++)
        iotide_buffer_u32(header, contents->versions[slot]);
    if (header->failed)
        return iotide_fail_memory(writer->error);
    if (fseek(writer->output->stream, 0, SEEK_SET) != 0)
        return iotide_fail_errno(writer->error, writer->output->path, "write");
    fwrite(header->bytes, 1, header->size, writer->output->stream);
    header->size = 0;
    return 0;
}

static void warn_of_omissions(const struct iotide_darshan_writer *writer,
                              const struct iotide_dxt *dxt)
{
    const struct iotide_darshan_view *view = &writer->view;
    const struct iotide_job *job = view->job;
    if (job->processes.count && job->processes.items[0].pid >= 0)
        iotide_darshan_warn(writer, "processes lose their pids, commands, endings and busy times");
    if (job->regions.paths.count)
        iotide_darshan_warn(writer, "code regions are left out");
    if (view->shares_ranks)
        iotide_darshan_warn(writer, "processes that share a rank are added up");
    if (view->has_extra_rank)
        iotide_darshan_warn(writer, "processes that have no rank become rank %" PRId64,
                            view->rank_count - 1);
    if (dxt->left_out)
        iotide_darshan_warn(writer,
                            "%" PRIu64 " traced operations are left out: DXT holds only successful "
                            "POSIX and MPI-IO reads and writes",
                            dxt->left_out);
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (job->layers[layer].row_count && !iotide_darshan_module_for(layer))
            iotide_darshan_warn(writer, "the %s layer is left out", iotide_layer_name(layer));
    for (size_t i = 0; !view->has_origin && i < job->notes.count; i++)
        iotide_darshan_warn(writer, "there is no place for this note: %s",
                            job->notes.items[i].text);
}

static int put_log(struct iotide_darshan_writer *writer, struct iotide_dxt *dxt)
{
    struct darshan_contents contents = {0};
    if (writer->view.rank_count > IOTIDE_DARSHAN_MOST_RANKS)
        return iotide_fail(writer->error, "%s: the job has %" PRId64 " ranks, and the limit is %d",
                           writer->output->path, writer->view.rank_count,
                           IOTIDE_DARSHAN_MOST_RANKS);
    if (iotide_dxt_gather(&writer->view, false, dxt, writer->error) < 0 ||
        put_header(writer, &contents) < 0)
        return -1;
    writer->offset = IOTIDE_DARSHAN_HEADER_BYTES;
    if (put_regions(writer, dxt, &contents) < 0)
        return -1;
    warn_of_omissions(writer, dxt);
    return put_header(writer, &contents);
}

int iotide_darshan_write(const struct iotide_job *job, const struct iotide_output *output,
                         struct iotide_error *error)
{
    struct iotide_darshan_writer writer = {.output = output, .error = error};
    struct iotide_dxt dxt = {0};
    if (deflateInit(&writer.zlib, ZLIB_LEVEL) != Z_OK)
        return iotide_fail_memory(error);
    int result = iotide_darshan_view_of(job, &writer.view, error) < 0 ? -1 : put_log(&writer, &dxt);
    iotide_dxt_free(&dxt);
    iotide_darshan_view_free(&writer.view);
    iotide_buffer_free(&writer.pending);
    iotide_arena_free(&writer.texts);
    deflateEnd(&writer.zlib);
    return result;
}
