/* glob.h: the path patterns of recording and of every filter.
 *
 * fnmatch() may allocate and consult the locale. These functions do neither, so the recorder can
 * call them.
 */
#ifndef IOTIDE_BASE_GLOB_H
#define IOTIDE_BASE_GLOB_H

#include <stdbool.h>

/* `*` is any run of bytes, slashes too; `?` is one byte; `[a-z]` and `[!a-z]` are sets; a
 * backslash quotes. The pattern must match the whole text. */
bool iotide_glob_matches(const char *pattern, const char *text);

/* True if the pattern matches the path or a directory above it. A pattern that does not begin with
 * a slash may begin at any component: `*.h5`, `scratch`, `run1/out`. */
bool iotide_glob_matches_path(const char *pattern, const char *path);

/* What is wrong with the pattern, or NULL. */
const char *iotide_glob_error(const char *pattern);

#endif
