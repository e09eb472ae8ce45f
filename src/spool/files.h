/* files.h: opens, writes and maps the files of a recording. No heap, no stdio; failure is -errno
 * or false. */
#ifndef IOTIDE_SPOOL_FILES_H
#define IOTIDE_SPOOL_FILES_H

#include <stddef.h>

#include "schema/journal.h"

/* Follows no symbolic link. With O_CREAT, the file has mode 0600 whatever the umask. */
int iotide_open_in(const char *directory, const char *name, int flags);
void iotide_unlink_in(const char *directory, const char *name);
/* The caller checks RLIMIT_FSIZE, past which a write raises SIGXFSZ. */
bool iotide_write_at(int fd, const void *bytes, uint64_t size, uint64_t offset);
/* Tells a directory from another that has the same path in a container. 0 if there is none. */
uint64_t iotide_directory_id(const char *path);

/* Replaces [from, to) of the mapping at `base` by the same range of a file. */
bool iotide_map_file_over(const void *base, int fd, size_t from, size_t to, int protection);
/* Completes a mapping of `size` bytes of a journal with its part in the overflow directory, if it
 * has one. `flags` is O_RDONLY or O_RDWR. */
bool iotide_map_overflow(const struct iotide_journal *journal, size_t size, const char *directory,
                         const char *name, int flags);

#endif
