/* record.h: writes a full log of one block of code, with no LD_PRELOAD.
 *
 * The log has all threads, and the processes that the block starts. If the process is being
 * recorded anyway, that log has the block too. Both functions give 0, or a negated errno with a
 * reason.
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

/* A file at `path` will be replaced. `options` may be NULL. -EBUSY if a block is being recorded. */
IOTIDE_API int iotide_record_start(const char *path, const struct iotide_record_options *options,
                                   struct iotide_reason *reason);
/* Returns once the log is written. A block that is still open at exit() is stopped then. */
IOTIDE_API int iotide_record_stop(struct iotide_reason *reason);

#endif
