/* read_json.c: Caliper's plain JSON, which has one flat object for each row.
 *
 * The rows are in an array, or follow each other without one, or are the member `records` of an
 * object that also has `globals` and `attributes`. A row's `path` joins its regions' names with
 * slashes. Any number may be in quotes.
 */
#include <ctype.h>
#include <stdlib.h>

#include "base/fixed_text.h"
#include "formats/cali/cali.h"
#include "formats/cali/json_values.h"

enum { IN_OUTERMOST = 1, IN_SECTION, IN_ENTRY };

/* What is known of one node of `steps`. */
struct json_step {
    const char *text; /* the whole path, if a row has this one; else NULL */
    uint32_t owner;   /* the nearest step at or above this one that a row has */
    uint32_t path;    /* in the profile */
};

struct json_reader {
    struct iotide_document document;
    struct iotide_cali_profile *profile;
    /* Every path, split at every slash. Rows refer to these until the end. */
    struct iotide_cali_profile *steps;
    IOTIDE_ARRAY(struct json_step) step_info;
    bool has_sections;
    const char *entry;  /* the current key in `globals` or `attributes` */
    uint32_t attribute; /* of the current key in a row */
    bool has_begun, is_array, array_has_ended;
};

/* With separate-nested, Caliper writes these keys in place of `path`. */
static bool is_path_key(const char *key)
{
    static const char *const KEYS[] = {"path",       "region", "function",     "loop",
                                       "annotation", "phase",  "mpi.function", "comm.region"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(KEYS); i++)
        if (!strcmp(key, KEYS[i]))
            return true;
    return false;
}

/* Skips `expected` and the blanks in and before it, or leaves `at` alone. */
static bool skip_marks(const struct iotide_input *input, size_t *at, const char *expected)
{
    size_t next = *at;
    for (; next < input->head_size && *expected; next++)
        if (!isspace(input->head[next]) && input->head[next] != (uint8_t)*expected++)
            return false;
    *at = *expected ? *at : next;
    return !*expected;
}

/* Copies the start of the string that opens at `at`, and moves `at` past its end. */
static void scan_string(const struct iotide_input *input, size_t *at, char *out, size_t size)
{
    size_t used = 0;
    for (++*at; *at < input->head_size && input->head[*at] != '"'; ++*at) {
        *at += input->head[*at] == '\\' && *at + 1 < input->head_size;
        if (used + 1 < size)
            out[used++] = (char)input->head[*at];
    }
    out[iotide_cali_trimmed_length(out, used)] = '\0';
    ++*at;
}

static size_t first_brace(const struct iotide_input *input)
{
    const uint8_t *brace = memchr(input->head, '{', input->head_size);
    return brace ? (size_t)(brace - input->head) : input->head_size;
}

/* Moves `at` to the first row, if the rows are in an object. */
static bool skip_to_records(const struct iotide_input *input, size_t *at)
{
    return skip_marks(input, at, "{\"records\":[");
}

/* Traces are lists of objects too, and may have `time` and `path`. So the first row must have a key
 * that only Caliper uses, or no key but those. */
bool iotide_cali_recognises_json(const struct iotide_input *input)
{
    size_t at = first_brace(input);
    if (!iotide_head_is_json(input))
        return false;
    bool has_sections = skip_to_records(input, &at), has_usual = false, has_other = false;
    if (!skip_marks(input, &at, "{"))
        return has_sections && iotide_head_mentions(input, "\"globals\"");
    while (at < input->head_size && input->head[at] != '}') {
        char key[64];
        if (input->head[at] == '{' || input->head[at] == '[')
            return false;
        if (input->head[at] != '"') {
            at++;
            continue;
        }
        scan_string(input, &at, key, sizeof key);
        if (!skip_marks(input, &at, ":"))
            continue;
        if (!strcmp(key, "time") || is_path_key(key))
            has_usual = true;
        else if (iotide_cali_is_column_name(key))
            return true;
        else
            has_other = true;
    }
    return has_usual && !has_other;
}

static int take_path(struct json_reader *reader, const char *text, struct iotide_error *error)
{
    struct iotide_cali_row *row = &reader->profile->rows.items[reader->profile->rows.count - 1];
    if (row->path != IOTIDE_NONE)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "a row has regions under several keys, which does not say how "
                                  "they nest; write the file without separate-nested");
    char *names = strdup(text), *rest = names;
    unsigned depth = 0;
    while (rest && !reader->steps->failed && ++depth <= IOTIDE_CALI_DEEPEST_PATH)
        row->path = iotide_cali_path(reader->steps, row->path, 0, strsep(&rest, "/"));
    bool failed = !names || reader->steps->failed;
    free(names);
    if (depth > IOTIDE_CALI_DEEPEST_PATH)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "has a path over %d regions deep", IOTIDE_CALI_DEEPEST_PATH);
    while (!failed && reader->step_info.count < reader->steps->paths.count)
        failed = !iotide_push(&reader->step_info);
    if (failed)
        return iotide_fail_memory(error);
    reader->step_info.items[row->path].text = text;
    return 0;
}

static uint32_t column_named(struct iotide_cali_profile *profile, const char *name)
{
    return iotide_cali_attribute(
        profile, (struct iotide_cali_attribute){.name = name, IOTIDE_CALI_INT, IOTIDE_CALI_METRIC});
}

static int take_value(struct json_reader *reader, const struct iotide_token *token,
                      struct iotide_error *error)
{
    struct iotide_cali_profile *profile = reader->profile;
    struct iotide_cali_attribute *attribute = &profile->attributes.items[reader->attribute];
    struct iotide_cali_cell cell = iotide_cali_token_cell(profile, token);
    if (cell.attribute == IOTIDE_NONE)
        return 0;
    if (cell.type == IOTIDE_CALI_STRING && is_path_key(attribute->name))
        return take_path(reader, cell.text, error);
    if (cell.type == IOTIDE_CALI_STRING)
        cell = iotide_cali_guess_number(cell.text);
    if (cell.type != IOTIDE_CALI_INT && attribute->type != IOTIDE_CALI_STRING)
        attribute->type = cell.type;
    cell.attribute = reader->attribute;
    iotide_cali_add_cell(profile, cell);
    return 0;
}

static int take_of_row(struct json_reader *reader, const struct iotide_token *token, unsigned depth,
                       struct iotide_error *error)
{
    struct iotide_cali_profile *profile = reader->profile;
    const struct iotide_parser *parser = &reader->document.parser;
    if (profile->cells.count + profile->rows.count >= IOTIDE_CALI_MOST_CELLS)
        return iotide_parser_fail(parser, error, "the file has more than %d values",
                                  IOTIDE_CALI_MOST_CELLS);
    if (token->kind == IOTIDE_TOKEN_END)
        return 0;
    if (token->kind == IOTIDE_TOKEN_ARRAY || (token->kind == IOTIDE_TOKEN_OBJECT) != (depth == 0))
        return iotide_parser_fail(parser, error, "a row must be an object of numbers and texts");
    if (depth == 0) {
        iotide_cali_add_row(profile, IOTIDE_NONE);
    } else if (token->kind == IOTIDE_TOKEN_KEY) {
        char name[1024];
        iotide_token_copy(token, name, sizeof name);
        name[iotide_cali_trimmed_length(name, strlen(name))] = '\0';
        reader->attribute = column_named(profile, name);
    } else {
        return take_value(reader, token, error);
    }
    return 0;
}

static int take_of_sections(struct json_reader *reader, const struct iotide_token *token,
                            struct iotide_error *error)
{
    const struct iotide_document *document = &reader->document;
    struct iotide_cali_profile *profile = reader->profile;
    const char *section = document->levels[IN_OUTERMOST].key;
    unsigned depth = document->depth;
    bool is_plain = token->kind == IOTIDE_TOKEN_TEXT || token->kind == IOTIDE_TOKEN_NUMBER;
    if (depth == 0 && document->levels[0].index > 0 && token->kind != IOTIDE_TOKEN_END)
        return iotide_parser_fail(&document->parser, error, "a second profile begins here");
    if (depth < IN_SECTION)
        return 0;
    if (!strcmp(section, "records"))
        return take_of_row(reader, token, depth - IN_SECTION, error);
    if (depth == IN_SECTION && token->kind == IOTIDE_TOKEN_KEY)
        reader->entry = iotide_cali_token_name(profile, token);
    if (!is_plain || !document->levels[IN_SECTION].is_object)
        return 0;
    if (depth == IN_SECTION && !strcmp(section, "globals"))
        iotide_cali_add_global_text(profile, reader->entry, iotide_cali_token_text(profile, token));
    uint32_t described = depth == IN_ENTRY && !strcmp(section, "attributes")
                             ? iotide_cali_attribute_named(profile, reader->entry)
                             : IOTIDE_NONE;
    if (described != IOTIDE_NONE)
        iotide_cali_take_property(profile, &profile->attributes.items[described],
                                  document->levels[IN_ENTRY].key, token);
    return 0;
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct json_reader *reader = (struct json_reader *)document;
    int result = reader->has_sections ? take_of_sections(reader, token, error)
                                      : take_of_row(reader, token, document->depth, error);
    return result == 0 && reader->profile->failed ? iotide_fail_memory(error) : result;
}

/* A name may hold a slash too, as "I/O" does. Every region has a row, so a slash separates two
 * regions only where some row's path ends before it. */
static int join_paths(struct iotide_document *document, struct iotide_error *error)
{
    struct json_reader *reader = (struct json_reader *)document;
    struct iotide_cali_profile *profile = reader->profile;
    struct json_step *info = reader->step_info.items;
    if (reader->is_array && !reader->array_has_ended)
        return iotide_parser_fail(&document->parser, error, "is cut short");
    uint32_t region =
        iotide_cali_attribute(profile, iotide_cali_attribute_for(IOTIDE_REGION_TYPE_PLAIN));
    for (uint32_t i = 0; i < reader->step_info.count && !profile->failed; i++) {
        uint32_t parent = reader->steps->paths.items[i].parent;
        uint32_t above = parent == IOTIDE_NONE ? IOTIDE_NONE : info[parent].owner;
        info[i].owner = info[i].text ? i : above;
        if (info[i].text)
            info[i].path = above == IOTIDE_NONE
                               ? iotide_cali_path(profile, IOTIDE_NONE, region, info[i].text)
                               : iotide_cali_path(profile, info[above].path, region,
                                                  info[i].text + strlen(info[above].text) + 1);
    }
    for (size_t i = 0; i < profile->rows.count; i++)
        if (profile->rows.items[i].path != IOTIDE_NONE)
            profile->rows.items[i].path = info[profile->rows.items[i].path].path;
    return profile->failed ? iotide_fail_memory(error) : 0;
}

/* The tokeniser forgives an array that lacks its end, as tracers leave one. A profile that lacks it
 * has lost rows. */
static int feed(struct iotide_parser *parser, const char *bytes, size_t size,
                struct iotide_error *error)
{
    struct json_reader *reader = (struct json_reader *)parser;
    for (size_t at = 0; at < size; at++) {
        if (!reader->has_begun && (bytes[at] == '[' || bytes[at] == '{')) {
            reader->has_begun = true;
            reader->is_array = bytes[at] == '[';
        } else if (bytes[at] == ']' || bytes[at] == '}') {
            reader->array_has_ended = bytes[at] == ']';
        }
    }
    return iotide_json_input_bytes(parser, bytes, size, error);
}

int iotide_cali_read_json(const struct iotide_input *input, struct iotide_cali_profile *profile,
                          struct iotide_error *error)
{
    static const struct iotide_dialect DIALECT = {.take = take, .finish = join_paths};
    static const struct iotide_parser_type TYPE = {.dialect = &DIALECT,
                                                   .start = iotide_json_input_start,
                                                   .bytes = feed,
                                                   .finish = iotide_document_finish,
                                                   .release = iotide_json_input_release};
    size_t at = first_brace(input);
    struct json_reader reader = {.document.parser.type = &TYPE,
                                 .profile = profile,
                                 .steps = iotide_cali_profile_new(),
                                 .has_sections = skip_to_records(input, &at)};
    int result = reader.steps ? iotide_parser_run(&reader.document.parser, input, error)
                              : iotide_fail_memory(error);
    iotide_cali_profile_free(reader.steps);
    free(reader.step_info.items);
    return result;
}
