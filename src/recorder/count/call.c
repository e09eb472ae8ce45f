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

/* A signal handler forked, or jumped within itself, so the call was given up for lost. */
struct iotide_journal_slot *iotide_call_resume(struct iotide_recorder *recorder,
                                               uint32_t generation)
{
    if (generation != iotide_generation)
        return NULL;
    recorder->journal->interrupted--;
    return iotide_slot_hold(recorder);
}
