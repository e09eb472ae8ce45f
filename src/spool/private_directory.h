/* private_directory.h: directories that only their user can enter. No heap, no stdio. */
#ifndef IOTIDE_SPOOL_PRIVATE_DIRECTORY_H
#define IOTIDE_SPOOL_PRIVATE_DIRECTORY_H

#include <stdbool.h>
#include <stddef.h>

/* The user's own directory within `parent`. */
bool iotide_private_directory_path(char *path, size_t size, const char *parent);
/* Makes it if need be. Returns why it cannot be used, or NULL. */
const char *iotide_private_directory_prepare(const char *path);
/* Returns 0 or -errno. */
int iotide_private_directory_make(const char *path);

#endif
