/* path.h: whole paths, made without looking at what they name. No heap. */
#ifndef IOTIDE_BASE_PATH_H
#define IOTIDE_BASE_PATH_H

#include <stddef.h>

/* Appends `path` to the normal path in the first `length` bytes of `out` (0 for the root), dropping
 * empty components, "." and "..". What does not fit in `size` becomes "/...". Ends the result with
 * a NUL and returns its length. */
size_t iotide_path_append(char *out, size_t length, size_t size, const char *path);
/* The same from the working directory, or from the root if there is none. */
size_t iotide_path_normal(char *out, size_t size, const char *path);

/* Puts the working directory before a relative path, and leaves ".." to the kernel, since it may
 * follow a link. Returns 0, -ENAMETOOLONG, or getcwd()'s failure. */
int iotide_path_absolute(char *out, size_t size, const char *path);

#endif
