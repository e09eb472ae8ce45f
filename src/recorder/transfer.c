#include "recorder/transfer.h"

#include "recorder/names.h"
#include "recorder/records.h"
#include "recorder/timeline.h"
#include "recorder/trace.h"

/* Linux moves no more in one call, so a request for "everything" does not swamp the totals. */
#define LARGEST_TRANSFER UINT64_C(0x7ffff000)

IOTIDE_INLINE void count_pattern(struct iotide_recorder *recorder,
                                 struct iotide_journal_record *record, unsigned direction,
                                 uint64_t offset, uint64_t moved)
{
    struct iotide_journal_transfers *totals = &record->transfers[direction];
    uint64_t next = totals->next_offset, here = offset + 1;
    totals->next_offset = here + moved;
    totals->consecutive += here == next;
    /* The first access after an open goes forward only if it skips something. */
    totals->sequential += next ? here >= next : offset > 0;
    if (next && here > next)
        iotide_tally(recorder, &iotide_detail(recorder, record)->strides, here - next,
                     IOTIDE_TALLY_STRIDES);
    if (moved && offset + moved > totals->end_offset)
        totals->end_offset = offset + moved;
    record->switches += record->last_direction == 2 - direction;
    record->last_direction = (uint8_t)(direction + 1);
}

IOTIDE_INLINE bool is_misaligned(uint64_t offset, uint32_t block)
{
    if (iotide_likely(!(block & (block - 1))))
        return block && offset & (block - 1);
    return offset % block;
}

IOTIDE_INLINE void count_success(const struct iotide_call *call,
                                 struct iotide_journal_record *record,
                                 const struct iotide_transfer *transfer, uint64_t offset)
{
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_transfers *totals = &record->transfers[transfer->direction];
    uint64_t ticks = call->end - call->start;
    totals->count++;
    totals->bytes += transfer->moved;
    if (iotide_unlikely(ticks > totals->slowest_ticks)) {
        totals->slowest_ticks = ticks;
        totals->slowest_size = transfer->moved;
    }
    if (iotide_unlikely(!totals->span.first_start))
        totals->span.first_start = call->start;
    totals->span.last_end = call->end;
    record->memory_misaligned += transfer->address % IOTIDE_MEMORY_ALIGNMENT != 0;
    record->file_misaligned += is_misaligned(offset, iotide_file(recorder, call->file)->block_size);
    count_pattern(recorder, record, transfer->direction, offset, transfer->moved);
    iotide_sample_latency(recorder, record, transfer->direction, ticks);
    /* A stream's sizes are those of the program's calls, not of libc's transfers. */
    if (call->layer != IOTIDE_LAYER_STDIO)
        iotide_sample_size(recorder, record, transfer->direction, transfer->moved);
}

IOTIDE_INLINE void count_transfer(const struct iotide_call *call,
                                  const struct iotide_transfer *transfer)
{
    struct iotide_recorder *recorder = call->recorder;
    uint64_t offset = (uint64_t)transfer->offset, moved = transfer->moved;
    bool at_position = transfer->offset == IOTIDE_AT_POSITION;
    if (at_position)
        offset =
            (uint64_t)iotide_position_advance(recorder, call->descriptor, call->fd, (int64_t)moved);
    struct iotide_journal_record *record =
        iotide_record(recorder, call->slot, call->file, call->layer);
    if (iotide_unlikely(!record))
        return;
    if (at_position && atomic_load_explicit(&call->descriptor->flags, memory_order_relaxed))
        record->offsets_inferred = true;

    uint64_t asked = transfer->asked < LARGEST_TRANSFER ? transfer->asked : LARGEST_TRANSFER;
    uint64_t shortfall = asked > moved ? asked - moved : 0;
    record->transfers[transfer->direction].shortfall += shortfall;
    record->transfers[transfer->direction].ticks += call->end - call->start;
    if (iotide_likely(!transfer->error || moved))
        count_success(call, record, transfer, offset);
    if (iotide_unlikely(transfer->error))
        iotide_count_error(recorder, record, transfer->error);
    iotide_timeline_add(recorder, &call->slot->timelines[call->layer], call->start, call->end,
                        transfer->direction, moved);
    if (recorder->tracing)
        iotide_trace_add(
            call, record->file,
            &(struct iotide_event){transfer->direction, transfer->error, offset, moved, shortfall});
}

void iotide_count_transfer(const struct iotide_call *call, const struct iotide_transfer *transfer)
{
    count_transfer(call, transfer);
}

void iotide_count_other(struct iotide_recorder *recorder, enum iotide_kind direction,
                        uint64_t bytes)
{
    if (!recorder || !bytes)
        return;
    struct iotide_journal_slot *slot = iotide_thread.ready_slot;
    if (iotide_likely(slot)) {
        atomic_fetch_add_explicit(&slot->other_bytes[direction], bytes, memory_order_relaxed);
    } else if ((slot = iotide_slot_hold(recorder))) {
        slot->other_bytes[direction] += bytes;
        iotide_slot_release(slot);
    }
}

void iotide_end_transfer(struct iotide_call *call, const struct iotide_transfer *transfer)
{
    if (iotide_call_stop(call)) {
        count_transfer(call, transfer);
        iotide_call_finish(call);
    } else {
        iotide_count_other(call->recorder, transfer->direction, transfer->moved);
    }
}
