/* metadata_file.c: reads the JSON object that a recipe names with `metadata(file=...)`. */
#include <math.h>
#include <unistd.h>

#include "formats/cali/cali.h"
#include "formats/document/document.h"
#include "formats/input.h"
#include "model/facts.h"

struct metadata_reader {
    struct iotide_document document;
    iotide_cali_member_taker *take;
    void *context;
    struct iotide_buffer member; /* the key, a NUL, and the value so far */
    bool needs_comma;
};

static void add_token(struct metadata_reader *reader, const struct iotide_token *token)
{
    struct iotide_buffer *out = &reader->member;
    const struct iotide_document *document = &reader->document;
    bool opens = token->kind == IOTIDE_TOKEN_OBJECT || token->kind == IOTIDE_TOKEN_ARRAY;
    if (reader->needs_comma && token->kind != IOTIDE_TOKEN_END)
        iotide_buffer_u8(out, ',');
    if (opens) {
        iotide_buffer_u8(out, token->kind == IOTIDE_TOKEN_OBJECT ? '{' : '[');
    } else if (token->kind == IOTIDE_TOKEN_END) {
        iotide_buffer_u8(out, document->levels[document->depth + 1].is_object ? '}' : ']');
    } else if (token->text) {
        iotide_buffer_add(out, token->text, strnlen(token->text, token->length));
    } else {
        const char *word = isnan(token->number) ? "null" : token->number != 0 ? "true" : "false";
        iotide_buffer_add(out, word, strlen(word));
    }
    if (token->kind == IOTIDE_TOKEN_KEY)
        iotide_buffer_u8(out, document->depth == 1 ? '\0' : ':');
    reader->needs_comma = !opens && token->kind != IOTIDE_TOKEN_KEY;
}

static int take_token(struct iotide_document *document, const struct iotide_token *token,
                      struct iotide_error *error)
{
    struct metadata_reader *reader = (struct metadata_reader *)document;
    if (document->depth == 0)
        return token->kind == IOTIDE_TOKEN_OBJECT || token->kind == IOTIDE_TOKEN_END
                   ? 0
                   : iotide_parser_fail(&document->parser, error, "is not a JSON object");
    add_token(reader, token);
    if (document->depth > 1 || !reader->needs_comma)
        return 0;
    iotide_buffer_u8(&reader->member, '\0');
    if (reader->member.failed)
        return iotide_fail_memory(error);
    const char *key = (const char *)reader->member.bytes, *value = key + strlen(key) + 1;
    reader->take(reader->context, &(struct iotide_metadata){key, value,
                                                            token->kind == IOTIDE_TOKEN_NUMBER
                                                                ? iotide_guess_type(value)
                                                                : "string"});
    reader->member.size = 0;
    reader->needs_comma = false;
    return 0;
}

static void release(struct iotide_document *document)
{
    iotide_buffer_free(&((struct metadata_reader *)document)->member);
}

int iotide_cali_read_metadata(const char *path, iotide_cali_member_taker *take, void *context,
                              struct iotide_error *error)
{
    static const struct iotide_dialect DIALECT = {.take = take_token, .release = release};
    static const struct iotide_parser_type TYPE =
        IOTIDE_JSON_PARSER(struct metadata_reader, &DIALECT, .yields_at_end = true);
    struct iotide_input input = {.path = path};
    if (iotide_input_open(&input, error) < 0)
        return -1;
    struct metadata_reader reader = {
        .document.parser.type = &TYPE, .take = take, .context = context};
    int result = iotide_parser_run(&reader.document.parser, &input, error);
    close(input.fd);
    return result;
}
