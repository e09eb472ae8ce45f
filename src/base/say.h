/* say.h: prints one message to stderr in a single write, with untrusted text escaped. */
#ifndef IOTIDE_BASE_SAY_H
#define IOTIDE_BASE_SAY_H

#include "base/error.h"

/* Prints "iotide: ...". */
IOTIDE_PRINTF(1, 2) void iotide_say(const char *format, ...);

#endif
