/* streams.h: what the targets for other tools' traces share. */
#ifndef IOTIDE_TESTS_FUZZ_STREAMS_H
#define IOTIDE_TESTS_FUZZ_STREAMS_H

#include <stdlib.h>

#include "formats/stream/parser.h"
#include "harness.h"

static inline void fuzz_complain(const struct iotide_error *error)
{
    if (!*error->message)
        abort();
}

/* Feeds the bytes in small pieces, as when a file is followed while it grows. */
static inline void fuzz_growing(const struct iotide_format *format,
                                const struct iotide_load_options *options, const uint8_t *data,
                                size_t size)
{
    struct iotide_error error;
    struct iotide_sink *sink = iotide_sink_new(options, format->name);
    struct iotide_parser *parser = iotide_parser_new(format->parser, sink, "growing", &error);
    if (!parser)
        abort();
    parser->complain = fuzz_complain;
    char piece[61];
    for (size_t at = 0, length; at < size; at += length) {
        length = size - at < sizeof piece ? size - at : 1 + (at + size) % sizeof piece;
        memcpy(piece, data + at, length);
        if (iotide_parser_feed(parser, piece, length, &error) < 0)
            break;
    }
    iotide_parser_free(parser);
    iotide_sink_free(sink);
}

/* Parses the bytes at once and then in pieces, if they are in a format with this extension. */
static inline void fuzz_stream(const char *extension, const struct iotide_load_options *options,
                               const uint8_t *data, size_t size)
{
    struct iotide_input input = *fuzz_input(data, size);
    input.options = options;
    const struct iotide_format *format = size ? iotide_stream_format(&input, true) : NULL;
    if (!format || strcmp(format->extension, extension) != 0)
        return;
    struct iotide_error error = {""};
    struct iotide_job *job = iotide_job_load_with(&input.path, 1, options, &error);
    if (job)
        fuzz_use_job(job);
    else
        fuzz_complain(&error);
    iotide_job_free(job);
    fuzz_growing(format, options, data, size);
}

#endif
