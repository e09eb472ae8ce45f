#include "recorder/call.h"

IOTIDE_INLINE struct iotide_recorder *prepare(struct iotide_call *call, enum iotide_layer layer)
{
    struct iotide_recorder *recorder = iotide_recorder();
    call->recorder = recorder;
    call->slot = NULL;
    call->file = IOTIDE_FILE_UNKNOWN;
    call->layer = layer;
    return recorder && recorder->layers >> layer & 1 ? recorder : NULL;
}

IOTIDE_INLINE void start(struct iotide_call *call, struct iotide_recorder *recorder)
{
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (iotide_unlikely(!slot))
        return;
    call->slot = slot;
    call->serial = slot->serial;
    call->generation = iotide_generation;
    call->counts_as_busy = !slot->nested; /* the call around it covers that time */
    call->start = iotide_now(recorder);
    if (call->counts_as_busy && !iotide_is_single_threaded()) {
        slot->busy_ticks += iotide_busy_change(recorder, call->start, 1);
        slot->shares_busy = true;
    }
}

void iotide_begin(struct iotide_call *call, enum iotide_layer layer)
{
    struct iotide_recorder *recorder = prepare(call, layer);
    if (recorder)
        start(call, recorder);
}

void iotide_begin_on(struct iotide_call *call, enum iotide_layer layer, int fd)
{
    struct iotide_recorder *recorder = prepare(call, layer);
    if (!recorder)
        return;
    call->fd = fd;
    call->descriptor = iotide_descriptor(recorder, fd);
    call->file = iotide_descriptor_file(recorder, call->descriptor, fd);
    if (call->file > IOTIDE_FILE_OTHER)
        start(call, recorder);
}

/* A signal handler forked, or jumped within itself, so the call was given up for lost. */
bool iotide_call_resume(struct iotide_call *call)
{
    if (call->generation != iotide_generation)
        return false;
    call->recorder->journal->interrupted--;
    call->counts_as_busy = call->counts_as_busy && iotide_is_single_threaded();
    call->slot = iotide_slot_hold(call->recorder);
    return call->slot != NULL;
}
