/* document.c: tracks the position of each token in a JSON or msgpack document, and passes the token
 * to the dialect. */
#include "formats/document/document.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "formats/stream/number.h"

bool iotide_token_number(const struct iotide_token *token, long double *number)
{
    *number = token->number;
    if (token->kind != IOTIDE_TOKEN_TEXT)
        return token->kind == IOTIDE_TOKEN_NUMBER;
    char text[64];
    const char *rest;
    struct iotide_notation notation = {.decimal_mark = '.', .fixed = true};
    iotide_token_copy(token, text, sizeof text);
    enum iotide_scan scan = iotide_scan_number(text, &notation, false, number, &rest);
    *number = scan == IOTIDE_SCAN_MISSING ? NAN : *number;
    return scan == IOTIDE_SCAN_MISSING || (scan == IOTIDE_SCAN_NUMBER && !*rest);
}

int64_t iotide_token_count(const struct iotide_token *token)
{
    long double number;
    bool fits = iotide_token_number(token, &number) && number >= 0 && number < 0x1p62L;
    return fits ? (int64_t)number : IOTIDE_UNKNOWN;
}

void iotide_token_copy(const struct iotide_token *token, char *out, size_t size)
{
    if (!token->text) {
        snprintf(out, size, "%.19Lg", token->number);
        return;
    }
    size_t length = token->length < size ? token->length : size - 1;
    memcpy(out, token->text, length);
    out[length] = '\0';
}

bool iotide_head_is_json(const struct iotide_input *input)
{
    bool in_comment = false;
    for (const uint8_t *at = input->head; at < input->head + input->head_size; at++) {
        in_comment = *at != '\n' && (in_comment || *at == '#' || *at == '/');
        if (!in_comment && *at != '[' && !isspace(*at))
            return *at == '{';
    }
    return false;
}

bool iotide_head_is_msgpack_map(const struct iotide_input *input)
{
    const uint8_t *head = input->head;
    size_t first_key = (head[0] & 0xf0) == 0x80 ? 1 : head[0] == 0xde ? 3 : 0;
    return first_key && input->head_size > first_key + 1 && (head[first_key] & 0xe0) == 0xa0 &&
           isalpha(head[first_key + 1]);
}

bool iotide_head_mentions(const struct iotide_input *input, const char *words)
{
    char lower[sizeof input->head];
    for (size_t at = 0; at < input->head_size; at++)
        lower[at] = (char)tolower(input->head[at]);
    while (*words) {
        size_t length = strcspn(words, "|");
        if (memmem(lower, input->head_size, words, length))
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

static void set_key(struct iotide_level *level, const struct iotide_token *token)
{
    size_t size = 0;
    for (size_t at = 0; at < token->length && size < sizeof level->key - 1; at++)
        if (token->text[at] != ' ')
            level->key[size++] = (char)tolower((unsigned char)token->text[at]);
    level->key[size] = '\0';
}

int iotide_document_push(struct iotide_document *document, const struct iotide_token *token,
                         struct iotide_error *error)
{
    bool opens = token->kind == IOTIDE_TOKEN_OBJECT || token->kind == IOTIDE_TOKEN_ARRAY;
    if (opens && document->depth == IOTIDE_DEEPEST_NESTING)
        return iotide_parser_fail(&document->parser, error, "is nested more than %d deep",
                                  IOTIDE_DEEPEST_NESTING);
    document->depth -= token->kind == IOTIDE_TOKEN_END;
    struct iotide_level *level = &document->levels[document->depth];
    if (token->kind == IOTIDE_TOKEN_KEY)
        set_key(level, token);
    if (document->parser.type->dialect->take(document, token, error) < 0)
        return -1;
    if (opens)
        document->levels[++document->depth] =
            (struct iotide_level){.is_object = token->kind == IOTIDE_TOKEN_OBJECT};
    else if (token->kind != IOTIDE_TOKEN_KEY)
        level->index++;
    return 0;
}

void iotide_document_forget(struct iotide_document *document)
{
    document->depth = 0;
    if (document->parser.type->dialect->forget)
        document->parser.type->dialect->forget(document);
}

int iotide_document_finish(struct iotide_parser *parser, struct iotide_error *error)
{
    struct iotide_document *document = (struct iotide_document *)parser;
    bool cut = document->depth > 0 || parser->pending.size > 0;
    const struct iotide_dialect *dialect = parser->type->dialect;
    if (cut && (document->levels[0].index == 0 || parser->complain || !parser->sink))
        return iotide_parser_fail(parser, error, "is cut short");
    if (cut && iotide_parser_note_cut(parser, error) < 0)
        return -1;
    return dialect->finish ? dialect->finish(document, error) : 0;
}

void iotide_document_release(struct iotide_parser *parser)
{
    if (parser->type->dialect->release)
        parser->type->dialect->release((struct iotide_document *)parser);
}
