/* directory.h: lists, makes and removes directories. Uses the heap, so the recorder may not call
 * it.
 */
#ifndef IOTIDE_BASE_DIRECTORY_H
#define IOTIDE_BASE_DIRECTORY_H

#include <fcntl.h>
#include <limits.h>

#include "base/error.h"
#include "base/fixed_text.h"

/* Concatenates strings into a PATH_MAX buffer that lasts until the end of the enclosing block. */
#define iotide_path_of(...) \
    iotide_path_into((char[PATH_MAX]){0}, (const char *const[]){__VA_ARGS__, NULL})

static inline char *iotide_path_into(char path[PATH_MAX], const char *const *parts)
{
    iotide_join_parts(path, PATH_MAX, parts);
    return path;
}

static inline int iotide_open_directory(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A list that owns its strings. A zeroed list is empty. */
struct iotide_names {
    char **items;
    size_t count, capacity;
};

/* These append to the list, and return -1 with errno set on failure. A listing skips hidden entries
 * and those that do not begin with `prefix`, and leaves the list in version order. */
int iotide_names_add(struct iotide_names *names, const char *name);
/* `at` and `path` are as for openat(). */
int iotide_list_names(int at, const char *path, const char *prefix, struct iotide_names *names);
/* Lists PATH/NAME for each entry. `flags` is 0 or O_NOFOLLOW. */
int iotide_list_paths(const char *path, int flags, const char *prefix, struct iotide_names *paths);
void iotide_names_free(struct iotide_names *names);

/* Makes the missing directories above `path`. With `inherit_mode` each takes its parent's mode,
 * so that every user can write below a site's 1777 directory; otherwise the umask applies. */
int iotide_make_parents(const char *path, bool inherit_mode, struct iotide_error *error);
/* Removes each entry by unlinkat() with `flags`, and then the directory. Does not recurse. */
void iotide_remove_directory(const char *path, int flags);
/* False, with `target` empty, if `link` is not a symbolic link. */
bool iotide_read_link(const char *link, char target[PATH_MAX]);

#endif
