/* call.h: one wrapped call, from just before the real function to just after it.
 *
 * Between its beginning and its end a call holds its slot and nothing else, since the real function
 * may never return. Every end takes a call that is not recorded too, and leaves errno alone.
 */
#ifndef IOTIDE_RECORDER_CALL_H
#define IOTIDE_RECORDER_CALL_H

#include <errno.h>

#include "recorder/busy.h"
#include "recorder/descriptors.h"
#include "recorder/slots.h"

struct iotide_call {
    struct iotide_recorder *recorder; /* NULL if the process is not recorded */
    struct iotide_journal_slot *slot; /* NULL if this call is not */
    struct iotide_descriptor *descriptor;
    iotide_ref file;
    int fd;
    uint32_t serial, generation;
    enum iotide_layer layer;
    bool counts_as_busy;
    uint64_t start, end;
};

/* Begins a call whose file is named at its end. */
void iotide_begin(struct iotide_call *call, enum iotide_layer layer);
/* Begins a call on a descriptor; it is recorded only if that is storage. */
void iotide_begin_on(struct iotide_call *call, enum iotide_layer layer, int fd);

bool iotide_call_resume(struct iotide_call *call);

/* Stops the clock. If this is true, the call must be counted and then finished. */
IOTIDE_INLINE bool iotide_call_stop(struct iotide_call *call)
{
    if (!call->slot)
        return false;
    uint64_t end = iotide_now(call->recorder);
    call->end = end > call->start ? end : call->start;
    return iotide_likely(call->generation == iotide_generation &&
                         call->slot->serial == call->serial) ||
           iotide_call_resume(call);
}

IOTIDE_INLINE void iotide_call_finish(struct iotide_call *call)
{
    struct iotide_journal_slot *slot = call->slot;
    uint64_t busy = call->counts_as_busy ? call->end - call->start : 0;
    if (slot->shares_busy) {
        busy = iotide_busy_change(call->recorder, call->end, -1);
        slot->shares_busy = false;
    }
    if (call->file > IOTIDE_FILE_OTHER)
        slot->busy_ticks += busy;
    iotide_slot_release(slot);
}

IOTIDE_INLINE int iotide_error_if(bool failed)
{
    return !failed ? 0 : errno > 0 ? errno : EIO;
}

#endif
