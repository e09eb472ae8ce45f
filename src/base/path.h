/* path.h: lexical normalising of paths. No heap and no system call. */
#ifndef IOTIDE_BASE_PATH_H
#define IOTIDE_BASE_PATH_H

#include <stddef.h>

/* Appends `path` to the normal path in the first `length` bytes of `out` (0 for the root), dropping
 * empty components, "." and "..". What does not fit in `size` becomes "/...". Ends the result with
 * a NUL and returns its length. */
size_t iotide_path_append(char *out, size_t length, size_t size, const char *path);

#endif
