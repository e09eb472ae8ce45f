/* path.h: makes absolute paths lexically, without resolving links. Async-signal-safe. */
#ifndef IOTIDE_BASE_PATH_H
#define IOTIDE_BASE_PATH_H

#include <stddef.h>

/* Appends `path` to the normal path in the first `length` bytes of `out` (0 for the root), dropping
 * empty components, "." and "..". What does not fit in `size` becomes "/...". Ends the result with
 * a NUL and returns its length. */
size_t iotide_path_append(char *out, size_t length, size_t size, const char *path);
/* Normalises `path` against the working directory, or against the root if getcwd() fails. */
size_t iotide_path_normal(char *out, size_t size, const char *path);

/* Puts the working directory before a relative path, and leaves ".." to the kernel, since it may
 * follow a link. Returns 0, -ENAMETOOLONG, or getcwd()'s failure. */
int iotide_path_absolute(char *out, size_t size, const char *path);

#endif
