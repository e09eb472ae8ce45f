/* command_line.h: a list of words as one text. No heap, no stdio. */
#ifndef IOTIDE_BASE_COMMAND_LINE_H
#define IOTIDE_BASE_COMMAND_LINE_H

#include <stddef.h>

/* A command line as a shell would take it, cut to fit. Returns its length. */
size_t iotide_command_line(char *out, size_t size, char *const *arguments);

#endif
