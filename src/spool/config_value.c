/* config_value.c: unquotes and expands a value from a configuration file. */
#include "spool/config_value.h"

#include "base/error.h"
#include "base/fixed_text.h"

static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

enum { NAME_SIZE = 128 };

void iotide_config_plain(char *text)
{
    static const struct {
        const char *fancy, *plain;
    } SPELLINGS[] = {{"\u00a0", " "},  {"\u202f", " "},  {"\ufeff", ""},  {"\u200b", ""},
                     {"\u201c", "\""}, {"\u201d", "\""}, {"\u2018", "'"}, {"\u2019", "'"}};
    char *out = text;
    while (*text) {
        size_t i = *text & 0x80 ? 0 : IOTIDE_COUNT_OF(SPELLINGS);
        while (i < IOTIDE_COUNT_OF(SPELLINGS) && !iotide_starts_with(text, SPELLINGS[i].fancy))
            i++;
        if (i == IOTIDE_COUNT_OF(SPELLINGS)) {
            *out++ = *text++;
        } else {
            text += strlen(SPELLINGS[i].fancy);
            out = mempcpy(out, SPELLINGS[i].plain, strlen(SPELLINGS[i].plain));
        }
    }
    *out = '\0';
}

/* The length of the reference to a variable that `text` begins with, or 0. */
static size_t take_reference(const char *text, bool begins_item, char name[NAME_SIZE])
{
    if (begins_item && *text == '~' && strchr("/, \t", text[1])) {
        iotide_join(name, NAME_SIZE, "HOME");
        return 1;
    }
    if (*text != '$')
        return 0;
    size_t braces = text[1] == '{', length = strspn(text + 1 + braces, NAME_LETTERS);
    if (!length || length >= NAME_SIZE || (braces && text[2 + length] != '}'))
        return 0;
    iotide_join(name, length + 1, text + 1 + braces);
    return 1 + length + 2 * braces;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

const char *iotide_config_value(char *out, size_t size, const char *text, char *const *environment)
{
    const char *end = out + size - 1;
    char quote = '\0', name[NAME_SIZE];
    bool begins_item = true, follows_blank = true;
    while (*text && (quote || *text != '#' || !follows_blank)) {
        if (quote ? *text == quote : begins_item && strchr("\"'", *text)) {
            quote = (char)(quote ? '\0' : *text);
            follows_blank = false;
            text++;
            continue;
        }
        size_t taken = quote == '\'' ? 0 : take_reference(text, begins_item, name);
        const char *part = taken ? iotide_variable(environment, name) : text;
        if (!part || !*part)
            return "it names a variable that is not set";
        size_t length = taken ? strlen(part) : 1;
        if (length > (size_t)(end - out))
            return "it is too long";
        out = mempcpy(out, part, length);
        follows_blank = is_blank(*text);
        begins_item = *text == ',' || (begins_item && follows_blank);
        text += taken ? taken : 1;
    }
    *out = '\0';
    return quote ? "a quotation mark is not closed" : NULL;
}
