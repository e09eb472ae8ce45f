/* record.h: writes a full log of one part of a program, a recording scope, with no LD_PRELOAD.
 *
 * The log covers all threads, and the processes started within the scope. If the process is already
 * being recorded, its own log includes the scope too. Both functions return 0, or a negated errno
 * with a reason. They lock and allocate, so they are not async-signal-safe.
 */
#ifndef IOTIDE_RECORD_H
#define IOTIDE_RECORD_H

#include <stddef.h>
#include <stdint.h>

#include "iotide/api.h"

enum { IOTIDE_RECORD_TRACE = 1 /* keep every operation */ };

struct iotide_record_options {
    size_t size; /* sizeof(struct iotide_record_options) */
    uint64_t flags;
};

/* A file at `path` will be replaced. `options` may be NULL. -EBUSY if a scope is already open. */
IOTIDE_API int iotide_record_start(const char *path, const struct iotide_record_options *options,
                                   struct iotide_reason *reason);
/* Returns once the log is written. A scope that is still open at exit() is stopped then. */
IOTIDE_API int iotide_record_stop(struct iotide_reason *reason);

#endif
