/* slots.h: gives each call a slot of the journal that nothing else is writing to.
 *
 * A thread owns a slot from its first call until it exits. It acquires one by an atomic exchange of
 * `taken`, and disowns it with a release store. A call holds the slot by making `serial` odd; a
 * nested call, as from a signal handler, finds it odd and uses an inner slot. With one writer to a
 * slot, counters need no atomic operations, only signal fences.
 */
#ifndef IOTIDE_RECORDER_STATE_SLOTS_H
#define IOTIDE_RECORDER_STATE_SLOTS_H

#include <pthread.h>

#include "recorder/state/recorder.h"

/* Set in each thread that owns a slot, so that its destructor (process/threads.c) runs. */
extern pthread_key_t iotide_exit_key;
extern bool iotide_has_exit_key;

/* The slow path of iotide_slot_hold(): a slot of this thread that no call holds, or NULL. */
struct iotide_journal_slot *iotide_slot_find(struct iotide_recorder *recorder);
/* Ends this thread's open regions, and frees its slots for other threads. */
void iotide_slots_disown(void);

IOTIDE_INLINE bool iotide_slot_is_ready(const struct iotide_recorder *recorder,
                                        const struct iotide_journal_slot *slot)
{
    return iotide_likely(slot) &&
           iotide_likely(!((slot->serial & 1) | (slot->segment ^ recorder->segment)));
}

IOTIDE_INLINE void iotide_slot_mark_held(struct iotide_journal_slot *slot)
{
    slot->serial |= 1;
    atomic_signal_fence(memory_order_seq_cst);
}

/* NULL if there is no room, which is counted as a loss. */
IOTIDE_INLINE struct iotide_journal_slot *iotide_slot_hold(struct iotide_recorder *recorder)
{
    struct iotide_journal_slot *slot = iotide_thread.ready_slot;
    if (!iotide_slot_is_ready(recorder, slot) && !(slot = iotide_slot_find(recorder)))
        return NULL;
    iotide_slot_mark_held(slot);
    return slot;
}

IOTIDE_INLINE void iotide_slot_mark_idle(struct iotide_journal_slot *slot)
{
    atomic_signal_fence(memory_order_seq_cst);
    slot->serial = (slot->serial | 1) + 1;
}

IOTIDE_INLINE void iotide_slot_release(struct iotide_journal_slot *slot)
{
    iotide_slot_mark_idle(slot);
    /* After the thread's destructor has run, nothing else would disown the slot. */
    if (iotide_unlikely(iotide_thread.exiting) && !slot->nested)
        iotide_slots_disown();
}

/* Read before a call's file and slot are. If a signal handler forks between those reads and the
 * holding of the slot, they are the parent's, and the child knows by a later generation. */
IOTIDE_INLINE uint32_t iotide_generation_now(void)
{
    uint32_t generation = iotide_generation;
    atomic_signal_fence(memory_order_seq_cst);
    return generation;
}

/* iotide_slot_hold() for a call that began in `generation`; NULL if there was a fork since. */
IOTIDE_INLINE struct iotide_journal_slot *iotide_slot_hold_in(struct iotide_recorder *recorder,
                                                              uint32_t generation)
{
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (iotide_likely(generation == iotide_generation) || !slot)
        return slot;
    iotide_slot_mark_idle(slot);
    return NULL;
}

IOTIDE_INLINE void iotide_slot_add_time(struct iotide_journal_slot *slot, unsigned class,
                                        uint64_t ticks)
{
    slot->totals.operations[class]++;
    slot->totals.ticks[class] += ticks;
}

static inline bool iotide_thread_is_in_call(void)
{
    return iotide_thread.slot && iotide_thread.slot->serial & 1;
}

/* True within a libc call that is being counted. A library that implements that call, as a file
 * system or by syscall(), must not have its bytes counted again. */
bool iotide_is_beneath_libc(void);

/* The thread's outermost slot, with a region stack; NULL if its regions are not recorded. */
struct iotide_journal_slot *iotide_slot_with_stack(void);

#endif
