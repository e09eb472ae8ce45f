#include "formats/journal/mask.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/glob.h"
#include "spool/settings.h"

static const char NAME_LETTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";

static const char *lower_case(char *out, size_t size, const char *text, size_t length)
{
    length = length < size ? length : size - 1;
    for (size_t i = 0; i < length; i++)
        out[i] = (char)tolower((unsigned char)text[i]);
    out[length] = '\0';
    return out;
}

static bool is_secret(const char *patterns, const char *name, size_t length)
{
    char word[128], pattern[128];
    size_t dashes = strspn(name, "-");
    lower_case(word, sizeof word, name, length);
    for (; *patterns && dashes < length && dashes < 3; patterns = iotide_next_item(patterns)) {
        lower_case(pattern, sizeof pattern, patterns, strlen(patterns));
        if (iotide_glob_matches(pattern, word + (*pattern == '-' ? 0 : dashes)))
            return true;
    }
    return false;
}

/* How far a value goes. Within an argument that is itself a command it ends at a blank; a whole
 * argument ends at its closing quotation mark. */
static size_t value_length(const char *value, bool ends_at_quote)
{
    static const char INNER_QUOTE[] = "'\\''";
    const size_t inner = strlen(INNER_QUOTE);
    if (!ends_at_quote && strncmp(value, INNER_QUOTE, inner) == 0) {
        const char *end = strstr(value + inner, INNER_QUOTE);
        return end ? (size_t)(end - value) + inner : strlen(value);
    }
    if (!ends_at_quote && *value == '"')
        return 1 + strcspn(value + 1, "\"") + (strchr(value + 1, '"') != NULL);
    size_t opening = !ends_at_quote && *value == '\'';
    const char *stops = ends_at_quote || opening ? "'" : " '";
    size_t length = opening + strcspn(value + opening, stops);
    while (strncmp(value + length, INNER_QUOTE, inner) == 0)
        length += inner + strcspn(value + length + inner, stops);
    return length + (opening && value[length]);
}

/* The length of the password at `after`, which follows a URL's "://USER:"; 0 if it is a port. */
static size_t password_length(const char *after)
{
    size_t authority = strcspn(after, "/ ");
    const char *at = memrchr(after, '@', authority);
    return at ? (size_t)(at - after) : 0;
}

const char *iotide_mask_secrets(struct iotide_job *job, const char *patterns, const char *line)
{
    struct iotide_buffer out = {0};
    for (const char *at = line; *at;) {
        size_t shown = strspn(at, NAME_LETTERS), hidden = 0;
        bool takes_value = at[shown] == '=' || (at[shown] == ' ' && *at == '-');
        if (shown && takes_value && is_secret(patterns, at, shown)) {
            bool is_quoted_option = at[shown] == '=' && *at == '-' && at > line && at[-1] == '\'';
            shown++;
            hidden = value_length(at + shown, is_quoted_option);
        } else if (*patterns && strncmp(at, "://", 3) == 0) {
            shown = 3 + strcspn(at + 3, ":/ ");
            if (at[shown] == ':')
                hidden = password_length(at + ++shown);
        } else if (!shown) {
            shown = 1;
        }
        iotide_buffer_add(&out, at, shown);
        iotide_buffer_add(&out, "***", hidden ? 3 : 0);
        at += shown + hidden;
    }
    const char *masked =
        out.failed ? NULL : iotide_arena_text(&job->arena, (const char *)out.bytes, out.size);
    iotide_buffer_free(&out);
    return masked;
}
