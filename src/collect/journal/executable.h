/* executable.h: whether preloading can see what a program does. */
#ifndef IOTIDE_COLLECT_JOURNAL_EXECUTABLE_H
#define IOTIDE_COLLECT_JOURNAL_EXECUTABLE_H

#include <stdbool.h>
#include <stddef.h>

/* Finds a program as a shell would. False if there is none. */
bool iotide_find_program(const char *name, char *path, size_t size);

/* Why the program's calls cannot be seen, as "is statically linked"; or NULL. A script is judged by
 * its interpreter. */
const char *iotide_program_obstacle(const char *name);

#endif
