/* safe_text.h: users' text, which may be any bytes, as one harmless line of valid UTF-8.
 *
 * Controls become \n, \r, \t, \x1b or \u202e, and a byte that is not UTF-8 becomes \xff. A
 * backslash is doubled only where it would read as one of those, so different texts stay different.
 */
#ifndef IOTIDE_BASE_SAFE_TEXT_H
#define IOTIDE_BASE_SAFE_TEXT_H

#include <stddef.h>
#include <stdio.h>

/* How one character is shown. */
struct iotide_glyph {
    char text[8];
    unsigned width;
};

/* Takes the next character of a text that is not empty. */
struct iotide_glyph iotide_safe_next(const char **text);

/* The length of the prefix that needs no escaping and takes one column a byte. */
size_t iotide_safe_prefix(const char *text);
/* Columns that the safe form takes. */
size_t iotide_safe_width(const char *text);
/* These return the columns written. The second replaces the middle of a text wider than `width`
 * with "...", and keeps more of the end, where a path has its file name. */
size_t iotide_safe_print(FILE *out, const char *text);
size_t iotide_safe_print_elided(FILE *out, const char *text, size_t width);
/* Replaces the end of a text wider than `width` with "...". */
size_t iotide_safe_print_cut(FILE *out, const char *text, size_t width);
/* As much as fits in `size` bytes, NUL included. Returns `out`. */
char *iotide_safe_copy(char *out, size_t size, const char *text);

#endif
