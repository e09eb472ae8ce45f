/* keyed.c: parses the formats that hold a section (see section.h) as an object with named arrays:
 * TMIO's JSON and JSONL, FTIO's custom JSON and ZeroMQ messages, and GekkoFS's JSON and msgpack
 * maps. The arrays may be nested in a TMIO mode such as "write_sync", in "bandwidth", or in both.
 */
#include "formats/ftio/section.h"

#define GEKKOFS_KEYS "start_t_micro|end_t_micro|avg_thruput_mib|avg_throughput_mib|req_size"
#define TMIO_KEYS "\"total_io_phases\""
#define CUSTOM_KEYS \
    "_sync\"|_async|\"b_rank_avr\"|\"t_rank_|_overlap|\"bandwidth\"|\"b\"|\"t\"|\"ts\"|\"te\""

struct keyed_parser {
    struct iotide_document document;
    struct iotide_section outer, inner; /* the second is within a mode */
    bool in_mode, saw_arrays;
    struct iotide_section_array *array;
};

/* The section to which the current key belongs, or NULL. */
static struct iotide_section *current_section(struct keyed_parser *keyed)
{
    const struct iotide_document *document = &keyed->document;
    unsigned depth = document->depth, own_depth = 1 + keyed->in_mode;
    if (depth == own_depth ||
        (depth == own_depth + 1 && strcmp(document->levels[own_depth].key, "bandwidth") == 0))
        return keyed->in_mode ? &keyed->inner : &keyed->outer;
    return NULL;
}

static int take_end(struct keyed_parser *keyed, struct iotide_error *error)
{
    struct iotide_document *document = &keyed->document;
    if (keyed->array) {
        keyed->array = NULL;
        return 0;
    }
    if (document->depth == 0)
        return iotide_section_flush(&keyed->outer, &document->parser, error);
    if (document->depth > 1 || !keyed->in_mode)
        return 0;
    keyed->in_mode = false;
    return iotide_section_flush(&keyed->inner, &document->parser, error);
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct keyed_parser *keyed = (struct keyed_parser *)document;
    if (token->kind == IOTIDE_TOKEN_END)
        return take_end(keyed, error);
    if (keyed->array)
        return iotide_section_append(keyed->array, &document->parser, token, error);
    if (document->depth == 0 && token->kind != IOTIDE_TOKEN_OBJECT)
        return iotide_parser_fail(&document->parser, error, "has a value outside any object");
    const char *key = document->levels[document->depth].key;
    struct iotide_section *section = current_section(keyed);
    if (!section || token->kind == IOTIDE_TOKEN_KEY)
        return 0;
    if (token->kind == IOTIDE_TOKEN_ARRAY) {
        keyed->array = iotide_section_open(section, key, document->depth == 1u + keyed->in_mode);
        keyed->saw_arrays |= keyed->array != NULL;
    } else if (token->kind != IOTIDE_TOKEN_OBJECT) {
        iotide_section_set(section, key, token);
    } else if (document->depth == 1) {
        keyed->in_mode =
            iotide_section_select(&keyed->inner, key, document->parser.sink->options->calls);
        keyed->saw_arrays |= strstr(key, "sync") != NULL;
    }
    return 0;
}

static void forget(struct iotide_document *document)
{
    struct keyed_parser *keyed = (struct keyed_parser *)document;
    iotide_section_clear(&keyed->outer);
    iotide_section_clear(&keyed->inner);
    keyed->array = NULL;
    keyed->in_mode = false;
}

static int finish(struct iotide_document *document, struct iotide_error *error)
{
    if (((struct keyed_parser *)document)->saw_arrays)
        return 0;
    return iotide_fail(error,
                       "%s: has no arrays of times and rates, such as t_rank_s and b_rank_avr, or "
                       "ts, te and b",
                       document->parser.path);
}

static const struct iotide_dialect DIALECT = {take, forget, finish, forget};
static const struct iotide_parser_type JSON = IOTIDE_JSON_PARSER(struct keyed_parser, &DIALECT);
static const struct iotide_parser_type MSGPACK =
    IOTIDE_MSGPACK_PARSER(struct keyed_parser, &DIALECT);

static bool is_tmio_json(const struct iotide_input *input)
{
    return iotide_head_is_json(input) && iotide_head_mentions(input, TMIO_KEYS);
}

static bool is_gekkofs_json(const struct iotide_input *input)
{
    return iotide_head_is_json(input) && iotide_head_mentions(input, GEKKOFS_KEYS);
}

static bool is_gekkofs_map(const struct iotide_input *input)
{
    return iotide_head_is_msgpack_map(input) && iotide_head_mentions(input, GEKKOFS_KEYS);
}

static bool is_custom_json(const struct iotide_input *input)
{
    return iotide_head_is_json(input) && iotide_head_mentions(input, CUSTOM_KEYS);
}

static bool is_custom_map(const struct iotide_input *input)
{
    return iotide_head_is_msgpack_map(input) &&
           iotide_head_mentions(input, "\xa1\x62|\xa2ts|\xa2te|b_rank_avr|t_rank_");
}

const struct iotide_format iotide_format_tmio_json = {
    .name = "tmio", .extension = ".json", .recognises = is_tmio_json, .parser = &JSON};

const struct iotide_format iotide_format_gekkofs_json = {.name = "gekkofs",
                                                         .extension = ".json",
                                                         .recognises = is_gekkofs_json,
                                                         .parser = &JSON,
                                                         .one_per_process = true};

const struct iotide_format iotide_format_gekkofs_map = {.name = "gekkofs",
                                                        .extension = ".msgpack",
                                                        .recognises = is_gekkofs_map,
                                                        .parser = &MSGPACK,
                                                        .one_per_process = true};

const struct iotide_format iotide_format_ftio_json = {.name = "ftio",
                                                      .extension = ".json",
                                                      .recognises = is_custom_json,
                                                      .resembles = iotide_head_is_json,
                                                      .parser = &JSON};

const struct iotide_format iotide_format_ftio_map = {.name = "ftio",
                                                     .extension = ".msgpack",
                                                     .recognises = is_custom_map,
                                                     .resembles = iotide_head_is_msgpack_map,
                                                     .parser = &MSGPACK};
