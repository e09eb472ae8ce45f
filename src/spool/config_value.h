/* config_value.h: a value as people write it in a configuration file. No heap, no stdio. */
#ifndef IOTIDE_SPOOL_CONFIG_VALUE_H
#define IOTIDE_SPOOL_CONFIG_VALUE_H

#include <stddef.h>

/* Turns the no-break spaces and curly quotes that pasting brings into plain ones, and drops byte
 * order marks. */
void iotide_config_plain(char *text);

/* Drops a comment and the quotation marks around items, and expands ~/, $NAME and ${NAME} outside
 * single quotes. Returns what is wrong with the text, or NULL. */
const char *iotide_config_value(char *out, size_t size, const char *text, char *const *environment);

#endif
