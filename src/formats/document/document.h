/* document.h: JSON and msgpack as one stream of tokens. A dialect is the set of callbacks with
 * which one format interprets them.
 *
 * A file may hold any number of top-level values. No tree is built in memory.
 */
#ifndef IOTIDE_FORMATS_DOCUMENT_DOCUMENT_H
#define IOTIDE_FORMATS_DOCUMENT_DOCUMENT_H

#include "formats/stream/parser.h"

enum { IOTIDE_DEEPEST_NESTING = 64, IOTIDE_LONGEST_TOKEN = 1 << 20 };

enum iotide_token_kind {
    IOTIDE_TOKEN_OBJECT,
    IOTIDE_TOKEN_ARRAY,
    IOTIDE_TOKEN_END,
    IOTIDE_TOKEN_KEY,
    IOTIDE_TOKEN_NUMBER, /* false is 0, true is 1 and null is NaN */
    IOTIDE_TOKEN_TEXT,
};

struct iotide_token {
    enum iotide_token_kind kind;
    long double number;
    const char *text; /* with no NUL after it; a JSON number has its digits here */
    size_t length;
};

/* The position of the current value within an open object or array. */
struct iotide_level {
    char key[32]; /* in lower case, trimmed and cut to fit; empty in an array */
    uint64_t index;
    uint64_t tokens_left; /* msgpack only */
    bool is_object;
};

/* The first member of a dialect's state. */
struct iotide_document {
    struct iotide_parser parser;
    /* levels[0] counts the top-level values, and levels[depth] locates the current one. An object
     * or array has the same depth at its opening token as at its END token. */
    struct iotide_level levels[IOTIDE_DEEPEST_NESTING + 1];
    unsigned depth;
    bool is_line_by_line; /* known beforehand: each outermost value is on a line of its own */
    void *syntax;
};

struct iotide_dialect {
    int (*take)(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error);
    /* These may be NULL. `forget` drops a half-read value after an error. */
    void (*forget)(struct iotide_document *document);
    int (*finish)(struct iotide_document *document, struct iotide_error *error);
    void (*release)(struct iotide_document *document);
};

/* clang-format off */
#define IOTIDE_JSON_PARSER(state, callbacks, ...)                                             \
    {.size = sizeof(state), .dialect = (callbacks), .start = iotide_json_input_start,         \
     .bytes = iotide_json_input_bytes, .finish = iotide_document_finish,                    \
     .release = iotide_json_input_release, __VA_ARGS__}
#define IOTIDE_MSGPACK_PARSER(state, callbacks, ...)                                          \
    {.size = sizeof(state), .dialect = (callbacks), .bytes = iotide_msgpack_input_bytes,      \
     .finish = iotide_document_finish, .release = iotide_document_release, __VA_ARGS__}
/* clang-format on */

/* For dialects. */

/* The token's number, or the one in its text. False if there is none. */
bool iotide_token_number(const struct iotide_token *token, long double *number);
/* The token's number as a count or an id, or IOTIDE_UNKNOWN if it is not a non-negative number. */
int64_t iotide_token_count(const struct iotide_token *token);
/* Copies as much of the token's text as fits, or the digits of its number. */
void iotide_token_copy(const struct iotide_token *token, char *out, size_t size);

bool iotide_head_is_json(const struct iotide_input *input);
bool iotide_head_is_msgpack_map(const struct iotide_input *input);
/* True if the head contains any of the `|`-separated words, which are in lower case. The head's
 * case is ignored. */
bool iotide_head_mentions(const struct iotide_input *input, const char *words);

/* For json_input.c and msgpack_input.c. */

int iotide_document_push(struct iotide_document *document, const struct iotide_token *token,
                         struct iotide_error *error);
void iotide_document_forget(struct iotide_document *document);
/* Input that ends inside a value is an error, unless a complete value came before it and the sink
 * can note the loss. */
int iotide_document_finish(struct iotide_parser *parser, struct iotide_error *error);
void iotide_document_release(struct iotide_parser *parser);

int iotide_json_input_start(struct iotide_parser *parser, struct iotide_error *error);
int iotide_json_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                            struct iotide_error *error);

void iotide_json_input_release(struct iotide_parser *parser);

int iotide_msgpack_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                               struct iotide_error *error);

#endif
