/* marks.c: the public functions that begin and end regions. */
#include "base/hash.h"
#include "recorder/api/instances.h"
#include "recorder/api/regions/mismatch.h"
#include "recorder/state/region_paths.h"
#include "recorder/state/slots.h"
#include "schema/region_types.h"

#define IS_STORED_AS_IT_IS(identifier, name) \
    _Static_assert((int)IOTIDE_REGION_##identifier == IOTIDE_REGION_TYPE_##identifier, name);
IOTIDE_REGION_TYPES(IS_STORED_AS_IT_IS)

/* The length of a name that ends with a NUL, which the common case never has to measure. */
#define UNMEASURED SIZE_MAX

IOTIDE_INLINE struct iotide_journal_slot *marking_slot(void)
{
    struct iotide_journal_slot *slot = iotide_thread.ready_slot;
    return iotide_likely(slot && slot->region && slot->segment == iotide_process_recorder.segment)
               ? slot
               : iotide_slot_with_stack();
}

/* For a mark that finds no slot. A spare copy of the library never does. */
static void pass_on(bool begins, enum iotide_region_kind kind, const char *name, size_t length)
{
    if (!iotide_is_secondary)
        return;
    length = name && length == UNMEASURED ? strlen(name) : length;
    if (begins)
        IOTIDE_IN_PRIMARY(iotide_region_begin_as)(kind, name, length);
    else
        IOTIDE_IN_PRIMARY(iotide_region_end_as)(kind, name, length);
}

/* A long name is cut between characters. */
IOTIDE_INLINE size_t kept_length(const char *name, size_t length)
{
    if (length == UNMEASURED)
        length = strnlen(name, IOTIDE_LONGEST_REGION_NAME + 1);
    if (iotide_likely(length <= IOTIDE_LONGEST_REGION_NAME))
        return length;
    length = IOTIDE_LONGEST_REGION_NAME;
    while (length > IOTIDE_LONGEST_REGION_NAME - 3 && (name[length] & 0xc0) == 0x80)
        length--;
    return length;
}

IOTIDE_INLINE bool is_surely(const struct iotide_journal_region *region,
                             enum iotide_region_kind kind, const char *name, size_t length)
{
    return region->kind == kind &&
           (length == UNMEASURED ? strcmp(region->name, name) == 0
                                 : iotide_region_is_named(region, name, length));
}

IOTIDE_INLINE iotide_ref *hint_for(const struct iotide_journal_slot *slot, uint64_t key)
{
    uint64_t mixed = (key + slot->region) * UINT64_C(0x9e3779b97f4a7c15);
    return &iotide_stack_of(slot)->hints[mixed >> (64 - IOTIDE_REGION_HINT_BITS)];
}

IOTIDE_INLINE bool is_child(const struct iotide_journal_slot *slot, iotide_ref ref,
                            enum iotide_region_kind kind, const char *name, size_t length)
{
    return ref && iotide_region_at(ref)->parent == slot->region &&
           is_surely(iotide_region_at(ref), kind, name, length);
}

/* For a name in a buffer, which the hint `stale` stood for last time. Programs repeat themselves,
 * so what followed that region before is tried first, and then a hint by the name's hash: a walk
 * through the trie is hard on the branch predictor. */
IOTIDE_INLINE iotide_ref child_after(struct iotide_journal_slot *slot, iotide_ref stale,
                                     enum iotide_region_kind kind, const char *name, size_t length)
{
    iotide_ref unused = 0, *follower = stale ? &iotide_region_at(stale)->follower : &unused;
    iotide_ref ref = *follower;
    if (is_child(slot, ref, kind, name, length))
        return ref;
    length = kept_length(name, length);
    iotide_ref *by_hash = hint_for(slot, iotide_hash_bytes(name, length));
    if (!is_child(slot, ref = *by_hash, kind, name, length))
        *by_hash = ref = iotide_region_child(slot, kind, name, length);
    return *follower = ref;
}

/* A name's address is only a hint, but for a literal it is always right. */
IOTIDE_INLINE iotide_ref child_named(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                                     const char *name, size_t length)
{
    iotide_ref *by_address = hint_for(slot, (uintptr_t)name), ref = *by_address;
    if (iotide_unlikely(!is_child(slot, ref, kind, name, length)))
        *by_address = ref = child_after(slot, ref, kind, name, length);
    return ref;
}

static __attribute__((noinline)) void begin(enum iotide_region_kind kind, const char *name,
                                            size_t length)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (iotide_unlikely(!slot)) {
        pass_on(true, kind, name, length);
        return;
    }
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    iotide_ref ref = iotide_unlikely(stack->folded_depth)
                         ? 0
                         : child_named(slot, kind, name ? name : "", name ? length : 0);
    if (iotide_unlikely(!ref)) {
        stack->folded_depth++;
        return;
    }
    iotide_stack_attribute_io(slot, stack);
    struct iotide_journal_region *region = iotide_region_at(ref);
    /* First, so that a signal handler's regions go inside this one and leave its counts alone. */
    slot->region = ref;
    atomic_signal_fence(memory_order_seq_cst);
    region->calls++;
    uint64_t now = stack->last_ticks = iotide_now(&iotide_process_recorder);
    region->ticks -= (int64_t)now;
}

static __attribute__((noinline)) void end(enum iotide_region_kind kind, const char *name,
                                          size_t length)
{
    struct iotide_journal_slot *slot = marking_slot();
    if (iotide_unlikely(!slot)) {
        pass_on(false, kind, name, length);
        return;
    }
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    struct iotide_journal_region *region = iotide_region_at(slot->region);
    if (iotide_unlikely(stack->folded_depth)) {
        stack->folded_depth--;
        return;
    }
    if (iotide_unlikely(!region->depth || (name && !is_surely(region, kind, name, length)))) {
        length = name ? kept_length(name, length) : 0;
        if (!region->depth || !(region->is_fold || is_surely(region, kind, name, length))) {
            iotide_end_mismatched(slot, kind, name, length);
            return;
        }
    }
    iotide_stack_attribute_io(slot, stack);
    iotide_stack_pop(slot, region, iotide_now(&iotide_process_recorder));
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
    iotide_stack_attribute_io(slot, iotide_stack_of(slot));
    return region->depth && !region->is_inherited ? region : NULL;
}

static __attribute__((noinline)) void mark_pass(bool begins, int64_t number)
{
    struct iotide_journal_slot *slot = marking_slot();
    struct iotide_journal_region *loop = slot ? innermost_loop(slot) : NULL;
    if (loop && begins)
        iotide_pass_begin(slot, loop, number, iotide_now(&iotide_process_recorder));
    else if (loop)
        iotide_pass_end(slot, loop, iotide_now(&iotide_process_recorder));
    else if (iotide_is_secondary && begins)
        IOTIDE_IN_PRIMARY(iotide_iteration_begin)(number);
    else if (iotide_is_secondary)
        IOTIDE_IN_PRIMARY(iotide_iteration_end)();
}

/* The hint favours being off, where a jump is a large part of the cost. */
IOTIDE_INLINE bool is_on(void)
{
    return iotide_unlikely(!iotide_is_passthrough);
}

IOTIDE_INLINE void begin_if_on(enum iotide_region_kind kind, const char *name, size_t length)
{
    if (is_on())
        begin(kind, name, length);
    else
        iotide_thread.began_regions_unseen = true;
}

/* A kind of a later release is a plain region. */
static enum iotide_region_kind known(enum iotide_region_kind kind)
{
    return (unsigned)kind <= IOTIDE_REGION_WAIT ? kind : IOTIDE_REGION_PLAIN;
}

void iotide_region_begin_as(enum iotide_region_kind kind, const char *name, size_t length)
{
    begin_if_on(known(kind), name, length);
}

void iotide_region_end_as(enum iotide_region_kind kind, const char *name, size_t length)
{
    if (is_on())
        end(known(kind), name, length);
}

void iotide_region_begin(const char *name)
{
    begin_if_on(IOTIDE_REGION_PLAIN, name, UNMEASURED);
}

void iotide_region_end(const char *name)
{
    if (is_on())
        end(IOTIDE_REGION_PLAIN, name, UNMEASURED);
}

void iotide_phase_begin(const char *name)
{
    begin_if_on(IOTIDE_REGION_PHASE, name, UNMEASURED);
}

void iotide_phase_end(const char *name)
{
    if (is_on())
        end(IOTIDE_REGION_PHASE, name, UNMEASURED);
}

void iotide_loop_begin(const char *name)
{
    begin_if_on(IOTIDE_REGION_LOOP, name, UNMEASURED);
}

void iotide_loop_end(const char *name)
{
    if (is_on())
        end(IOTIDE_REGION_LOOP, name, UNMEASURED);
}

void iotide_iteration_begin(int64_t number)
{
    if (is_on())
        mark_pass(true, number);
}

void iotide_iteration_end(void)
{
    if (is_on())
        mark_pass(false, 0);
}

const char *iotide_region_current(void)
{
    if (iotide_is_secondary)
        return IOTIDE_IN_PRIMARY(iotide_region_current)();
    const struct iotide_journal_slot *slot = iotide_thread.slot;
    const struct iotide_journal_region *region =
        slot && slot->region ? iotide_region_at(slot->region) : NULL;
    return region && region->depth ? region->name : NULL;
}
