/* call.c: the out-of-line ways to begin a call. */
#include "recorder/count/call.h"

void iotide_begin(struct iotide_call *call, enum iotide_layer layer)
{
    struct iotide_recorder *recorder = iotide_call_prepare(call, layer);
    if (recorder)
        iotide_call_start(call, recorder);
}

void iotide_begin_on(struct iotide_call *call, enum iotide_layer layer, int fd)
{
    iotide_begin_on_inline(call, layer, fd);
}

void iotide_begin_transfer(struct iotide_call *call, enum iotide_layer layer, int fd)
{
    iotide_begin_on_inline(call, layer, fd);
    iotide_call_enter_monitors(call);
}

/* After a fork the call is the parent's, and is dropped. After a longjmp() that stayed inside a
 * signal handler, the call was counted as interrupted but has returned after all. */
struct iotide_journal_slot *iotide_call_resume(struct iotide_recorder *recorder,
                                               uint32_t generation)
{
    if (generation != iotide_generation)
        return NULL;
    recorder->journal->interrupted--;
    return iotide_slot_hold(recorder);
}
