/* packed.c: parses the formats that hold a section (see section.h) by position, without keys:
 * TMIO's and GekkoFS's msgpack. */
#include "formats/ftio/section.h"

enum { TMIO_NAME = 0, TMIO_ALL_RANKS = 12, TMIO_PHASES = 13 };
enum { PHASE_BYTES, PHASE_START, PHASE_END, PHASE_REQUIRED_END };

/* The keys that the same values have in JSON. */
static const char *const TMIO_KEYS[TMIO_PHASES] = {[6] = "max_io_phases_per_rank",
                                                   [7] = "total_io_phases",
                                                   [10] = "total_io_ops",
                                                   [11] = "number_of_ranks"};
static const char *const GEKKOFS_KEYS[] = {"flush_t",  "hostname",      "pid",
                                           "io_type",  "start_t_micro", "end_t_micro",
                                           "req_size", "total_iops",    "total_bytes"};

struct packed_parser {
    struct iotide_document document;
    struct iotide_section section;
    struct iotide_section_array *array; /* GekkoFS */
    bool wanted;                        /* TMIO */
};

static void start_mode(struct packed_parser *packed, const struct iotide_token *token)
{
    char mode[32];
    enum iotide_calls calls = packed->document.parser.sink->options->calls;
    iotide_token_copy(token, mode, sizeof mode);
    /* One array holds both the actual and the required end times of asynchronous I/O. */
    packed->wanted = iotide_section_select(
        &packed->section, mode, calls == IOTIDE_CALLS_ASYNC_REQUIRED ? IOTIDE_CALLS_ASYNC : calls);
    iotide_section_open(&packed->section, "t_rank_s", false);
    iotide_section_open(&packed->section, "t_rank_e", false);
    iotide_section_open(&packed->section, "req_size", false);
}

static int take_phase_value(struct packed_parser *packed, const struct iotide_token *token,
                            struct iotide_error *error)
{
    struct iotide_parser *parser = &packed->document.parser;
    uint64_t position = packed->document.levels[3].index;
    bool required = parser->sink->options->calls == IOTIDE_CALLS_ASYNC_REQUIRED;
    enum iotide_array_role role = position == PHASE_BYTES   ? IOTIDE_ARRAY_SIZE
                                  : position == PHASE_START ? IOTIDE_ARRAY_START
                                                            : IOTIDE_ARRAY_END;
    if (role == IOTIDE_ARRAY_END && position != (required ? PHASE_REQUIRED_END : PHASE_END))
        return 0;
    return iotide_section_append(&packed->section.arrays[role], parser, token, error);
}

static int take_tmio(struct iotide_document *document, const struct iotide_token *token,
                     struct iotide_error *error)
{
    struct packed_parser *packed = (struct packed_parser *)document;
    uint64_t position = document->levels[1].index;
    if (document->depth == 0) {
        packed->wanted = false;
        if (token->kind == IOTIDE_TOKEN_END)
            return iotide_section_flush(&packed->section, &document->parser, error);
        return token->kind == IOTIDE_TOKEN_ARRAY
                   ? 0
                   : iotide_parser_fail(&document->parser, error, "is not one of TMIO's arrays");
    }
    if (document->depth == 1 && position == TMIO_NAME)
        start_mode(packed, token);
    if (!packed->wanted || token->kind == IOTIDE_TOKEN_END)
        return 0;
    if (document->depth == 1 && position == TMIO_ALL_RANKS)
        packed->section.all_ranks = iotide_token_count(token);
    else if (document->depth == 1 && position < TMIO_PHASES && TMIO_KEYS[position])
        iotide_section_set(&packed->section, TMIO_KEYS[position], token);
    return document->depth == 3 && position == TMIO_PHASES ? take_phase_value(packed, token, error)
                                                           : 0;
}

static int take_gekkofs(struct iotide_document *document, const struct iotide_token *token,
                        struct iotide_error *error)
{
    struct packed_parser *packed = (struct packed_parser *)document;
    if (document->depth > 0)
        return iotide_section_append(packed->array, &document->parser, token, error);
    if (token->kind == IOTIDE_TOKEN_END)
        return 0;
    size_t position = document->levels[0].index % IOTIDE_COUNT_OF(GEKKOFS_KEYS);
    const char *key = GEKKOFS_KEYS[position];
    packed->array = iotide_section_open(&packed->section, key, false);
    if (token->kind == IOTIDE_TOKEN_OBJECT ||
        (token->kind == IOTIDE_TOKEN_ARRAY) != !!packed->array)
        return iotide_parser_fail(&document->parser, error, "is not GekkoFS's %s", key);
    iotide_section_set(&packed->section, key, token);
    if (position + 1 < IOTIDE_COUNT_OF(GEKKOFS_KEYS))
        return 0;
    return iotide_section_flush(&packed->section, &document->parser, error);
}

static int finish_gekkofs(struct iotide_document *document, struct iotide_error *error)
{
    uint64_t count = document->levels[0].index;
    if (count < IOTIDE_COUNT_OF(GEKKOFS_KEYS))
        return iotide_parser_fail(&document->parser, error, "is cut short");
    return count % IOTIDE_COUNT_OF(GEKKOFS_KEYS) ? iotide_parser_note_cut(&document->parser, error)
                                                 : 0;
}

static void forget(struct iotide_document *document)
{
    iotide_section_clear(&((struct packed_parser *)document)->section);
    document->levels[0].index = 0;
}

static const struct iotide_dialect TMIO = {take_tmio, forget, NULL, forget};
static const struct iotide_dialect GEKKOFS = {take_gekkofs, forget, finish_gekkofs, forget};
static const struct iotide_parser_type TMIO_PARSER =
    IOTIDE_MSGPACK_PARSER(struct packed_parser, &TMIO);
static const struct iotide_parser_type GEKKOFS_PARSER =
    IOTIDE_MSGPACK_PARSER(struct packed_parser, &GEKKOFS);

/* An array of fourteen that begins with a mode's name. */
static bool is_tmio(const struct iotide_input *input)
{
    const uint8_t *head = input->head;
    return input->head_size > 8 && head[0] == 0x9e && (head[1] & 0xe0) == 0xa0 &&
           (memcmp(head + 2, "read_", 5) == 0 || memcmp(head + 2, "write_", 6) == 0);
}

/* The size of the non-negative msgpack integer that begins with this byte, or 0 if none does. */
static size_t uint_size(uint8_t code)
{
    return code < 0x80 ? 1 : code >= 0xcc && code <= 0xd3 ? 1 + (1u << (code & 3)) : 0;
}

/* GekkoFS's file begins with a number, a host name, a number, and "w" or "r". Those cannot reach
 * past the `head` array. */
static bool is_gekkofs(const struct iotide_input *input)
{
    const uint8_t *at = input->head + uint_size(*input->head);
    if (at == input->head || ((*at & 0xe0) != 0xa0 && *at != 0xd9))
        return false;
    at += *at == 0xd9 ? 2 + at[1] : 1 + (*at & 0x1f);
    at += uint_size(*at);
    return at + 2 <= input->head + input->head_size && *at == 0xa1 &&
           (at[1] == 'w' || at[1] == 'r');
}

const struct iotide_format iotide_format_tmio_msgpack = {
    .name = "tmio", .extension = ".msgpack", .recognises = is_tmio, .parser = &TMIO_PARSER};

const struct iotide_format iotide_format_gekkofs_msgpack = {.name = "gekkofs",
                                                            .extension = ".msgpack",
                                                            .recognises = is_gekkofs,
                                                            .parser = &GEKKOFS_PARSER,
                                                            .one_per_process = true};
