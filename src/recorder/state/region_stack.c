/* region_stack.c: opens and unwinds a slot's stack of regions. */
#include "recorder/state/region_stack.h"

#include "recorder/state/journal.h"

static struct iotide_journal_io io_so_far(const struct iotide_journal_slot *slot)
{
    struct iotide_journal_io io = {0};
    for (; slot; slot = iotide_slot_inner(slot))
        iotide_io_add_totals(&io, &slot->totals);
    return io;
}

void iotide_stack_attribute_io_slow(struct iotide_journal_slot *slot)
{
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    /* While a library's call holds this slot, nested calls do I/O without changing its serial. An
     * even value here never equals that odd serial, so the next mark looks again. */
    stack->serial = slot->serial & ~1u;
    struct iotide_journal_io now = io_so_far(slot), before = stack->settled;
    /* In this order, a kill between the two stores leaves the I/O outside all regions, and never
     * counts it twice. */
    stack->settled = now;
    atomic_signal_fence(memory_order_seq_cst);
    iotide_io_add_since(&iotide_region_at(slot->region)->io, &now, &before);
}

static bool give_stack(struct iotide_recorder *recorder, struct iotide_journal_slot *slot)
{
    const size_t size = sizeof(struct iotide_journal_stack);
    iotide_ref ref = iotide_allocate(recorder, size + sizeof(struct iotide_journal_region) + 1,
                                     IOTIDE_NEED_ESSENTIAL);
    if (!ref)
        return false;
    struct iotide_journal_stack *stack = iotide_at(recorder, ref);
    stack->root = ref + (iotide_ref)size;
    recorder->recording->has_regions = true;
    atomic_thread_fence(memory_order_release);
    slot->stack = ref;
    return true;
}

bool iotide_stack_open(struct iotide_journal_slot *slot)
{
    if (!slot->stack && !give_stack(&iotide_process_recorder, slot)) {
        iotide_process_recorder.journal->lost++;
        return false;
    }
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    stack->settled = io_so_far(slot);
    stack->serial = slot->serial & ~1u;
    stack->folded_depth = 0;
    slot->region = stack->root;
    return true;
}

void iotide_stack_unwind(struct iotide_journal_slot *slot, iotide_ref outer)
{
    iotide_stack_attribute_io_slow(slot);
    iotide_stack_of(slot)->folded_depth = 0;
    while (slot->region != outer) {
        struct iotide_journal_region *region = iotide_region_at(slot->region);
        region->unclosed += !region->is_inherited;
        iotide_stack_pop(slot, region, iotide_now(&iotide_process_recorder));
    }
}

void iotide_regions_close(struct iotide_journal_slot *slot)
{
    if (!slot || !slot->region)
        return;
    iotide_stack_unwind(slot, iotide_stack_of(slot)->root);
    slot->region = 0;
}
