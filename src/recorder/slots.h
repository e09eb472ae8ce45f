/* slots.h: gives each call a slot of the journal that nothing else is writing to. */
#ifndef IOTIDE_RECORDER_SLOTS_H
#define IOTIDE_RECORDER_SLOTS_H

#include "recorder/recorder.h"

struct iotide_journal_slot *iotide_slot_find(struct iotide_recorder *recorder);
void iotide_slots_give_back(void);

IOTIDE_INLINE bool iotide_slot_is_ready(const struct iotide_recorder *recorder,
                                        const struct iotide_journal_slot *slot)
{
    return iotide_likely(slot) &&
           iotide_likely(!((slot->serial & 1) | (slot->segment ^ recorder->segment)));
}

IOTIDE_INLINE void iotide_slot_take(struct iotide_journal_slot *slot)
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
    iotide_slot_take(slot);
    return slot;
}

IOTIDE_INLINE void iotide_slot_let_go(struct iotide_journal_slot *slot)
{
    atomic_signal_fence(memory_order_seq_cst);
    slot->serial = (slot->serial | 1) + 1;
}

IOTIDE_INLINE void iotide_slot_release(struct iotide_journal_slot *slot)
{
    iotide_slot_let_go(slot);
    /* Past the thread's destructor nobody would give the slot back later. */
    if (iotide_unlikely(iotide_thread.exiting) && !slot->nested)
        iotide_slots_give_back();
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

void iotide_slots_start(void);
/* Frees the slots of the threads that an exec ended. */
void iotide_slots_take_over(struct iotide_recorder *recorder);
/* The thread is leaving its calls by a jump or for good: they count as interrupted. */
void iotide_slots_abandon(void);

#endif
