/* glob.c: a glob matcher that backtracks to the last `*` only. */
#include "base/glob.h"

#include <stddef.h>
#include <string.h>

/* The `]` that closes the set at `open`, or NULL. */
static const char *set_end(const char *open)
{
    const char *first = open + 1 + (open[1] == '!' || open[1] == '^');
    return *first ? strchr(first + 1, ']') : NULL;
}

static bool set_holds(const char *open, const char *close, unsigned char byte)
{
    bool negated = open[1] == '!' || open[1] == '^';
    for (const char *at = open + 1 + negated; at < close; at++) {
        unsigned char low = (unsigned char)*at, high = low;
        if (at + 2 < close && at[1] == '-')
            high = (unsigned char)*(at += 2);
        if (low <= byte && byte <= high)
            return !negated;
    }
    return negated;
}

/* The pattern after its first element if that matches `byte`, or NULL. */
static const char *step(const char *pattern, char byte)
{
    const char *close = *pattern == '[' ? set_end(pattern) : NULL;
    if (close)
        return set_holds(pattern, close, (unsigned char)byte) ? close + 1 : NULL;
    if (*pattern == '\\' && pattern[1])
        return pattern[1] == byte ? pattern + 2 : NULL;
    return *pattern == '?' || *pattern == byte ? pattern + 1 : NULL;
}

static bool matches(const char *pattern, const char *text, bool or_directory)
{
    const char *after_star = NULL, *star_text = NULL;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_text = text;
            continue;
        }
        bool used_up = !*pattern || (or_directory && pattern[0] == '/' && !pattern[1]);
        if (used_up && (!*text || (or_directory && *text == '/')))
            return true;
        const char *next = *text ? step(pattern, *text) : NULL;
        if (next) {
            pattern = next;
            text++;
        } else if (after_star && *star_text) {
            pattern = after_star;
            text = ++star_text;
        } else {
            return false;
        }
    }
}

bool iotide_glob_matches(const char *pattern, const char *text)
{
    return matches(pattern, text, false);
}

bool iotide_glob_matches_path(const char *pattern, const char *path)
{
    if (!*pattern)
        return false;
    if (matches(pattern, path, true))
        return true;
    if (*pattern == '/' || *pattern == '*')
        return false;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (matches(pattern, slash + 1, true))
            return true;
    return false;
}

const char *iotide_glob_error(const char *pattern)
{
    if (!*pattern)
        return "it is empty";
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && !*++at)
            return "it ends with a backslash";
        if (*at == '[' && (at == pattern || at[-1] != '\\') && !(at = set_end(at)))
            return "a [ is never closed";
    }
    return NULL;
}
