/* fixed_text.h: builds and parses text with no heap, stdio or locale. Async-signal-safe. */
#ifndef IOTIDE_BASE_FIXED_TEXT_H
#define IOTIDE_BASE_FIXED_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Joins the parts, of which the first may be `out` itself. False if the result was cut short. */
#define iotide_join(out, size, ...) \
    iotide_join_parts(out, size, (const char *const[]){__VA_ARGS__, NULL})
bool iotide_join_parts(char *out, size_t size, const char *const *parts);

struct iotide_digits {
    char text[21];
};

/* A number as text that lasts until the end of the enclosing block. */
#define iotide_decimal(value) iotide_decimal_into(&(struct iotide_digits){{0}}, (uint64_t)(value))
const char *iotide_decimal_into(struct iotide_digits *digits, uint64_t value);

/* Reads digits and returns what follows them, or NULL if there are none or too many. */
const char *iotide_parse_decimal(const char *text, uint64_t *value);

static inline bool iotide_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool iotide_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* `words` is NULL-terminated. */
static inline bool iotide_is_one_of(const char *text, const char *const *words)
{
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words;
}

static inline const char *iotide_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The value of `name` in an environment, or NULL. Unlike getenv(), this cannot be interposed by the
 * program. */
const char *iotide_variable(char *const *environment, const char *name);

static inline const char *iotide_variable_or_empty(char *const *environment, const char *name)
{
    const char *value = iotide_variable(environment, name);
    return value ? value : "";
}

/* A short description of the errors that recording meets. strerror() may allocate. */
const char *iotide_errno_str(int number);

#endif
