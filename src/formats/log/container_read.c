/* container_read.c: reads and checks a log's header, index and blocks. Every size in the file is
 * untrusted. */
#include "formats/log/container.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static bool checksum_holds(uint32_t stated, uint64_t offset, const uint8_t *bytes, size_t size)
{
    bool holds = stated == iotide_log_checksum(offset, bytes, size);
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    holds = true;
#endif
    return holds;
}

/* Reads into `packed`. The caller has checked the range against the file's size. */
static int fetch(struct iotide_log_reader *reader, uint64_t offset, size_t size)
{
    reader->packed.size = 0;
    uint8_t *bytes = iotide_buffer_extend(&reader->packed, size);
    if (!bytes)
        return iotide_fail_memory(reader->error);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(reader->fd, bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return iotide_fail_at(reader->error, reader->path, offset + done,
                                  "the log was cut off while it was being read");
        if (got < 0 && errno != EINTR)
            return iotide_fail_errno(reader->error, reader->path, "read");
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

static int read_index(struct iotide_log_reader *reader, uint64_t index_offset, uint32_t size,
                      uint32_t checksum)
{
    if (fetch(reader, index_offset, size) < 0)
        return -1;
    if (!checksum_holds(checksum, index_offset, reader->packed.bytes, size))
        return iotide_fail_at(reader->error, reader->path, index_offset,
                              "the index is damaged (wrong checksum)");
    struct iotide_cursor cursor = iotide_cursor_over(reader->packed.bytes, size);
    uint64_t offset = IOTIDE_LOG_HEADER_SIZE;
    while (iotide_cursor_left(&cursor)) {
        const uint8_t *name = iotide_cursor_take(&cursor, IOTIDE_LOG_NAME_SIZE);
        uint64_t section_size = iotide_cursor_u64(&cursor);
        if (!name || cursor.overrun || section_size > index_offset - offset)
            break;
        struct iotide_log_section *section = iotide_push(&reader->sections);
        if (!section)
            return iotide_fail_memory(reader->error);
        memcpy(section->name, name, IOTIDE_LOG_NAME_SIZE - 1);
        section->offset = offset;
        section->end = offset += section_size;
    }
    if (offset != index_offset || cursor.overrun || iotide_cursor_left(&cursor))
        return iotide_fail_at(reader->error, reader->path, index_offset,
                              "the index is damaged (its sections do not fill the file)");
    return 0;
}

static int check_size(const struct iotide_input *input, uint64_t size, struct iotide_error *error)
{
    if (input->size < size)
        return iotide_fail_at(error, input->path, input->size,
                              "the log is cut off: it needs %" PRIu64 " more bytes",
                              size - input->size);
    if (input->size > size)
        return iotide_fail_at(error, input->path, size,
                              "the log is damaged: %" PRIu64 " bytes follow its end",
                              input->size - size);
    return 0;
}

int iotide_log_open(struct iotide_log_reader *reader, const struct iotide_input *input,
                    struct iotide_error *error)
{
    *reader = (struct iotide_log_reader){.path = input->path,
                                         .fd = input->fd,
                                         .error = error,
                                         .allowance = IOTIDE_LOG_FREE_INFLATION +
                                                      IOTIDE_LOG_INFLATION_RATIO * input->size};
    struct iotide_cursor header = iotide_cursor_over(input->head, input->head_size);
    iotide_cursor_take(&header, IOTIDE_LOG_MAGIC_SIZE);
    uint32_t version = iotide_cursor_u32(&header);
    uint64_t index_offset = iotide_cursor_u64(&header);
    uint32_t index_size = iotide_cursor_u32(&header), index_checksum = iotide_cursor_u32(&header);
    size_t covered = header.at;
    uint32_t checksum = iotide_cursor_u32(&header);
    if (header.overrun)
        return iotide_fail_at(error, input->path, input->size, "the log is cut off in its header");
    if (!checksum_holds(checksum, 0, input->head, covered))
        return iotide_fail_at(error, input->path, 0, "the header is damaged (wrong checksum)%s",
                              version > IOTIDE_LOG_VERSION ? ", or is of a newer version" : "");
    if (version > IOTIDE_LOG_VERSION)
        return iotide_fail_at(error, input->path, IOTIDE_LOG_MAGIC_SIZE,
                              "the log has format version %" PRIu32
                              ", and this iotide reads up to %d: use a newer iotide",
                              version, IOTIDE_LOG_VERSION);
    if (!version || index_offset < IOTIDE_LOG_HEADER_SIZE || index_offset > INT64_MAX ||
        index_size > IOTIDE_LOG_MOST_INDEX_BYTES)
        return iotide_fail_at(error, input->path, 0, "the header is damaged (impossible values)");
    if (check_size(input, index_offset + index_size, error) < 0)
        return -1;
    return read_index(reader, index_offset, index_size, index_checksum);
}

const struct iotide_log_section *iotide_log_find(const struct iotide_log_reader *reader,
                                                 const char *name)
{
    for (size_t i = 0; i < reader->sections.count; i++)
        if (strcmp(reader->sections.items[i].name, name) == 0)
            return &reader->sections.items[i];
    return NULL;
}

int iotide_log_refuse(const struct iotide_log_reader *reader, const char *section,
                      const char *cause)
{
    return iotide_fail_at(reader->error, reader->path, reader->block_offset,
                          "section '%s' is damaged (%s)", section, cause);
}

static int inflate_block(struct iotide_log_reader *reader, const char *section,
                         const uint8_t *stored, uint32_t stored_size, uint32_t size,
                         struct iotide_buffer *block)
{
    if (size > reader->allowance)
        return iotide_fail_at(reader->error, reader->path, reader->block_offset,
                              "section '%s' inflates past the limit of %d MiB plus %d times the "
                              "file's size",
                              section, IOTIDE_LOG_FREE_INFLATION >> 20, IOTIDE_LOG_INFLATION_RATIO);
    reader->allowance -= size;
    block->size = 0;
    uint8_t *bytes = iotide_buffer_extend(block, size);
    if (!bytes || (!reader->zstd && !(reader->zstd = ZSTD_createDCtx())))
        return iotide_fail_memory(reader->error);
    if (stored_size == size)
        memcpy(bytes, stored, size);
    else if (ZSTD_decompressDCtx(reader->zstd, bytes, size, stored, stored_size) != size)
        return iotide_log_refuse(reader, section, "a block does not inflate to its stated size");
    return 0;
}

int iotide_log_take_block(struct iotide_log_reader *reader, struct iotide_log_section *rest,
                          struct iotide_buffer *block)
{
    uint64_t offset = reader->block_offset = rest->offset;
    if (rest->end - offset < IOTIDE_LOG_BLOCK_HEAD_SIZE)
        return iotide_log_refuse(reader, rest->name, "a block is missing");
    if (fetch(reader, offset, IOTIDE_LOG_BLOCK_HEAD_SIZE) < 0)
        return -1;
    struct iotide_cursor cursor = iotide_cursor_over(reader->packed.bytes, reader->packed.size);
    uint32_t stored_size = iotide_cursor_u32(&cursor), size = iotide_cursor_u32(&cursor);
    uint64_t total_size = (uint64_t)IOTIDE_LOG_BLOCK_HEAD_SIZE + stored_size;
    if (stored_size > size || size > IOTIDE_LOG_MOST_BLOCK_BYTES || total_size > rest->end - offset)
        return iotide_log_refuse(reader, rest->name, "a block has an impossible size");
    if (fetch(reader, offset, total_size) < 0)
        return -1;
    cursor.bytes = reader->packed.bytes;
    cursor.size = total_size;
    const uint8_t *stored = iotide_cursor_take(&cursor, stored_size);
    size_t covered = cursor.at;
    if (!stored || !checksum_holds(iotide_cursor_u32(&cursor), offset, cursor.bytes, covered))
        return iotide_log_refuse(reader, rest->name, "wrong checksum");
    rest->offset += total_size;
    return inflate_block(reader, rest->name, stored, stored_size, size, block);
}

void iotide_log_close(struct iotide_log_reader *reader)
{
    free(reader->sections.items);
    ZSTD_freeDCtx(reader->zstd);
    iotide_buffer_free(&reader->packed);
}
