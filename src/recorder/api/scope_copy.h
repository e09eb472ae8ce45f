/* scope_copy.h: fills a recording scope's own recording with the journals and traces for its log.
 *
 * The caller holds recording_scope.c's mutex. This allocates, so it is not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_API_SCOPE_COPY_H
#define IOTIDE_RECORDER_API_SCOPE_COPY_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

struct iotide_recording_scope {
    struct iotide_recording *recording;
    uint32_t segment;
    struct iotide_anchor end;
    struct iotide_journal before; /* the journal's header when the scope began */
    char path[IOTIDE_PATH_SIZE];
};

/* Returns 0, or -errno with a reason. */
int iotide_scope_copy(const struct iotide_recording_scope *scope, struct iotide_reason *reason);

#endif
