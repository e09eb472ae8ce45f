/* region_stack.h: a thread's open regions, and how its I/O is put down to them.
 *
 * Reads and writes know nothing of regions. Instead each begin and end settles what the thread's
 * running totals have gained since the one before. Nothing here locks or uses the heap.
 */
#ifndef IOTIDE_RECORDER_STATE_REGION_STACK_H
#define IOTIDE_RECORDER_STATE_REGION_STACK_H

#include "iotide/region.h"
#include "recorder/state/recorder.h"
#include "schema/journal_regions.h"

/* Regions are kept by the process's own recorder only: a vfork child's are ignored. */
IOTIDE_INLINE struct iotide_journal_region *iotide_region_at(iotide_ref ref)
{
    return iotide_at(&iotide_process_recorder, ref);
}

IOTIDE_INLINE struct iotide_journal_stack *iotide_stack_of(const struct iotide_journal_slot *slot)
{
    return iotide_at(&iotide_process_recorder, slot->stack);
}

/* Readies a slot that has no open region yet. False if there is no room. */
bool iotide_stack_open(struct iotide_journal_slot *slot);

void iotide_stack_attribute_io_slow(struct iotide_journal_slot *slot);

/* Every recorded call changes the serial, which is odd while one is under way. */
IOTIDE_INLINE void iotide_stack_attribute_io(struct iotide_journal_slot *slot,
                                             const struct iotide_journal_stack *stack)
{
    if (iotide_unlikely(slot->serial != stack->serial))
        iotide_stack_attribute_io_slow(slot);
}

/* These belong to loop_passes.c. The slot's I/O must have been settled. */
void iotide_pass_begin(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                       int64_t number, uint64_t now);
void iotide_pass_end(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                     uint64_t now);

/* Ends the innermost region, whose I/O must have been settled. */
IOTIDE_INLINE void iotide_stack_pop(struct iotide_journal_slot *slot,
                                    struct iotide_journal_region *region, uint64_t now)
{
    iotide_stack_of(slot)->last_ticks = now;
    if (iotide_unlikely(region->is_inherited)) {
        region->is_inherited = false;
    } else {
        int64_t ticks = region->ticks + (int64_t)now;
        region->ticks = ticks > 0 ? ticks : 0;
        if (iotide_unlikely(region->passes))
            iotide_pass_end(slot, region, now);
    }
    atomic_signal_fence(memory_order_seq_cst);
    slot->region = region->parent;
}

/* Ends, as unclosed, all that is open inside `outer`. */
void iotide_stack_unwind(struct iotide_journal_slot *slot, iotide_ref outer);

/* The slot's thread is gone. */
void iotide_regions_close(struct iotide_journal_slot *slot);

/* A recorded block has begun or ended, so the thread leaves its slot and enters another. Its open
 * regions go on there. */
struct iotide_region_place iotide_regions_leave(struct iotide_journal_slot *slot);
void iotide_regions_enter(struct iotide_journal_slot *slot, const struct iotide_journal *from,
                          struct iotide_region_place place);

/* A parent goes on changing its journal, so where the thread stood is kept in its own memory. */
void iotide_regions_before_fork(void);

#endif
