/* read_header.c: recognises a Darshan log and checks its header, in log versions 3.00 to 3.41. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "formats/darshan/reader.h"

enum { SIGNATURE_BYTES = 16, OLD_SLOTS = 16, NEWEST_ERA = 2 };

/* An era is a range of log versions that give each module the same slot in the header. */
static const struct {
    const char *text;
    int era;
} VERSIONS[] = {{"3.00", 0}, {"3.10", 0}, {"3.20", 1}, {"3.21", 1}, {"3.41", NEWEST_ERA}};

static bool has_magic(const uint8_t *head, size_t size, bool big_endian)
{
    struct iotide_cursor cursor = {.bytes = head, .size = size, .big_endian = big_endian};
    iotide_cursor_take(&cursor, 8);
    return iotide_cursor_u64(&cursor) == IOTIDE_DARSHAN_MAGIC;
}

/* The version string is enough without the magic number, so that a damaged log is reported as
 * damaged and not as an unknown format. */
static bool has_signature(const uint8_t *head, size_t size)
{
    return has_magic(head, size, false) || has_magic(head, size, true) ||
           (size > 4 && isdigit(head[0]) && head[1] == '.' && isdigit(head[2]) &&
            isdigit(head[3]) && !head[4]);
}

/* The major version, as a character, of a log that is entirely inside bzip2, as some 2.x logs are.
 * Otherwise 0. */
static int wrapped_version(const struct iotide_input *input)
{
    struct iotide_darshan_file file = {input->path, input->fd, IOTIDE_DARSHAN_BZIP2, false};
    if (input->head_size < 3 || memcmp(input->head, "BZh", 3) != 0)
        return 0;
    struct iotide_error ignored;
    struct iotide_cursor head;
    struct iotide_darshan_region *region = iotide_darshan_open_region(
        &file, (struct iotide_darshan_extent){0, input->size}, "", &ignored);
    bool is_log = region && iotide_darshan_take(region, SIGNATURE_BYTES, &head) == 0 &&
                  has_signature(head.bytes, head.size);
    int version = is_log ? head.bytes[0] : 0;
    iotide_darshan_close_region(region);
    return version;
}

bool iotide_darshan_recognises(const struct iotide_input *input)
{
    return has_signature(input->head, input->head_size) || wrapped_version(input);
}

/* Returns the era. */
static int read_signature(struct iotide_darshan_reader *reader, const struct iotide_input *input)
{
    int wrapped = wrapped_version(input), major = wrapped ? wrapped : input->head[0];
    if (major == '1' || major == '2')
        return iotide_fail_at(reader->error, input->path, 0,
                              "a Darshan %c.x log; iotide reads log versions 3.00 to 3.41", major);
    if (wrapped)
        return iotide_fail_at(reader->error, input->path, 0,
                              "a Darshan log that was compressed again; unpack it first");
    if (input->size < SIGNATURE_BYTES)
        return iotide_fail_at(reader->error, input->path, input->size,
                              "the file is cut off inside its header");
    reader->file.big_endian = has_magic(input->head, input->head_size, true);
    if (!has_magic(input->head, input->head_size, reader->file.big_endian))
        return iotide_fail_at(reader->error, input->path, 8, "Darshan's magic number is damaged");
    memcpy(reader->origin.version, input->head, sizeof reader->origin.version - 1);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(VERSIONS); i++)
        if (strcmp(VERSIONS[i].text, reader->origin.version) == 0)
            return VERSIONS[i].era;
    return iotide_fail_at(reader->error, input->path, 0,
                          "Darshan log version '%s' is unknown; iotide reads 3.00 to 3.41",
                          reader->origin.version);
}

static struct iotide_darshan_extent take_extent(struct iotide_cursor *cursor)
{
    struct iotide_darshan_extent extent;
    extent.offset = iotide_cursor_u64(cursor);
    extent.length = iotide_cursor_u64(cursor);
    return extent;
}

static int present_slot(int era, int slot)
{
    if (era == NEWEST_ERA)
        return slot;
    for (int i = 0; i < IOTIDE_DARSHAN_MODULES; i++)
        if (iotide_darshan_modules[i].old_slots[era] == slot)
            return i;
    return IOTIDE_DARSHAN_MODULES + slot;
}

static void take_slots(struct iotide_darshan_reader *reader, struct iotide_cursor *cursor, int era)
{
    int count = era == NEWEST_ERA ? IOTIDE_DARSHAN_SLOTS : OLD_SLOTS;
    iotide_cursor_take(cursor, era == NEWEST_ERA ? 7 : 3);
    uint64_t partial = era == NEWEST_ERA ? iotide_cursor_u64(cursor) : iotide_cursor_u32(cursor);
    reader->name_extent = take_extent(cursor);
    for (int i = 0; i < count; i++)
        reader->extents[present_slot(era, i)] = take_extent(cursor);
    for (int i = 0; i < count; i++) {
        int slot = present_slot(era, i);
        reader->origin.slots[slot] = (struct iotide_darshan_slot){
            reader->extents[slot].length, iotide_cursor_u32(cursor), partial >> i & 1};
    }
}

static int check_extent(const struct iotide_darshan_reader *reader,
                        struct iotide_darshan_extent extent, const char *name, uint64_t file_size)
{
    if (extent.length && extent.offset < reader->job_extent.offset)
        return iotide_fail_at(reader->error, reader->file.path, extent.offset,
                              "the %s region lies inside the header", name);
    if (extent.length && (extent.offset > file_size || extent.length > file_size - extent.offset))
        return iotide_fail_at(reader->error, reader->file.path, extent.offset,
                              "the %s region needs %" PRIu64 " bytes, but the file is cut off at "
                              "%" PRIu64,
                              name, extent.length, file_size);
    return 0;
}

static int check_regions(struct iotide_darshan_reader *reader, uint64_t file_size)
{
    uint64_t job_end = reader->name_extent.offset;
    for (int slot = 0; !job_end && slot < IOTIDE_DARSHAN_SLOTS; slot++)
        job_end = reader->extents[slot].offset;
    job_end = job_end ? job_end : file_size;
    if (job_end <= reader->job_extent.offset)
        return iotide_fail_at(reader->error, reader->file.path, reader->job_extent.offset,
                              "the job region is missing: the file is cut off or damaged");
    reader->origin.job_bytes = reader->job_extent.length = job_end - reader->job_extent.offset;
    reader->origin.name_bytes = reader->name_extent.length;
    if (check_extent(reader, reader->job_extent, "job", file_size) < 0 ||
        check_extent(reader, reader->name_extent, "name", file_size) < 0)
        return -1;
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++) {
        const struct iotide_darshan_module *module = &iotide_darshan_modules[slot];
        struct iotide_darshan_extent extent = reader->extents[slot];
        unsigned version = reader->origin.slots[slot].version;
        if (check_extent(reader, extent, module->name, file_size) < 0)
            return -1;
        if (extent.length && (version < 1 || version > module->newest))
            return iotide_fail_at(reader->error, reader->file.path, extent.offset,
                                  "the %s module has version %u; iotide reads 1 to %u",
                                  module->name, version, module->newest);
    }
    return 0;
}

int iotide_darshan_read_header(struct iotide_darshan_reader *reader,
                               const struct iotide_input *input)
{
    static const char *const COMPRESSIONS[] = {"ZLIB", "BZIP2", "NONE"};
    int era = read_signature(reader, input);
    if (era < 0)
        return -1;
    struct iotide_cursor cursor = iotide_cursor_over(input->head, input->head_size);
    cursor.big_endian = reader->file.big_endian;
    iotide_cursor_take(&cursor, SIGNATURE_BYTES);
    unsigned compression = iotide_cursor_u8(&cursor);
    take_slots(reader, &cursor, era);
    if (cursor.overrun)
        return iotide_fail_at(reader->error, input->path, input->size,
                              "the file is cut off inside its header");
    if (compression >= IOTIDE_COUNT_OF(COMPRESSIONS))
        return iotide_fail_at(reader->error, input->path, SIGNATURE_BYTES,
                              "compression method %u is unknown", compression);
    reader->file.compression = compression;
    snprintf(reader->origin.compression, sizeof reader->origin.compression, "%s",
             COMPRESSIONS[compression]);
    reader->job_extent.offset = cursor.at;
    return check_regions(reader, input->size);
}
