/* decoder.h: a file's bytes from its start, with gzip undone, UTF-16 turned into UTF-8, and no
 * byte-order mark. */
#ifndef IOTIDE_FORMATS_STREAM_DECODER_H
#define IOTIDE_FORMATS_STREAM_DECODER_H

#include <iconv.h>
#include <stdbool.h>
#include <sys/types.h>
#include <zlib.h>

#include "base/error.h"

struct iotide_decoder {
    const char *path;
    gzFile file;
    bool cut_short; /* the gzip data stopped in the middle */
    bool is_wide;
    iconv_t from_wide;
    size_t held_size;
    char held[2048]; /* read, but not yet given out */
};

int iotide_decoder_open(struct iotide_decoder *decoder, int fd, const char *path,
                        struct iotide_error *error);
/* `size` is at least 4096. Returns the bytes given, 0 at the end, or -1. */
ssize_t iotide_decoder_read(struct iotide_decoder *decoder, char *out, size_t size,
                            struct iotide_error *error);
void iotide_decoder_close(struct iotide_decoder *decoder);

#endif
