/* reader.c: defines the darshan format, and reads a log's compressed parts, which Darshan calls
 * regions, in turn. */
#include "formats/darshan/reader.h"

#include <inttypes.h>

#include "formats/darshan/writer.h"

int iotide_darshan_take_key(struct iotide_darshan_region *region, int64_t rank_count,
                            struct iotide_darshan_key *key)
{
    struct iotide_cursor cursor;
    if (iotide_darshan_take(region, 2 * 8, &cursor) < 0)
        return -1;
    key->id = iotide_cursor_u64(&cursor);
    key->rank = (int64_t)iotide_cursor_u64(&cursor);
    if (key->rank < IOTIDE_DARSHAN_ALL_RANKS || key->rank >= rank_count)
        return iotide_darshan_fail(region, "a record has rank %" PRId64 " in a job of %" PRId64,
                                   key->rank, rank_count);
    return 0;
}

static int switch_region(struct iotide_darshan_reader *reader, struct iotide_darshan_extent extent,
                         const char *name)
{
    iotide_darshan_close_region(reader->region);
    reader->region = iotide_darshan_open_region(&reader->file, extent, name, reader->error);
    return reader->region ? 0 : -1;
}

static int read_module(struct iotide_darshan_reader *reader, int slot)
{
    const struct iotide_darshan_module *module = &iotide_darshan_modules[slot];
    if (module->layer != IOTIDE_LAYER_COUNT)
        reader->job->layers[module->layer].partial = reader->origin.slots[slot].partial;
    if (!reader->extents[slot].length || module->shape == IOTIDE_DARSHAN_SAMPLE ||
        module->shape == IOTIDE_DARSHAN_TRACE)
        return 0;
    if (switch_region(reader, reader->extents[slot], module->name) < 0)
        return -1;
    return module->shape == IOTIDE_DARSHAN_HEATMAP
               ? iotide_darshan_each(reader->region, iotide_darshan_read_heatmap, reader)
               : iotide_darshan_read_records(reader, slot);
}

static int read_log(struct iotide_darshan_reader *reader, const struct iotide_input *input)
{
    if (iotide_darshan_read_header(reader, input) < 0 ||
        switch_region(reader, reader->job_extent, "job") < 0 ||
        iotide_darshan_read_job(reader) < 0 ||
        switch_region(reader, reader->name_extent, "name") < 0 ||
        iotide_darshan_each(reader->region, iotide_darshan_read_name, reader) < 0)
        return -1;
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++)
        if (read_module(reader, slot) < 0)
            return -1;
    if (iotide_darshan_origin_store(reader->job, &reader->origin) < 0 ||
        iotide_darshan_add_notes(reader) < 0)
        return iotide_fail_memory(reader->error);
    return iotide_darshan_attach_trace(reader);
}

static int read_darshan(const struct iotide_input *input, struct iotide_job *job,
                        struct iotide_error *error)
{
    struct iotide_darshan_reader reader = {
        .file = {.path = input->path, .fd = input->fd}, .job = job, .error = error};
    int result = read_log(&reader, input);
    iotide_darshan_close_region(reader.region);
    iotide_map_free(&reader.process_by_rank);
    iotide_map_free(&reader.layer_by_heatmap_id);
    return result;
}

const struct iotide_format iotide_format_darshan = {
    .name = "darshan",
    .extension = ".darshan",
    .recognises = iotide_darshan_recognises,
    .read = read_darshan,
    .write = iotide_darshan_write,
};
