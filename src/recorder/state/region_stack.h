/* region_stack.h: a thread's open regions, and how its I/O is attributed to them.
 *
 * Reads and writes know nothing of regions. Instead, each begin and end attributes to the innermost
 * region what the thread's running totals have gained since the previous begin or end. Only the
 * slot's thread writes to its stack, so signal fences are all the ordering that it needs.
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

/* Gives a slot that has no open region an empty stack. False if there is no room. */
bool iotide_stack_open(struct iotide_journal_slot *slot);

void iotide_stack_attribute_io_slow(struct iotide_journal_slot *slot);

/* Every recorded call changes the slot's serial, so an unchanged serial means that there is no new
 * I/O to attribute. */
IOTIDE_INLINE void iotide_stack_attribute_io(struct iotide_journal_slot *slot,
                                             const struct iotide_journal_stack *stack)
{
    if (iotide_unlikely(slot->serial != stack->serial))
        iotide_stack_attribute_io_slow(slot);
}

/* These are in loop_iterations.c. Call iotide_stack_attribute_io() first. */
void iotide_loop_iteration_begin(struct iotide_journal_slot *slot,
                                 struct iotide_journal_region *loop, int64_t number, uint64_t now);
void iotide_loop_iteration_end(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                               uint64_t now);

/* Ends the innermost region. Call iotide_stack_attribute_io() first. */
IOTIDE_INLINE void iotide_stack_pop(struct iotide_journal_slot *slot,
                                    struct iotide_journal_region *region, uint64_t now)
{
    iotide_stack_of(slot)->last_ticks = now;
    if (iotide_unlikely(region->is_inherited)) {
        region->is_inherited = false;
    } else {
        int64_t ticks = region->ticks + (int64_t)now;
        region->ticks = ticks > 0 ? ticks : 0;
        if (iotide_unlikely(region->iteration_buckets))
            iotide_loop_iteration_end(slot, region, now);
    }
    atomic_signal_fence(memory_order_seq_cst);
    slot->region = region->parent;
}

/* Ends every region that is open inside `outer`, and counts each as unclosed. */
void iotide_stack_unwind(struct iotide_journal_slot *slot, iotide_ref outer);

/* Ends all regions of a slot whose thread is done with it. `slot` may be NULL. */
void iotide_regions_close(struct iotide_journal_slot *slot);

/* These carry a thread's open regions to another slot, at the start or end of a recording scope.
 * `from` is the journal that `place` refers to: after a fork, the parent's. A slot may be NULL. */
struct iotide_region_place iotide_regions_leave(struct iotide_journal_slot *slot);
void iotide_regions_enter(struct iotide_journal_slot *slot, const struct iotide_journal *from,
                          struct iotide_region_place place);

/* Saves the thread's place in `forked_in`. The child cannot read it from the journal, which the
 * parent goes on changing. */
void iotide_regions_before_fork(void);

#endif
