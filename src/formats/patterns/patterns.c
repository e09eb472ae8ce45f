/* patterns.c: parses arbitrary text, with the user's regular expression for each field.
 *
 * A line on which every pattern matches is a row, and after the first such line all other lines are
 * ignored. Otherwise the fields are on separate lines, often as lists, and the n-th values of all
 * fields make a row.
 */
#include "formats/stream/rows.h"

#ifdef IOTIDE_HAVE_PCRE2
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LONGEST_LINE = 64 << 20, MOST_WAITING = 64 << 20 };

struct pattern_field {
    pcre2_code *code;
    struct iotide_buffer values; /* each followed by a NUL */
    size_t taken, line_start;    /* places in `values` */
};

struct pattern_parser {
    struct iotide_parser parser;
    struct pattern_field fields[IOTIDE_FIELD_COUNT];
    pcre2_match_data *match;
    struct iotide_row_reader rows;
    bool has_complete_rows;
};

static int compile(struct pattern_field *field, enum iotide_field which, const char *pattern,
                   struct iotide_error *error)
{
    int code;
    PCRE2_SIZE offset;
    PCRE2_UCHAR cause[128];
    field->code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &code, &offset, NULL);
    if (field->code) {
        pcre2_jit_compile(field->code, PCRE2_JIT_COMPLETE);
        return 0;
    }
    pcre2_get_error_message(code, cause, sizeof cause);
    return iotide_fail(error, "the pattern for %s is wrong at character %zu: %s",
                       iotide_field_name(which), offset + 1, (char *)cause);
}

static int start(struct iotide_parser *parser, struct iotide_error *error)
{
    struct pattern_parser *matcher = (struct pattern_parser *)parser;
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        const char *pattern = parser->sink->options->patterns[field];
        matcher->rows.has[field] = pattern != NULL;
        if (pattern && compile(&matcher->fields[field], field, pattern, error) < 0)
            return -1;
    }
    if (!iotide_fields_suffice(matcher->rows.has))
        return iotide_fail(error, "--pattern is needed for time (or start), and for bytes or rate");
    if (!(matcher->match = pcre2_match_data_create(2, NULL)))
        return iotide_fail_memory(error);
    matcher->rows.parser = parser;
    iotide_rows_start(&matcher->rows);
    return 0;
}

static void add_values(struct pattern_field *field, const char *at, const char *end,
                       bool may_be_list)
{
    for (const char *stop; at < end; at = stop + 1) {
        while (at < end && (*at == ' ' || *at == '['))
            at++;
        stop = may_be_list ? memchr(at, ',', (size_t)(end - at)) : NULL;
        stop = stop ? stop : end;
        size_t length = strnlen(at, (size_t)(stop - at));
        while (length > 0 && (at[length - 1] == ' ' || at[length - 1] == ']'))
            length--;
        iotide_buffer_add(&field->values, at, length);
        iotide_buffer_u8(&field->values, 0);
    }
}

static int find_values(struct pattern_parser *matcher, enum iotide_field which, const char *line,
                       size_t length, struct iotide_error *error)
{
    struct pattern_field *field = &matcher->fields[which];
    const PCRE2_SIZE *places = pcre2_get_ovector_pointer(matcher->match);
    field->line_start = field->values.size;
    for (size_t from = 0; from<length; from = places[1]> from ? places[1] : from + 1) {
        int groups =
            pcre2_match(field->code, (PCRE2_SPTR)line, length, from, 0, matcher->match, NULL);
        if (groups == PCRE2_ERROR_JIT_STACKLIMIT)
            groups = pcre2_match(field->code, (PCRE2_SPTR)line, length, from, PCRE2_NO_JIT,
                                 matcher->match, NULL);
        if (groups == PCRE2_ERROR_NOMATCH)
            break;
        if (groups < 0)
            return iotide_parser_fail(&matcher->parser, error, "the pattern for %s takes too long",
                                      iotide_field_name(which));
        const PCRE2_SIZE *value = groups != 1 && places[2] != PCRE2_UNSET ? places + 2 : places;
        if (value[1] <= value[0])
            continue;
        /* A list has brackets; a comma elsewhere belongs to a number or a date. */
        bool is_list = which != IOTIDE_FIELD_PATH &&
                       memchr(line + places[0], '[', places[1] - places[0]) &&
                       !memchr(line + value[0], ':', value[1] - value[0]);
        add_values(field, line + value[0], line + value[1], is_list);
    }
    if (field->values.size > MOST_WAITING)
        return iotide_parser_fail(&matcher->parser, error,
                                  "%d MiB of values for %s have found no partners",
                                  MOST_WAITING >> 20, iotide_field_name(which));
    return field->values.failed ? iotide_fail_memory(error) : 0;
}

/* The first field that has an unused value if `waiting`, or that has none if not. */
static enum iotide_field first_field(const struct pattern_parser *matcher, bool waiting)
{
    enum iotide_field which = 0;
    for (; which < IOTIDE_FIELD_COUNT; which++) {
        const struct pattern_field *field = &matcher->fields[which];
        if (field->code && (field->taken < field->values.size) == waiting)
            break;
    }
    return which;
}

static int add_rows(struct pattern_parser *matcher, struct iotide_error *error)
{
    while (first_field(matcher, false) == IOTIDE_FIELD_COUNT) {
        const char *cells[IOTIDE_FIELD_COUNT] = {0};
        for (enum iotide_field which = 0; which < IOTIDE_FIELD_COUNT; which++) {
            struct pattern_field *field = &matcher->fields[which];
            if (field->code) {
                cells[which] = (const char *)field->values.bytes + field->taken;
                field->taken += strlen(cells[which]) + 1;
            }
        }
        if (iotide_rows_add(&matcher->rows, cells, error) < 0)
            return -1;
    }
    return 0;
}

static int read_line(struct iotide_parser *parser, char *line, size_t length,
                     struct iotide_error *error)
{
    struct pattern_parser *matcher = (struct pattern_parser *)parser;
    bool is_complete = true;
    for (enum iotide_field which = 0; which < IOTIDE_FIELD_COUNT; which++) {
        struct pattern_field *field = &matcher->fields[which];
        if (matcher->has_complete_rows || field->taken == field->values.size)
            field->taken = field->values.size = 0;
        if (field->code && find_values(matcher, which, line, length, error) < 0)
            return -1;
        is_complete &= !field->code || field->values.size > field->line_start;
    }
    matcher->has_complete_rows |= is_complete;
    for (enum iotide_field which = 0; is_complete && which < IOTIDE_FIELD_COUNT; which++)
        matcher->fields[which].taken = matcher->fields[which].line_start;
    return add_rows(matcher, error);
}

static int finish(struct iotide_parser *parser, struct iotide_error *error)
{
    struct pattern_parser *matcher = (struct pattern_parser *)parser;
    enum iotide_field extra = first_field(matcher, true), lacking = first_field(matcher, false);
    if (matcher->rows.row_count == 0 && lacking < IOTIDE_FIELD_COUNT)
        return iotide_fail(error, "%s: nothing matches the pattern for %s", parser->path,
                           iotide_field_name(lacking));
    if (!matcher->has_complete_rows && extra < IOTIDE_FIELD_COUNT && lacking < IOTIDE_FIELD_COUNT)
        return iotide_fail(error, "%s: the pattern for %s finds more values than that for %s",
                           parser->path, iotide_field_name(extra), iotide_field_name(lacking));
    return iotide_rows_finish(&matcher->rows, error);
}

static void release(struct iotide_parser *parser)
{
    struct pattern_parser *matcher = (struct pattern_parser *)parser;
    for (enum iotide_field which = 0; which < IOTIDE_FIELD_COUNT; which++) {
        pcre2_code_free(matcher->fields[which].code);
        iotide_buffer_free(&matcher->fields[which].values);
    }
    pcre2_match_data_free(matcher->match);
    iotide_rows_free(&matcher->rows);
}

static const struct iotide_parser_type PARSER = {.size = sizeof(struct pattern_parser),
                                                 .start = start,
                                                 .line = read_line,
                                                 .longest_line = LONGEST_LINE,
                                                 .finish = finish,
                                                 .release = release};

#else

static int refuse(struct iotide_parser *parser, struct iotide_error *error)
{
    return iotide_fail(error, "%s: --pattern needs a build with libpcre2-dev", parser->path);
}

static const struct iotide_parser_type PARSER = {.size = sizeof(struct iotide_parser),
                                                 .start = refuse};

#endif

static bool recognises(const struct iotide_input *input)
{
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++)
        if (input->options->patterns[field])
            return true;
    return false;
}

const struct iotide_format iotide_format_patterns = {
    .name = "text", .extension = ".txt", .recognises = recognises, .parser = &PARSER};
