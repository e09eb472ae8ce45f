/* name_filter.c: parses a list of names and patterns, and matches regions against it. */
#include "spool/cali_config/name_filter.h"

#include <regex.h>
#include <stdlib.h>

#include "base/fixed_text.h"

#define BLANKS " \t\r\n"

enum way { WHOLE, START, PATTERN };
enum { LONGEST_PATTERN = 256 };

struct iotide_name_filter {
    struct iotide_name_filter *next;
    enum way way;
    regex_t pattern;
    char text[];
};

bool iotide_cali_take_word(const char **at, const char *stops, char *out)
{
    const char *in = *at + strspn(*at, BLANKS);
    char *end = out;
    bool is_quoted = false;
    size_t depth = 0;
    for (; *in && (is_quoted || depth || !strchr(stops, *in)); in++) {
        /* Within parentheses the text is kept as it is, for whoever reads it next. */
        bool is_escape = is_quoted && *in == '\\' && (in[1] == '"' || in[1] == '\\');
        if (is_escape && depth)
            *out++ = *in;
        in += is_escape;
        bool is_mark = !is_escape && *in == '"';
        is_quoted ^= is_mark;
        if (!is_mark || depth)
            *out++ = *in;
        if (!is_quoted)
            depth = depth + (*in == '(') - (depth && *in == ')');
        if (is_quoted || !strchr(BLANKS, *in))
            end = out;
    }
    *end = '\0';
    *at = in;
    return !is_quoted && !depth;
}

void iotide_name_filter_free(struct iotide_name_filter *filter)
{
    for (struct iotide_name_filter *next; filter; filter = next) {
        next = filter->next;
        if (filter->way == PATTERN)
            regfree(&filter->pattern);
        free(filter);
    }
}

static bool add(struct iotide_name_filter **filter, enum way way, const char *text)
{
    char whole[LONGEST_PATTERN];
    struct iotide_name_filter *added = calloc(1, sizeof *added + strlen(text) + 1);
    if (!added)
        return false;
    memcpy(added->text, text, strlen(text) + 1);
    if (way == PATTERN && (!iotide_join(whole, sizeof whole, "^(", text, ")$") ||
                           regcomp(&added->pattern, whole, REG_EXTENDED | REG_NOSUB) != 0)) {
        free(added);
        return false;
    }
    added->way = way;
    added->next = *filter;
    *filter = added;
    return true;
}

static bool add_item(struct iotide_name_filter **filter, const char **at, char *word)
{
    if (!iotide_cali_take_word(at, ",()", word))
        return false;
    if (**at != '(')
        return add(filter, WHOLE, word);
    enum way way = !strcmp(word, "startswith") ? START : !strcmp(word, "regex") ? PATTERN : WHOLE;
    if (way == WHOLE && strcmp(word, "match") != 0)
        return false;
    do {
        ++*at;
        if (!iotide_cali_take_word(at, ",)", word) || !add(filter, way, word))
            return false;
    } while (**at == ',');
    if (**at != ')')
        return false;
    *at += 1 + strspn(*at + 1, BLANKS);
    return true;
}

struct iotide_name_filter *iotide_name_filter_new(const char *list)
{
    struct iotide_name_filter *filter = NULL;
    char *word = malloc(strlen(list) + 1);
    bool is_valid = word && add_item(&filter, &list, word);
    while (is_valid && *list)
        is_valid = *list++ == ',' && add_item(&filter, &list, word);
    free(word);
    if (is_valid)
        return filter;
    iotide_name_filter_free(filter);
    return NULL;
}

bool iotide_name_filter_is_valid(const char *list)
{
    struct iotide_name_filter *filter = iotide_name_filter_new(list);
    bool is_valid = filter != NULL;
    iotide_name_filter_free(filter);
    return is_valid;
}

bool iotide_name_filter_matches(const struct iotide_name_filter *filter, const char *name)
{
    for (; filter; filter = filter->next)
        if (filter->way == PATTERN ? regexec(&filter->pattern, name, 0, NULL, 0) == 0
            : filter->way == START ? iotide_starts_with(name, filter->text)
                                   : strcmp(name, filter->text) == 0)
            return true;
    return false;
}
