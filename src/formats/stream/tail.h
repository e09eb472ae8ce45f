/* tail.h: follows a trace file or pipe while it is being written, and parses each byte once. The
 * file may appear later, be truncated, or be rotated. */
#ifndef IOTIDE_FORMATS_STREAM_TAIL_H
#define IOTIDE_FORMATS_STREAM_TAIL_H

#include "formats/stream/decoder.h"
#include "formats/stream/parser.h"

struct iotide_tail {
    /* Set by the caller; the rest begins zeroed. */
    struct iotide_input input; /* its path and options */
    struct iotide_sink *sink;
    void (*complain)(const struct iotide_error *error);

    bool is_open, is_pipe, is_decoding;
    bool ended;       /* the pipe was closed */
    bool began_again; /* for the caller to clear */
    struct iotide_decoder decoder;
    struct iotide_parser *parser;
    /* The last bytes read, by which to tell that the file was written anew. */
    off_t offset;
    size_t mark_size;
    char mark[64];
};

/* Parses one more piece. Returns 1 if there was one, 0 if not, or -1. It never waits. */
int iotide_tail_read(struct iotide_tail *file, struct iotide_error *error);
void iotide_tail_close(struct iotide_tail *file);

/* Parses a complete input from memory, such as a message. The bytes may be modified. */
int iotide_parse_message(struct iotide_sink *sink, const char *name, char *bytes, size_t size,
                         struct iotide_error *error);

#endif
