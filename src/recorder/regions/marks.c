/* marks.c: the public functions that begin and end regions. */
#include "recorder/regions/mismatch.h"
#include "recorder/regions/paths.h"

IOTIDE_INLINE struct iotide_journal_slot *marking_slot(void)
{
    struct iotide_journal_slot *slot = iotide_thread.ready_slot;
    if (iotide_likely(slot && slot->region))
        return slot;
    /* Whoever can call this links with us, so our constructor has had its chance to start. */
    return iotide_process_recorder.journal ? iotide_stack_start() : NULL;
}

/* A long name is cut between characters. */
IOTIDE_INLINE size_t kept_length(const char *name, size_t length)
{
    if (iotide_likely(length <= IOTIDE_LONGEST_REGION_NAME))
        return length;
    length = IOTIDE_LONGEST_REGION_NAME;
    while (length > IOTIDE_LONGEST_REGION_NAME - 3 && (name[length] & 0xc0) == 0x80)
        length--;
    return length;
}

static void begin(struct iotide_journal_slot *slot, enum iotide_region_kind kind, const char *name,
                  size_t length)
{
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    iotide_ref ref = iotide_unlikely(stack->folded_depth)
                         ? 0
                         : iotide_path(slot, kind, name, kept_length(name, length));
    if (iotide_unlikely(!ref)) {
        stack->folded_depth++;
        return;
    }
    iotide_stack_settle(slot, stack);
    struct iotide_journal_region *region = iotide_region_at(ref);
    /* First, so that a signal handler's regions go inside this one and leave its counts alone. */
    slot->region = ref;
    atomic_signal_fence(memory_order_seq_cst);
    region->calls++;
    stack->last_ticks = iotide_now(&iotide_process_recorder);
    region->ticks -= (int64_t)stack->last_ticks;
}

static void end(struct iotide_journal_slot *slot, enum iotide_region_kind kind, const char *name,
                size_t length)
{
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    struct iotide_journal_region *region = iotide_region_at(slot->region);
    if (iotide_unlikely(stack->folded_depth)) {
        stack->folded_depth--;
        return;
    }
    length = name ? kept_length(name, length) : 0;
    bool matches = !name || (region->kind == kind && iotide_region_is_named(region, name, length));
    if (iotide_unlikely(!region->depth || (!matches && !region->is_fold))) {
        iotide_end_mismatched(slot, kind, name, length);
        return;
    }
    iotide_stack_settle(slot, stack);
    iotide_stack_pop(slot, region);
}

IOTIDE_INLINE void begin_named(enum iotide_region_kind kind, const char *name)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (slot)
        begin(slot, kind, name ? name : "", name ? strlen(name) : 0);
}

IOTIDE_INLINE void end_named(enum iotide_region_kind kind, const char *name)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (slot)
        end(slot, kind, name, name ? strlen(name) : 0);
}

void iotide_region_begin(const char *name)
{
    begin_named(IOTIDE_REGION_PLAIN, name);
}

void iotide_region_end(const char *name)
{
    end_named(IOTIDE_REGION_PLAIN, name);
}

void iotide_phase_begin(const char *name)
{
    begin_named(IOTIDE_REGION_PHASE, name);
}

void iotide_phase_end(const char *name)
{
    end_named(IOTIDE_REGION_PHASE, name);
}

void iotide_loop_begin(const char *name)
{
    begin_named(IOTIDE_REGION_LOOP, name);
}

void iotide_loop_end(const char *name)
{
    end_named(IOTIDE_REGION_LOOP, name);
}

/* A kind of a later release is a plain region. */
static enum iotide_region_kind known(enum iotide_region_kind kind)
{
    return (unsigned)kind <= IOTIDE_REGION_WAIT ? kind : IOTIDE_REGION_PLAIN;
}

void iotide_region_begin_as(enum iotide_region_kind kind, const char *name, size_t length)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (slot)
        begin(slot, known(kind), name ? name : "", name ? length : 0);
}

void iotide_region_end_as(enum iotide_region_kind kind, const char *name, size_t length)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (slot)
        end(slot, known(kind), name, length);
}

/* With the slot's I/O settled; NULL if there is none, or it began before a fork. */
static struct iotide_journal_region *innermost_loop(struct iotide_journal_slot *slot)
{
    struct iotide_journal_region *region = iotide_region_at(slot->region);
    /* A fold may stand for a loop, whose passes are not those of the loop around it. */
    if (region->is_fold || iotide_stack_of(slot)->folded_depth)
        return NULL;
    while (region->depth && region->kind != IOTIDE_REGION_LOOP)
        region = iotide_region_at(region->parent);
    iotide_stack_settle(slot, iotide_stack_of(slot));
    return region->depth && !region->is_inherited ? region : NULL;
}

void iotide_iteration_begin(int64_t number)
{
    struct iotide_journal_slot *slot = marking_slot();
    struct iotide_journal_region *loop = slot ? innermost_loop(slot) : NULL;
    if (loop)
        iotide_pass_begin(slot, loop, number, iotide_now(&iotide_process_recorder));
}

void iotide_iteration_end(void)
{
    struct iotide_journal_slot *slot = marking_slot();
    struct iotide_journal_region *loop = slot ? innermost_loop(slot) : NULL;
    if (loop)
        iotide_pass_end(slot, loop, iotide_now(&iotide_process_recorder));
}

const char *iotide_region_current(void)
{
    const struct iotide_journal_slot *slot = iotide_thread.slot;
    const struct iotide_journal_region *region =
        slot && slot->region ? iotide_region_at(slot->region) : NULL;
    return region && region->depth ? region->name : NULL;
}
