/* parser.c: drives a parser: splits bytes into lines, adds the position to errors, and checks each
 * operation. */
#include "formats/stream/parser.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "formats/stream/decoder.h"

enum { CHUNK_SIZE = 65536 };
/* Beyond these, nanoseconds and bytes no longer fit in 64 bits. */
static const double LATEST_S = 9e9, MOST_BYTES = 4e18;

static int start(struct iotide_parser *parser, const char *path, struct iotide_error *error)
{
    parser->path = path;
    parser->line = parser->type->line != NULL;
    return parser->type->start ? parser->type->start(parser, error) : 0;
}

static void release(struct iotide_parser *parser)
{
    if (parser->type->release)
        parser->type->release(parser);
    iotide_buffer_free(&parser->pending);
}

struct iotide_parser *iotide_parser_new(const struct iotide_parser_type *type,
                                        struct iotide_sink *sink, const char *path,
                                        struct iotide_error *error)
{
    struct iotide_parser *parser = calloc(1, type->size);
    if (!parser) {
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    *parser = (struct iotide_parser){.type = type, .sink = sink};
    if (start(parser, path, error) == 0)
        return parser;
    iotide_parser_free(parser);
    return NULL;
}

void iotide_parser_free(struct iotide_parser *parser)
{
    if (parser)
        release(parser);
    free(parser);
}

void iotide_parser_set_error(const struct iotide_parser *parser, struct iotide_error *error,
                             const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (parser->line)
        iotide_error_set(error, "%s: line %" PRIu64 ": %s", parser->path, parser->line, cause);
    else
        iotide_error_set_at(error, parser->path, parser->offset, "%s", cause);
}

static int report_and_continue(const struct iotide_parser *parser, int result,
                               const struct iotide_error *error)
{
    if (result == 0 || !parser->complain || parser->is_lost)
        return result;
    parser->complain(error);
    return 0;
}

static int keep_partial(struct iotide_parser *parser, const char *bytes, size_t size,
                        struct iotide_error *error)
{
    if (parser->line_is_too_long)
        return 0;
    if (parser->pending.size + size > parser->type->longest_line) {
        parser->line_is_too_long = true;
        parser->pending.size = 0;
        return iotide_parser_fail(parser, error, "is longer than %zu MiB",
                                  parser->type->longest_line >> 20);
    }
    iotide_buffer_add(&parser->pending, bytes, size);
    return parser->pending.failed ? iotide_fail_memory(error) : 0;
}

/* `bytes[size]` is the line's end. */
static int end_line(struct iotide_parser *parser, char *bytes, size_t size,
                    struct iotide_error *error)
{
    bytes[size] = '\0';
    if (parser->pending.size > 0) {
        if (keep_partial(parser, bytes, size + 1, error) < 0)
            return -1;
        bytes = (char *)parser->pending.bytes;
        size = parser->pending.size - 1;
        parser->pending.size = 0;
    }
    return parser->line_is_too_long ? 0 : parser->type->line(parser, bytes, size, error);
}

/* A line ends with LF, CRLF or CR. */
static int feed_lines(struct iotide_parser *parser, char *at, const char *end,
                      struct iotide_error *error)
{
    while (at < end) {
        at += parser->after_return && *at == '\n';
        parser->after_return = false;
        char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        if (stop == end)
            return report_and_continue(parser, keep_partial(parser, at, (size_t)(end - at), error),
                                       error);
        parser->after_return = *stop == '\r';
        if (report_and_continue(parser, end_line(parser, at, (size_t)(stop - at), error), error) <
            0)
            return -1;
        parser->line_is_too_long = false;
        parser->line++;
        at = stop + 1;
    }
    return 0;
}

int iotide_parser_feed(struct iotide_parser *parser, char *bytes, size_t size,
                       struct iotide_error *error)
{
    if (parser->type->line)
        return feed_lines(parser, bytes, bytes + size, error);
    return parser->type->bytes(parser, bytes, size, error);
}

int iotide_parser_finish(struct iotide_parser *parser, struct iotide_error *error)
{
    char nothing[1];
    parser->line_is_unfinished = parser->type->line && parser->pending.size > 0;
    if (parser->line_is_unfinished && end_line(parser, nothing, 0, error) < 0)
        return -1;
    return parser->type->finish ? parser->type->finish(parser, error) : 0;
}

static int pump(struct iotide_parser *parser, struct iotide_decoder *decoder,
                struct iotide_error *error)
{
    char chunk[CHUNK_SIZE];
    ssize_t got;
    while ((got = iotide_decoder_read(decoder, chunk, sizeof chunk, error)) > 0)
        if (iotide_parser_feed(parser, chunk, (size_t)got, error) < 0)
            return -1;
    if (got < 0)
        return -1;
    if (decoder->cut_short) {
        parser->pending.size = 0;
        if (iotide_parser_note_cut(parser, error) < 0)
            return -1;
    }
    return iotide_parser_finish(parser, error);
}

static int read_file(struct iotide_parser *parser, const struct iotide_input *input,
                     struct iotide_error *error)
{
    struct iotide_decoder decoder;
    if (iotide_decoder_open(&decoder, input->fd, input->path, error) < 0)
        return -1;
    int result = pump(parser, &decoder, error);
    iotide_decoder_close(&decoder);
    return result;
}

int iotide_parser_run(struct iotide_parser *parser, const struct iotide_input *input,
                      struct iotide_error *error)
{
    int result = start(parser, input->path, error) < 0 ? -1 : read_file(parser, input, error);
    release(parser);
    return result;
}

int iotide_parse_file(const struct iotide_parser_type *type, struct iotide_sink *sink,
                      const struct iotide_input *input, struct iotide_error *error)
{
    struct iotide_parser *parser = iotide_parser_new(type, sink, input->path, error);
    int result = parser ? read_file(parser, input, error) : -1;
    iotide_parser_free(parser);
    return result;
}

int iotide_parser_check(struct iotide_parser *parser, const struct iotide_parsed_io *interval,
                        struct iotide_error *error)
{
    double start = (double)interval->start_s, end = (double)interval->end_s;
    if (!isfinite(start) || !isfinite(end) || !isfinite(interval->amount)) {
        parser->sink->incomplete_count++;
        return 0;
    }
    if (fabs(start) > LATEST_S || fabs(end) > LATEST_S)
        return iotide_parser_fail(parser, error, "%g s is too far off for a time; see --time-unit",
                                  fabs(start) > LATEST_S ? start : end);
    if (end < start)
        return iotide_parser_fail(parser, error, "ends at %.15g s, before its start at %.15g s",
                                  end, start);
    if (interval->amount < 0)
        return iotide_parser_fail(parser, error, "moves a negative amount, %.15g bytes",
                                  interval->amount);
    if (parser->sink->total + interval->amount > MOST_BYTES)
        return iotide_parser_fail(parser, error, "the bytes add up to more than %g", MOST_BYTES);
    return 1;
}

int iotide_parser_add(struct iotide_parser *parser, const struct iotide_parsed_io *interval,
                      struct iotide_error *error)
{
    int result = iotide_parser_check(parser, interval, error);
    return result > 0 ? iotide_sink_add(parser->sink, interval, error) : result;
}

int iotide_parser_note_cut(struct iotide_parser *parser, struct iotide_error *error)
{
    if (!parser->sink)
        return iotide_parser_fail(parser, error, "the file is cut off here");
    iotide_sink_note(parser->sink, IOTIDE_NOTE_LOSS,
                     "The input stops in the middle of a record, which was left out.");
    return 0;
}
