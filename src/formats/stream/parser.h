/* parser.h: push parsers. A parser is fed bytes in pieces of any size, and passes operations to a
 * sink, so the same one serves a finished file, a growing file and a message. */
#ifndef IOTIDE_FORMATS_STREAM_PARSER_H
#define IOTIDE_FORMATS_STREAM_PARSER_H

#include "formats/format.h"
#include "formats/stream/sink.h"

/* The first member of each parser's own state. */
struct iotide_parser {
    const struct iotide_parser_type *type;
    struct iotide_sink *sink; /* NULL in a parser that stores its own results */
    const char *path;
    /* Set while following a growing input: called for each bad record, after which parsing
     * continues. */
    void (*complain)(const struct iotide_error *error);
    bool is_lost;  /* the error is fatal, even with `complain` set */
    uint64_t line; /* from 1; 0 in a format that has none */
    uint64_t offset;
    bool line_is_unfinished; /* the input ended before this line did */
    bool after_return, line_is_too_long;
    struct iotide_buffer pending; /* the start of a line or token whose rest is still to come */
};

struct iotide_parser_type {
    size_t size; /* of the state, which begins zeroed */
    int (*start)(struct iotide_parser *parser, struct iotide_error *error);
    /* One of these two. A line has no line end, is followed by a NUL, and may be changed. */
    int (*bytes)(struct iotide_parser *parser, const char *bytes, size_t size,
                 struct iotide_error *error);
    int (*line)(struct iotide_parser *parser, char *line, size_t length,
                struct iotide_error *error);
    size_t longest_line;
    bool yields_at_end;                   /* yields nothing until the input ends */
    const struct iotide_dialect *dialect; /* of JSON or msgpack; see document.h */
    /* Every callback may be NULL, except that one of `bytes` and `line` must be set. */
    int (*finish)(struct iotide_parser *parser, struct iotide_error *error);
    void (*release)(struct iotide_parser *parser);
};

struct iotide_parser *iotide_parser_new(const struct iotide_parser_type *type,
                                        struct iotide_sink *sink, const char *path,
                                        struct iotide_error *error);
/* The bytes may be changed. */
int iotide_parser_feed(struct iotide_parser *parser, char *bytes, size_t size,
                       struct iotide_error *error);
int iotide_parser_finish(struct iotide_parser *parser, struct iotide_error *error);
void iotide_parser_free(struct iotide_parser *parser);

/* Starts a parser whose state the caller owns, feeds it a file, finishes and releases it. The state
 * is zeroed but for `type` and whatever the format needs. */
int iotide_parser_run(struct iotide_parser *parser, const struct iotide_input *input,
                      struct iotide_error *error);
/* Parses a file into a sink. */
int iotide_parse_file(const struct iotide_parser_type *type, struct iotide_sink *sink,
                      const struct iotide_input *input, struct iotide_error *error);

/* "PATH: line N: cause", or the offset in a format without lines. */
IOTIDE_PRINTF(3, 4)
void iotide_parser_set_error(const struct iotide_parser *parser, struct iotide_error *error,
                             const char *format, ...);
#define iotide_parser_fail(...) (iotide_parser_set_error(__VA_ARGS__), -1)

/* Checks an interval and passes it to the sink, or fails with the position and the cause. An
 * interval with a NaN in it is left out and counted. */
int iotide_parser_add(struct iotide_parser *parser, const struct iotide_parsed_io *interval,
                      struct iotide_error *error);
/* The checks alone: 1 if the interval is good, 0 if it is to be left out, or -1. */
int iotide_parser_check(struct iotide_parser *parser, const struct iotide_parsed_io *interval,
                        struct iotide_error *error);
/* Notes that the input stops in the middle of its last record. */
int iotide_parser_note_cut(struct iotide_parser *parser, struct iotide_error *error);

#endif
