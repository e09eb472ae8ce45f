/* command_line.h: joins an argument vector into one string. Async-signal-safe. */
#ifndef IOTIDE_BASE_COMMAND_LINE_H
#define IOTIDE_BASE_COMMAND_LINE_H

#include <stddef.h>

/* Quotes the arguments as a shell needs them, truncating with "...". Returns the length. */
size_t iotide_command_line(char *out, size_t size, char *const *arguments);

#endif
