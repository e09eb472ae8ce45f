/* transfer.c: the out-of-line forms of transfer_inline.h. */
#include "recorder/count/transfer.h"

#include "recorder/count/transfer_inline.h"

void iotide_count_transfer(const struct iotide_call *call, const struct iotide_transfer *transfer)
{
    iotide_count_transfer_in(
        call, iotide_record(call->recorder, call->slot, call->file, call->layer), transfer);
}

void iotide_count_other(struct iotide_recorder *recorder, struct iotide_descriptor *descriptor,
                        enum iotide_kind direction, uint64_t bytes)
{
    if (!recorder || !bytes)
        return;
    struct iotide_journal_slot *slot = iotide_thread.ready_slot;
    if (iotide_is_network(descriptor)) {
        atomic_fetch_add_explicit(&recorder->journal->socket_file_bytes[direction], bytes,
                                  memory_order_relaxed);
    } else if (iotide_likely(slot)) {
        atomic_fetch_add_explicit(&slot->other_bytes[direction], bytes, memory_order_relaxed);
    } else if ((slot = iotide_slot_hold(recorder))) {
        slot->other_bytes[direction] += bytes;
        iotide_slot_release(slot);
    }
}

void iotide_end_transfer(struct iotide_call *call, const struct iotide_transfer *transfer)
{
    if (iotide_call_stop(call)) {
        iotide_count_transfer(call, transfer);
        iotide_call_finish(call);
    } else {
        iotide_count_other(call->recorder, call->descriptor, transfer->direction,
                           transfer->transferred);
    }
}
