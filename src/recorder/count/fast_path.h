/* fast_path.h: the usual case of the commonest calls, which gets code of its own.
 *
 * A call takes the fast path if it is its thread's outermost, in the POSIX layer, timed by the
 * cycle counter, and not traced. It is counted by the same inline functions as any other call, from
 * which the compiler drops every test of these conditions. Monitors see it only if
 * `is_monitors_only` is set.
 */
#ifndef IOTIDE_RECORDER_COUNT_FAST_PATH_H
#define IOTIDE_RECORDER_COUNT_FAST_PATH_H

#include "recorder/count/call.h"

/* True if the call can take the fast path. It changes nothing but `call`. */
IOTIDE_INLINE bool iotide_fast_path_prepare(struct iotide_call *call)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    uint32_t generation = iotide_generation_now();
    *call = (struct iotide_call){.recorder = recorder,
                                 .generation = generation,
                                 .slot = iotide_thread.ready_slot,
                                 .layer = IOTIDE_LAYER_POSIX,
                                 .is_fast_path = true};
    return iotide_slot_is_ready(recorder, call->slot) && iotide_likely(!recorder->tracing) &&
           iotide_likely(recorder->from_counter & recorder->layers >> IOTIDE_LAYER_POSIX);
}

/* The same for a call on a descriptor, which must already be known as storage. */
IOTIDE_INLINE bool iotide_fast_path_prepare_on(struct iotide_call *call, int fd)
{
    if (!iotide_fast_path_prepare(call) || iotide_unlikely((unsigned)fd >= IOTIDE_DESCRIPTOR_PAGE))
        return false;
    call->fd = fd;
    call->descriptor = iotide_descriptor(call->recorder, fd);
    call->file = atomic_load_explicit(&call->descriptor->file, memory_order_relaxed);
    return iotide_likely(call->file > IOTIDE_FILE_OTHER);
}

IOTIDE_INLINE void iotide_fast_path_start(struct iotide_call *call)
{
    iotide_slot_mark_held(call->slot);
    iotide_call_start_in(call, call->slot);
}

/* After the real function. If this is false, end a copy from iotide_fast_path_leave() instead. */
IOTIDE_INLINE bool iotide_fast_path_holds(const struct iotide_call *call, bool failed)
{
    return iotide_likely(!failed) && iotide_call_still_holds_slot(call) &&
           iotide_likely(!call->recorder->tracing);
}

/* The call as one for the slow path. It is a copy, so that the original's address is never taken
 * and it stays in registers. */
IOTIDE_INLINE struct iotide_call iotide_fast_path_leave(const struct iotide_call *call)
{
    struct iotide_call general = *call;
    general.is_fast_path = false;
    return general;
}

#endif
