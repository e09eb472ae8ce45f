/* notify.h: prints one message to stderr in a single write, with untrusted text escaped. */
#ifndef IOTIDE_BASE_NOTIFY_H
#define IOTIDE_BASE_NOTIFY_H

#include "base/error.h"

/* Prints "iotide: ...". */
IOTIDE_PRINTF(1, 2) void iotide_notify(const char *format, ...);

#endif
