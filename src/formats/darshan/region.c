/* region.c: decompresses a region through a fixed window, with a limit against decompression bombs.
 */
#include "formats/darshan/region.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#ifdef IOTIDE_HAVE_BZIP2
#include <bzlib.h>
#endif

/* Genuine logs inflate about 5 to 200 times. A run of one byte reaches 1,000 times with zlib. */
enum { FREE_MIB = 32, MOST_ZLIB_RATIO = 600, MOST_BZIP2_RATIO = 2000 };

struct iotide_darshan_region {
    const struct iotide_darshan_file *file;
    const char *name;
    struct iotide_error *error;
    struct iotide_darshan_extent extent;
    uint64_t fetched, produced;
    bool in_stream, has_zlib; /* a region is any number of compressed streams */
    z_stream zlib;
#ifdef IOTIDE_HAVE_BZIP2
    bz_stream bzip2;
#endif
    size_t in_at, in_size, out_at, out_size;
    uint8_t in[32 * 1024], out[2 * IOTIDE_DARSHAN_MAX_TAKE];
};

struct iotide_darshan_region *iotide_darshan_open_region(const struct iotide_darshan_file *file,
                                                         struct iotide_darshan_extent extent,
                                                         const char *name,
                                                         struct iotide_error *error)
{
    struct iotide_darshan_region *region = malloc(sizeof *region);
    if (!region) {
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    memset(region, 0, offsetof(struct iotide_darshan_region, in));
    region->file = file;
    region->name = name;
    region->error = error;
    region->extent = extent;
    return region;
}

void iotide_darshan_close_region(struct iotide_darshan_region *region)
{
    if (!region)
        return;
    if (region->has_zlib)
        inflateEnd(&region->zlib);
#ifdef IOTIDE_HAVE_BZIP2
    if (region->in_stream && region->file->compression == IOTIDE_DARSHAN_BZIP2)
        BZ2_bzDecompressEnd(&region->bzip2);
#endif
    free(region);
}

static uint64_t consumed(const struct iotide_darshan_region *region)
{
    return region->fetched - (region->in_size - region->in_at);
}

void iotide_darshan_set_error(struct iotide_darshan_region *region, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    iotide_error_set_at(region->error, region->file->path, region->extent.offset,
                        "%s region, after %" PRIu64 " decoded bytes: %s", region->name,
                        region->produced - (region->out_size - region->out_at), cause);
}

static int fetch(struct iotide_darshan_region *region)
{
    uint64_t left = region->extent.length - region->fetched;
    if (region->in_at < region->in_size || left == 0)
        return 0;
    ssize_t got =
        pread(region->file->fd, region->in, left < sizeof region->in ? left : sizeof region->in,
              (off_t)(region->extent.offset + region->fetched));
    if (got < 0)
        return iotide_fail_errno(region->error, region->file->path, "read");
    if (got == 0)
        return iotide_darshan_fail(region, "the file is cut off");
    region->fetched += (uint64_t)got;
    region->in_at = 0;
    region->in_size = (size_t)got;
    return 0;
}

/* Each decoder moves what it can from `in` to `out`. */

static int decode_plain(struct iotide_darshan_region *region)
{
    size_t size = region->in_size - region->in_at, room = sizeof region->out - region->out_size;
    size = size < room ? size : room;
    memcpy(region->out + region->out_size, region->in + region->in_at, size);
    region->in_at += size;
    region->out_size += size;
    return 0;
}

static int decode_zlib(struct iotide_darshan_region *region)
{
    z_stream *stream = &region->zlib;
    if (!region->has_zlib && inflateInit(stream) != Z_OK)
        return iotide_fail_memory(region->error);
    region->has_zlib = true;
    if (!region->in_stream)
        inflateReset(stream);
    stream->next_in = region->in + region->in_at;
    stream->avail_in = (uInt)(region->in_size - region->in_at);
    stream->next_out = region->out + region->out_size;
    stream->avail_out = (uInt)(sizeof region->out - region->out_size);
    int status = inflate(stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return iotide_darshan_fail(region, "the compressed data is damaged (%s)",
                                   stream->msg ? stream->msg : zError(status));
    region->in_at = region->in_size - stream->avail_in;
    region->out_size = sizeof region->out - stream->avail_out;
    region->in_stream = status != Z_STREAM_END;
    return 0;
}

static int decode_bzip2(struct iotide_darshan_region *region)
{
#ifdef IOTIDE_HAVE_BZIP2
    bz_stream *stream = &region->bzip2;
    if (!region->in_stream && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
        return iotide_fail_memory(region->error);
    region->in_stream = true;
    stream->next_in = (char *)region->in + region->in_at;
    stream->avail_in = (unsigned)(region->in_size - region->in_at);
    stream->next_out = (char *)region->out + region->out_size;
    stream->avail_out = (unsigned)(sizeof region->out - region->out_size);
    int status = BZ2_bzDecompress(stream);
    if (status != BZ_OK && status != BZ_STREAM_END)
        return iotide_darshan_fail(region, "the compressed data is damaged");
    region->in_at = region->in_size - stream->avail_in;
    region->out_size = sizeof region->out - stream->avail_out;
    if (status == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(stream);
        region->in_stream = false;
    }
    return 0;
#else
    return iotide_darshan_fail(region, "it is in bzip2, and iotide was built without libbz2-dev");
#endif
}

static int decode_some(struct iotide_darshan_region *region)
{
    static int (*const DECODERS[])(struct iotide_darshan_region *) = {decode_zlib, decode_bzip2,
                                                                      decode_plain};
    uint64_t consumed_before = consumed(region);
    size_t size_before = region->out_size;
    if (DECODERS[region->file->compression](region) < 0)
        return -1;
    region->produced += region->out_size - size_before;
    if (region->in_stream && region->out_size == size_before && consumed(region) == consumed_before)
        return iotide_darshan_fail(region, "the compressed data stops short");
    unsigned ratio =
        region->file->compression == IOTIDE_DARSHAN_BZIP2 ? MOST_BZIP2_RATIO : MOST_ZLIB_RATIO;
    if (region->produced > ((uint64_t)FREE_MIB << 20) + ratio * consumed(region))
        return iotide_darshan_fail(
            region, "it inflates past the limit of %d MiB plus %u times its stored size", FREE_MIB,
            ratio);
    return 0;
}

/* Decodes until `wanted` bytes are ready or the region ends. */
static int fill(struct iotide_darshan_region *region, size_t wanted)
{
    while (region->out_size - region->out_at < wanted) {
        if (fetch(region) < 0)
            return -1;
        if (region->in_at == region->in_size && !region->in_stream)
            break;
        region->out_size -= region->out_at;
        if (region->out_at)
            memmove(region->out, region->out + region->out_at, region->out_size);
        region->out_at = 0;
        if (decode_some(region) < 0)
            return -1;
    }
    return 0;
}

int iotide_darshan_has_more(struct iotide_darshan_region *region)
{
    return fill(region, 1) < 0 ? -1 : region->out_at < region->out_size;
}

int iotide_darshan_each(struct iotide_darshan_region *region, int (*read_record)(void *context),
                        void *context)
{
    int more;
    while ((more = iotide_darshan_has_more(region)) > 0)
        if (read_record(context) < 0)
            return -1;
    return more;
}

int iotide_darshan_take_up_to(struct iotide_darshan_region *region, size_t size,
                              struct iotide_cursor *cursor)
{
    if (size > IOTIDE_DARSHAN_MAX_TAKE)
        return iotide_darshan_fail(region, "an entry of %zu bytes is past the limit of %d", size,
                                   IOTIDE_DARSHAN_MAX_TAKE);
    if (fill(region, size) < 0)
        return -1;
    size_t ready = region->out_size - region->out_at;
    *cursor = iotide_cursor_over(region->out + region->out_at, size < ready ? size : ready);
    cursor->big_endian = region->file->big_endian;
    region->out_at += cursor->size;
    return 0;
}

int iotide_darshan_take(struct iotide_darshan_region *region, size_t size,
                        struct iotide_cursor *cursor)
{
    if (iotide_darshan_take_up_to(region, size, cursor) < 0)
        return -1;
    if (cursor->size < size)
        return iotide_darshan_fail(region, "it ends inside a record, %zu bytes or more too soon",
                                   size - cursor->size);
    return 0;
}

const char *iotide_darshan_take_text(struct iotide_darshan_region *region)
{
    for (size_t searched = 0; searched < IOTIDE_DARSHAN_MAX_TAKE;) {
        if (fill(region, searched + 1) < 0)
            return NULL;
        const char *text = (const char *)region->out + region->out_at;
        size_t ready = region->out_size - region->out_at;
        if (ready == searched) {
            iotide_darshan_set_error(region, "it ends inside a name");
            return NULL;
        }
        ready = ready < IOTIDE_DARSHAN_MAX_TAKE ? ready : IOTIDE_DARSHAN_MAX_TAKE;
        const char *end = memchr(text + searched, 0, ready - searched);
        if (end) {
            region->out_at += (size_t)(end - text) + 1;
            return text;
        }
        searched = ready;
    }
    iotide_darshan_set_error(region, "a name is past the limit of %d bytes",
                             IOTIDE_DARSHAN_MAX_TAKE);
    return NULL;
}
