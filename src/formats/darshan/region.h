/* region.h: streams one region of a Darshan log, whatever its compression. A region is Darshan's
 * term for a section of the file; it has nothing to do with code regions. */
#ifndef IOTIDE_FORMATS_DARSHAN_REGION_H
#define IOTIDE_FORMATS_DARSHAN_REGION_H

#include "base/cursor.h"
#include "base/error.h"

/* The most bytes that one call may take, which is also the limit on a name's length. */
enum { IOTIDE_DARSHAN_MAX_TAKE = 64 * 1024 };

enum iotide_darshan_compression {
    IOTIDE_DARSHAN_ZLIB,
    IOTIDE_DARSHAN_BZIP2,
    IOTIDE_DARSHAN_PLAIN,
};

struct iotide_darshan_file {
    const char *path;
    int fd;
    enum iotide_darshan_compression compression;
    bool big_endian;
};

struct iotide_darshan_extent {
    uint64_t offset, length;
};

struct iotide_darshan_region;

/* `name` is for messages. All later failures go to this `error`. */
struct iotide_darshan_region *iotide_darshan_open_region(const struct iotide_darshan_file *file,
                                                         struct iotide_darshan_extent extent,
                                                         const char *name,
                                                         struct iotide_error *error);
void iotide_darshan_close_region(struct iotide_darshan_region *region);

/* 1 if bytes remain, 0 at the end, -1 on failure. */
int iotide_darshan_has_more(struct iotide_darshan_region *region);
/* Calls `read_record` until the region ends or the call fails. */
int iotide_darshan_each(struct iotide_darshan_region *region, int (*read_record)(void *context),
                        void *context);
/* These set a cursor, or return text, that lasts until the next call. */
int iotide_darshan_take(struct iotide_darshan_region *region, size_t size,
                        struct iotide_cursor *cursor);
int iotide_darshan_take_up_to(struct iotide_darshan_region *region, size_t size,
                              struct iotide_cursor *cursor);
const char *iotide_darshan_take_text(struct iotide_darshan_region *region);

/* Sets the error, naming the region and the current position in it. */
IOTIDE_PRINTF(2, 3)
void iotide_darshan_set_error(struct iotide_darshan_region *region, const char *format, ...);
#define iotide_darshan_fail(...) (iotide_darshan_set_error(__VA_ARGS__), -1)

#endif
