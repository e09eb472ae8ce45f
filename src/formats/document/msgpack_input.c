/* msgpack_input.c: tokenises msgpack. msgpack-c would allocate a complete array, at whatever length
 * the input claims, so it decodes only the scalars; arrays and maps are parsed here. */
#include "formats/document/document.h"

#ifdef IOTIDE_HAVE_MSGPACK
#include <math.h>
#include <msgpack.h>

enum token_outcome { FAILED = -1, TAKEN, NEEDS_MORE };

static bool is_container(uint8_t code)
{
    return (code >= 0x80 && code <= 0x9f) || (code >= 0xdc && code <= 0xdf);
}

static bool expects_key(const struct iotide_document *document)
{
    const struct iotide_level *level = &document->levels[document->depth];
    return level->is_object && level->tokens_left % 2 == 0;
}

static enum token_outcome open_container(struct iotide_document *document, const uint8_t *bytes,
                                         size_t size, size_t *used, struct iotide_error *error)
{
    uint8_t code = bytes[0];
    bool is_map = code < 0x90 || code >= 0xde;
    *used = code < 0xdc ? 1 : code % 2 ? 5 : 3;
    if (size < *used)
        return NEEDS_MORE;
    uint64_t count = code < 0xdc ? code & 0x0f : 0;
    for (size_t at = 1; at < *used; at++)
        count = count << 8 | bytes[at];
    if (expects_key(document))
        return iotide_parser_fail(&document->parser, error, "has a key that is not text");
    struct iotide_token token = {.kind = is_map ? IOTIDE_TOKEN_OBJECT : IOTIDE_TOKEN_ARRAY};
    document->levels[document->depth].tokens_left--;
    if (iotide_document_push(document, &token, error) < 0)
        return FAILED;
    document->levels[document->depth].tokens_left = count << is_map;
    return TAKEN;
}

static struct iotide_token token_of(const msgpack_object *object)
{
    struct iotide_token token = {IOTIDE_TOKEN_NUMBER, .number = NAN};
    if (object->type == MSGPACK_OBJECT_STR)
        token =
            (struct iotide_token){IOTIDE_TOKEN_TEXT, 0, object->via.str.ptr, object->via.str.size};
    else if (object->type == MSGPACK_OBJECT_BIN)
        token =
            (struct iotide_token){IOTIDE_TOKEN_TEXT, 0, object->via.bin.ptr, object->via.bin.size};
    else if (object->type == MSGPACK_OBJECT_BOOLEAN)
        token.number = object->via.boolean;
    else if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        token.number = (long double)object->via.u64;
    else if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        token.number = (long double)object->via.i64;
    else if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64)
        token.number = object->via.f64;
    return token;
}

static enum token_outcome take_scalar(struct iotide_document *document, const uint8_t *bytes,
                                      size_t size, size_t *used, struct iotide_error *error)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    msgpack_unpack_return status = msgpack_unpack_next(&unpacked, (const char *)bytes, size, used);
    struct iotide_token token = token_of(&unpacked.data); /* its text lies in `bytes` */
    msgpack_unpacked_destroy(&unpacked);
    if (status == MSGPACK_UNPACK_CONTINUE && size <= IOTIDE_LONGEST_TOKEN)
        return NEEDS_MORE;
    if (status != MSGPACK_UNPACK_SUCCESS)
        return iotide_parser_fail(&document->parser, error,
                                  "is not valid msgpack, or has a text of over %d MiB",
                                  IOTIDE_LONGEST_TOKEN >> 20);
    token.kind = expects_key(document) ? IOTIDE_TOKEN_KEY : token.kind;
    document->levels[document->depth].tokens_left--;
    return iotide_document_push(document, &token, error);
}

static enum token_outcome take_token(struct iotide_document *document, const uint8_t *bytes,
                                     size_t size, size_t *used, struct iotide_error *error)
{
    static const struct iotide_token END = {.kind = IOTIDE_TOKEN_END};
    enum token_outcome outcome = is_container(*bytes)
                                     ? open_container(document, bytes, size, used, error)
                                     : take_scalar(document, bytes, size, used, error);
    while (outcome == TAKEN && document->depth > 0 &&
           document->levels[document->depth].tokens_left == 0)
        outcome = iotide_document_push(document, &END, error);
    return outcome;
}

int iotide_msgpack_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                               struct iotide_error *error)
{
    struct iotide_document *document = (struct iotide_document *)parser;
    struct iotide_buffer *pending = &parser->pending;
    iotide_buffer_add(pending, bytes, size);
    if (pending->failed)
        return iotide_fail_memory(error);
    size_t at = 0;
    enum token_outcome outcome = TAKEN;
    while (at < pending->size && outcome == TAKEN) {
        size_t used = 0;
        outcome = take_token(document, pending->bytes + at, pending->size - at, &used, error);
        /* msgpack has no marker to resynchronise on. After an error, drop all pending bytes, in the
         * hope that the writer's next write begins a value. */
        used = outcome == TAKEN ? used : outcome == FAILED ? pending->size - at : 0;
        at += used;
        parser->offset += used;
    }
    if (at > 0)
        memmove(pending->bytes, pending->bytes + at, pending->size -= at);
    if (outcome != FAILED || !parser->complain)
        return outcome == FAILED ? -1 : 0;
    parser->complain(error);
    iotide_document_forget(document);
    return 0;
}

#else

int iotide_msgpack_input_bytes(struct iotide_parser *parser, const char *bytes, size_t size,
                               struct iotide_error *error)
{
    (void)bytes, (void)size;
    return iotide_fail(error, "%s: is msgpack, and iotide was built without libmsgpack-dev",
                       parser->path);
}

#endif
