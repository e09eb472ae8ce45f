/* json_input.c: tokenises JSON with yajl.
 *
 * A filter in front of yajl accepts what tracers write but JSON forbids: NaN and infinities, and a
 * top-level array that lacks its commas or its end. It also accepts what people add by hand:
 * comments from # or // to the end of the line, and trailing commas.
 */
#include "formats/document/document.h"

#ifdef IOTIDE_HAVE_YAJL
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

#include "formats/stream/number.h"

enum { PIECE_SIZE = 16384, LONGEST_WORD = 16 };

struct json_filter {
    bool in_text, escaped, in_number, in_comment;
    bool after_slash, after_comma; /* held back until the next character decides */
    unsigned depth;
    size_t token_size, word_size;
    char word[LONGEST_WORD]; /* a minus sign and letters, held back until they end */
};

struct json_syntax {
    yajl_handle handle;
    struct json_filter filter;
    struct iotide_error *error;
    uint64_t value_line;
    bool value_per_line; /* JSON Lines: a value that spans lines was cut off */
    bool skipping_line;
};

static int push(void *context, struct iotide_token token)
{
    struct iotide_document *document = context;
    struct json_syntax *syntax = document->syntax;
    if (document->depth == 0)
        syntax->value_line = document->parser.line;
    if (document->depth == 1 && token.kind == IOTIDE_TOKEN_END)
        syntax->value_per_line = syntax->value_line == document->parser.line;
    return iotide_document_push(document, &token, syntax->error) == 0;
}

static int on_null(void *context)
{
    return push(context, (struct iotide_token){IOTIDE_TOKEN_NUMBER, .number = NAN});
}

static int on_boolean(void *context, int value)
{
    return push(context, (struct iotide_token){IOTIDE_TOKEN_NUMBER, .number = value});
}

static int on_number(void *context, const char *text, size_t length)
{
    struct iotide_token token = {IOTIDE_TOKEN_NUMBER, NAN, text, length};
    if (iotide_scan_decimal(text, text + length, &token.number) != text + length)
        token.number = NAN;
    return push(context, token);
}

static int on_text(void *context, const unsigned char *text, size_t length)
{
    return push(context, (struct iotide_token){IOTIDE_TOKEN_TEXT, 0, (const char *)text, length});
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return push(context, (struct iotide_token){IOTIDE_TOKEN_KEY, 0, (const char *)text, length});
}

static int on_object(void *context)
{
    return push(context, (struct iotide_token){.kind = IOTIDE_TOKEN_OBJECT});
}

static int on_array(void *context)
{
    return push(context, (struct iotide_token){.kind = IOTIDE_TOKEN_ARRAY});
}

static int on_end(void *context)
{
    return push(context, (struct iotide_token){.kind = IOTIDE_TOKEN_END});
}

static int restart(struct iotide_document *document, struct iotide_error *error)
{
    static const yajl_callbacks CALLBACKS = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_text,    on_object, on_key,
                                             on_end,    on_array,   on_end};
    struct json_syntax *syntax = document->syntax;
    if (syntax->handle)
        yajl_free(syntax->handle);
    syntax->filter = (struct json_filter){0};
    if (!(syntax->handle = yajl_alloc(&CALLBACKS, NULL, document)))
        return iotide_fail_memory(error);
    yajl_config(syntax->handle, yajl_allow_multiple_values, 1);
    yajl_config(syntax->handle, yajl_dont_validate_strings, 1);
    return 0;
}

int iotide_json_input_start(struct iotide_parser *parser, struct iotide_error *error)
{
    struct iotide_document *document = (struct iotide_document *)parser;
    parser->line = 1;
    document->syntax = calloc(1, sizeof(struct json_syntax));
    return document->syntax ? restart(document, error) : iotide_fail_memory(error);
}

void iotide_json_input_release(struct iotide_parser *parser)
{
    struct json_syntax *syntax = ((struct iotide_document *)parser)->syntax;
    if (syntax && syntax->handle)
        yajl_free(syntax->handle);
    free(syntax);
    iotide_document_release(parser);
}

static char *release_word(struct json_filter *filter, char *out)
{
    filter->word[filter->word_size] = '\0';
    const char *letters = filter->word + (*filter->word == '-');
    bool not_finite = strcasecmp(letters, "nan") == 0 || strcasecmp(letters, "inf") == 0 ||
                      strcasecmp(letters, "infinity") == 0;
    filter->word_size = 0;
    return stpcpy(out, not_finite ? "null" : filter->word);
}

/* Turns comments into spaces, and holds a comma back until an item follows it. */
static char filter_marks(struct json_filter *filter, char c, char **out)
{
    if (filter->after_slash && c != '/')
        *(*out)++ = '/';
    filter->in_comment =
        c != '\n' && (filter->in_comment || c == '#' || (filter->after_slash && c == '/'));
    filter->after_slash = c == '/' && !filter->in_comment;
    if (filter->in_comment || filter->after_slash || isspace((unsigned char)c))
        return ' ';
    if (filter->after_comma && c != ']' && c != '}')
        *(*out)++ = ',';
    filter->after_comma = c == ',' && filter->depth > 0;
    return (char)(c == ',' ? ' ' : c);
}

/* Returns the end of what was written for the character. */
static char *filter_outside_text(struct json_filter *filter, char c, char *out)
{
    c = filter_marks(filter, c, &out);
    bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    if (!filter->in_number && filter->word_size < LONGEST_WORD - 1 &&
        (is_letter || (c == '-' && filter->word_size == 0))) {
        filter->word[filter->word_size++] = c;
        return out;
    }
    if (filter->word_size > 0)
        out = release_word(filter, out);
    filter->in_number = (c >= '0' && c <= '9') ||
                        (filter->in_number && (is_letter || c == '.' || c == '-' || c == '+'));
    filter->token_size = filter->in_number ? filter->token_size : 0;
    filter->in_text = c == '"';
    if (filter->depth == 0 && (c == '[' || c == ']'))
        c = ' ';
    filter->depth += c == '{' || c == '[';
    filter->depth -= filter->depth > 0 && (c == '}' || c == ']');
    *out++ = c;
    return out;
}

static size_t filter_piece(struct json_filter *filter, const char *bytes, size_t size,
                           char *filtered)
{
    char *out = filtered;
    for (const char *at = bytes; at < bytes + size; at++) {
        filter->token_size++;
        if (filter->in_text) {
            filter->in_text = filter->escaped || *at != '"';
            filter->escaped = !filter->escaped && *at == '\\';
            *out++ = *at;
        } else if (filter->in_number && *at >= '0' && *at <= '9') {
            *out++ = *at;
        } else {
            out = filter_outside_text(filter, *at, out);
        }
    }
    return (size_t)(out - filtered);
}

static int explain(struct iotide_document *document, yajl_status status, struct iotide_error *error)
{
    struct json_syntax *syntax = document->syntax;
    if (status != yajl_status_error)
        return status == yajl_status_ok ? 0 : -1;
    unsigned char *message = yajl_get_error(syntax->handle, 0, NULL, 0);
    const char *colon = message ? strchr((char *)message, ':') : NULL;
    const char *cause = colon ? colon + 2 : "out of memory";
    iotide_parser_set_error(&document->parser, error, "is not valid JSON: %.*s",
                            (int)strcspn(cause, "\n"), cause);
    yajl_free_error(syntax->handle, message);
    return -1;
}

/* A piece lies within one line, and may include its end. */
static int parse_piece(struct iotide_document *document, const char *bytes, size_t size,
                       struct iotide_error *error)
{
    struct json_syntax *syntax = document->syntax;
    char filtered[3 * PIECE_SIZE]; /* a comma gains a space, and "nan" a letter */
    size_t filtered_size = filter_piece(&syntax->filter, bytes, size, filtered);
    if (syntax->filter.token_size > IOTIDE_LONGEST_TOKEN)
        return iotide_parser_fail(&document->parser, error, "has a text or number of over %d MiB",
                                  IOTIDE_LONGEST_TOKEN >> 20);
    syntax->error = error;
    yajl_status status = yajl_parse(syntax->handle, (unsigned char *)filtered, filtered_size);
    if (explain(document, status, error) < 0)
        return -1;
    if (document->parser.complain && (syntax->value_per_line || document->is_line_by_line) &&
        bytes[size - 1] == '\n' && (document->depth > 0 || syntax->filter.in_text))
        return iotide_parser_fail(&document->parser, error, "is cut short");
    return 0;
}

int iotide_json_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                            struct iotide_error *error)
{
    struct iotide_document *document = (struct iotide_document *)parser;
    struct json_syntax *syntax = document->syntax;
    for (size_t length; size > 0; bytes += length, size -= length) {
        length = size < PIECE_SIZE ? size : PIECE_SIZE;
        const char *line_end = memchr(bytes, '\n', length);
        length = line_end ? (size_t)(line_end + 1 - bytes) : length;
        if (!syntax->skipping_line && parse_piece(document, bytes, length, error) < 0) {
            if (!parser->complain)
                return -1;
            parser->complain(error);
            iotide_document_forget(document);
            syntax->skipping_line = true;
            if (restart(document, error) < 0)
                return -1;
        }
        syntax->skipping_line &= !line_end;
        parser->line += line_end != NULL;
    }
    return 0;
}

#else

int iotide_json_input_start(struct iotide_parser *parser, struct iotide_error *error)
{
    return iotide_fail(error, "%s: is JSON, and iotide was built without libyajl-dev",
                       parser->path);
}

int iotide_json_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                            struct iotide_error *error)
{
    (void)bytes, (void)size;
    return iotide_json_input_start(parser, error);
}

void iotide_json_input_release(struct iotide_parser *parser)
{
    iotide_document_release(parser);
}

#endif
