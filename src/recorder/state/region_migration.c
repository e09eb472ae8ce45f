/* region_migration.c: takes a thread's open regions to another slot, in a forked child or at the
 * edge of a recording scope.
 */
#include "recorder/state/region_paths.h"

static const struct iotide_journal_region *region_in(const struct iotide_journal *journal,
                                                     iotide_ref ref)
{
    return (const void *)((const char *)journal + ref);
}

void iotide_regions_enter(struct iotide_journal_slot *slot, const struct iotide_journal *from,
                          struct iotide_region_place place)
{
    if (!place.region || !slot || (!slot->region && !iotide_stack_open(slot)))
        return;
    uint64_t start = place.left_at;
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    const struct iotide_journal_region *innermost = region_in(from, place.region);
    for (unsigned depth = 1; depth <= innermost->depth; depth++) {
        const struct iotide_journal_region *model = innermost;
        while (model->depth > depth)
            model = region_in(from, model->parent);
        iotide_ref ref = stack->folded_depth
                             ? 0
                             : iotide_region_child(slot, model->kind, model->name, model->length);
        if (!ref) {
            stack->folded_depth++;
            continue;
        }
        struct iotide_journal_region *region = iotide_region_at(slot->region = ref);
        region->is_fold |= model->is_fold;
        region->is_inherited = depth <= place.inherited_depth;
        if (!region->is_inherited) {
            region->continued++;
            region->ticks -= (int64_t)start;
        }
    }
    stack->folded_depth += place.folded_depth;
    stack->last_ticks = start > stack->last_ticks ? start : stack->last_ticks;
}

/* The place is zero if no region is open. */
static struct iotide_region_place place_of(const struct iotide_journal_slot *slot)
{
    if (!slot || !slot->region || !iotide_region_at(slot->region)->depth)
        return (struct iotide_region_place){0};
    const struct iotide_journal_region *inherited = iotide_region_at(slot->region);
    while (inherited->depth && !inherited->is_inherited)
        inherited = iotide_region_at(inherited->parent);
    return (struct iotide_region_place){slot->region, iotide_stack_of(slot)->folded_depth,
                                        inherited->depth, 0};
}

void iotide_regions_before_fork(void)
{
    iotide_thread.forked_in = place_of(iotide_thread.slot);
    iotide_thread.forked_in.inherited_depth = UINT32_MAX;
}

/* A thread changes slots at its first call after a scope begins or ends, but its regions' time is
 * divided at that edge itself. */
struct iotide_region_place iotide_regions_leave(struct iotide_journal_slot *slot)
{
    struct iotide_region_place place = place_of(slot);
    if (!place.region)
        return place;
    const struct iotide_journal_stack *stack = iotide_stack_of(slot);
    uint64_t edge = iotide_process_recorder.segment_start;
    place.left_at = edge > stack->last_ticks ? edge : stack->last_ticks;
    iotide_stack_attribute_io_slow(slot);
    while (slot->region != stack->root) {
        struct iotide_journal_region *region = iotide_region_at(slot->region);
        struct iotide_journal_iterations *iteration_buckets =
            iotide_at(&iotide_process_recorder, region->iteration_buckets);
        if (region->iteration_buckets)
            iteration_buckets->is_open = false; /* a partial pass would look like a short one */
        iotide_stack_pop(slot, region, place.left_at);
    }
    return place;
}
