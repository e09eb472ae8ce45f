/* text.c: FTIO's text format: lines of `name: value`, where a value may be a list in brackets. */
#include <ctype.h>

#include "formats/ftio/section.h"

enum { LONGEST_LINE = 256 << 20 };

struct ftio_text_parser {
    struct iotide_parser parser;
    struct iotide_section section;
    struct iotide_section_array *array; /* its list is not closed yet */
};

static struct iotide_token token_between(const char *start, const char *end)
{
    while (start < end && strchr(" \t\"'", *start))
        start++;
    while (end > start && strchr(" \t\"',", end[-1]))
        end--;
    return (struct iotide_token){IOTIDE_TOKEN_TEXT, 0, start, (size_t)(end - start)};
}

static int read_list(struct ftio_text_parser *text, const char *at, struct iotide_error *error)
{
    for (;; at++) {
        const char *end = at + strcspn(at, ",]");
        struct iotide_token token = token_between(at, end);
        if (token.length > 0 &&
            iotide_section_append(text->array, &text->parser, &token, error) < 0)
            return -1;
        if (*end == ']')
            text->array = NULL;
        if (*end != ',')
            return 0;
        at = end;
    }
}

static bool has_array(const struct iotide_section *section, const char *key)
{
    for (int role = 0; role < IOTIDE_ARRAY_ROLE_COUNT; role++)
        if (*key && strcmp(section->arrays[role].name, key) == 0)
            return true;
    return false;
}

static int read_line(struct iotide_parser *parser, char *line, size_t length,
                     struct iotide_error *error)
{
    struct ftio_text_parser *text = (struct ftio_text_parser *)parser;
    if (text->array)
        return read_list(text, line, error);
    const char *colon = strchr(line, ':');
    if (!colon)
        return 0;
    char key[32];
    struct iotide_token name = token_between(line, colon);
    iotide_token_copy(&name, key, sizeof key);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct iotide_token value = token_between(colon + 1, line + length);
    if (*value.text != '[') {
        iotide_section_set(&text->section, key, &value);
        return 0;
    }
    /* A list that comes again begins the next of several records. */
    if (has_array(&text->section, key) && iotide_section_flush(&text->section, parser, error) < 0)
        return -1;
    text->array = iotide_section_open(&text->section, key, false);
    return text->array ? read_list(text, value.text + 1, error) : 0;
}

static int finish(struct iotide_parser *parser, struct iotide_error *error)
{
    struct ftio_text_parser *text = (struct ftio_text_parser *)parser;
    if (text->array)
        return iotide_parser_fail(parser, error, "the list %s is never closed", text->array->name);
    return iotide_section_flush(&text->section, parser, error);
}

static void release(struct iotide_parser *parser)
{
    iotide_section_clear(&((struct ftio_text_parser *)parser)->section);
}

static bool recognises(const struct iotide_input *input)
{
    return iotide_head_mentions(input, "_t_micro:|_t_micro :|put_mib:|put_mib :|req_size:");
}

static const struct iotide_parser_type PARSER = {.size = sizeof(struct ftio_text_parser),
                                                 .line = read_line,
                                                 .longest_line = LONGEST_LINE,
                                                 .yields_at_end = true,
                                                 .finish = finish,
                                                 .release = release};

const struct iotide_format iotide_format_ftio_text = {
    .name = "ftio", .extension = ".txt", .recognises = recognises, .parser = &PARSER};
