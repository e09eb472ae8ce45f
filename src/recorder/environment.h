/* environment.h: what children must find in their environment in order to be recorded. */
#ifndef IOTIDE_RECORDER_ENVIRONMENT_H
#define IOTIDE_RECORDER_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "spool/launch.h"

/* Sets IOTIDE_TREE in this process, without the heap. For start-up, or to turn it off. */
void iotide_environment_name_tree(const char *path);
/* The same for IOTIDE_LEAD; NULL empties it. */
void iotide_environment_name_lead(const struct iotide_launch *launch);

/* Under `run`, a child is followed even if its parent took the variables away. */
bool iotide_environment_lacks_recorder(char *const *environment);
/* The bytes that iotide_environment_restore() needs. */
size_t iotide_environment_restored_size(char *const *environment);
/* Builds a copy with the variables put back, in `room`, which is aligned for pointers. */
char **iotide_environment_restore(char *const *environment, void *room);

/* For system() and popen(), which take no environment: a shell command that puts the variables back
 * and then runs `command`. NULL if none is needed; else release it with iotide_sys_unmap(). */
char *iotide_environment_wrap_command(const char *command, size_t *size);

#endif
