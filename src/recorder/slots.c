#include "recorder/slots.h"

#include <pthread.h>

#include "base/sys.h"
#include "recorder/busy.h"
#include "recorder/journal.h"
#include "recorder/monitor/watch.h"
#include "recorder/regions/stack.h"
#include "recorder/routes/unfollowed_rings.h"

enum { CACHE_LINE = 64 };

static pthread_key_t exit_key;
static bool has_exit_key;

static uint8_t take_lane(struct iotide_recorder *recorder)
{
    for (uint64_t free; (free = ~(recorder->taken_lanes | 1));) {
        unsigned lane = (unsigned)__builtin_ctzll(free);
        if (!(atomic_fetch_or(&recorder->taken_lanes, UINT64_C(1) << lane) >> lane & 1))
            return (uint8_t)lane;
    }
    return 0;
}

static struct iotide_journal_slot *claim(struct iotide_recorder *recorder, uint32_t segment,
                                         bool nested)
{
    struct iotide_journal_slot *slot = NULL;
    iotide_ref ref = recorder->journal->slots;
    for (; ref; ref = slot->next) {
        slot = iotide_at(recorder, ref);
        if (slot->segment == segment && !atomic_load_explicit(&slot->taken, memory_order_relaxed) &&
            !atomic_exchange(&slot->taken, true))
            break;
    }
    if (!ref) {
        ref = iotide_allocate(recorder, sizeof *slot + CACHE_LINE, IOTIDE_NEED_ESSENTIAL);
        if (!ref)
            return NULL;
        ref += -ref % CACHE_LINE;
        slot = iotide_at(recorder, ref);
        slot->self = ref;
        slot->segment = segment;
        slot->segment_start = segment ? recorder->segment_start : recorder->tree->block_start;
        slot->taken = true;
        iotide_publish(&recorder->journal->slots, ref, &slot->next);
    }
    slot->nested = nested;
    slot->lane = take_lane(recorder);
    slot->served_helper |= !iotide_is_single_threaded() && iotide_sys(SYS_gettid) != recorder->pid;
    slot->inner = 0;
    struct iotide_journal_totals earlier = slot->totals;
    slot->totals = (struct iotide_journal_totals){0};
    iotide_totals_add(&slot->earlier_totals, &earlier);
    slot->trace.names_thread = false;
    return slot;
}

/* A block has begun or ended. */
static void move_to_segment(struct iotide_recorder *recorder)
{
    struct iotide_region_place place = iotide_regions_leave(iotide_thread.slot);
    iotide_slots_give_back();
    iotide_thread.slot = claim(recorder, recorder->segment, false);
    iotide_regions_enter(iotide_thread.slot, place);
}

static struct iotide_journal_slot *outermost(struct iotide_recorder *recorder)
{
    struct iotide_thread *thread = &iotide_thread;
    if (recorder != &iotide_process_recorder) {
        if (!thread->vfork_slot)
            thread->vfork_slot = claim(recorder, recorder->segment, false);
        return thread->vfork_slot;
    }
    if (thread->slot && thread->slot->segment != recorder->segment && !iotide_thread_is_in_call())
        move_to_segment(recorder);
    if (!thread->slot) {
        thread->slot = claim(recorder, recorder->segment, false);
        if (has_exit_key && !thread->exiting)
            pthread_setspecific(exit_key, thread);
    }
    if (thread->recorder && !thread->exiting)
        thread->ready_slot = thread->slot;
    return thread->slot;
}

struct iotide_journal_slot *iotide_slot_find(struct iotide_recorder *recorder)
{
    struct iotide_journal_slot *slot = outermost(recorder);
    while (slot && slot->serial & 1) {
        struct iotide_journal_slot *outer = slot;
        slot = outer->inner ? iotide_at(recorder, outer->inner)
                            : claim(recorder, outer->segment, true);
        outer->inner = slot ? slot->self : 0;
    }
    if (!slot)
        recorder->journal->lost++;
    return slot;
}

static void abandon(struct iotide_recorder *recorder, struct iotide_journal_slot *slot)
{
    if (!(slot->serial & 1))
        return;
    if (slot->shares_busy && recorder->busy << (64 - IOTIDE_BUSY_COUNT_BITS))
        iotide_busy_change(recorder, iotide_now(recorder), -1);
    slot->shares_busy = false;
    if (slot->watching)
        iotide_watches_leave(slot->watching);
    slot->watching = 0;
    slot->trace.names_thread = false; /* its "previous" values may be half updated */
    slot->serial++;
    recorder->journal->interrupted++;
}

static struct iotide_journal_slot *inner_of(const struct iotide_journal_slot *slot)
{
    return slot->inner ? iotide_at(&iotide_process_recorder, slot->inner) : NULL;
}

void iotide_slots_abandon(void)
{
    for (struct iotide_journal_slot *slot = iotide_thread.slot; slot; slot = inner_of(slot))
        abandon(&iotide_process_recorder, slot);
}

void iotide_slots_give_back(void)
{
    struct iotide_journal_slot *slot = iotide_thread.slot;
    iotide_regions_close(slot);
    iotide_thread.ready_slot = iotide_thread.slot = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    while (slot) {
        struct iotide_journal_slot *inner = inner_of(slot);
        iotide_process_recorder.taken_lanes &= ~(UINT64_C(1) << slot->lane);
        atomic_store_explicit(&slot->taken, false, memory_order_release);
        slot = inner;
    }
}

static void end_thread(void *unused)
{
    (void)unused;
    iotide_slots_abandon(); /* it was cancelled inside a call */
    iotide_rings_ask_kernel();
    iotide_thread.exiting = true;
    iotide_slots_give_back();
}

void iotide_slots_start(void)
{
    /* Made early, for only the first 32 keys can be set without the heap. */
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

void iotide_slots_take_over(struct iotide_recorder *recorder)
{
    if (recorder->journal->guests)
        return; /* some are still in use */
    for (iotide_ref ref = recorder->journal->slots; ref;) {
        struct iotide_journal_slot *slot = iotide_at(recorder, ref);
        slot->watching = 0;
        abandon(recorder, slot);
        iotide_regions_close(slot);
        slot->taken = false;
        ref = slot->next;
    }
}
