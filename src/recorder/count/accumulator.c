/* accumulator.c: the general path, for any number of monitors, private or shared. */
#include "recorder/count/accumulator.h"

#include "recorder/count/accumulator_busy.h"
#include "recorder/count/accumulator_inline.h"
#include "recorder/state/names.h"
#include "spool/policy.h"

enum { HALF = IOTIDE_BUSY_BINS / 2 };

void iotide_accumulator_spread(struct iotide_accumulator *acc, uint64_t start, uint64_t end)
{
    uint64_t epoch = acc->epoch;
    unsigned first_shift = acc->first_shift;
    if (end <= epoch || !first_shift)
        return;
    end -= epoch;
    for (uint64_t at = start > epoch ? start - epoch : 0; at < end;) {
        uint64_t beyond = (at >> first_shift) / IOTIDE_BUSY_BINS;
        unsigned level = beyond ? 64 - (unsigned)__builtin_clzll(beyond) : 0;
        if (level >= IOTIDE_BUSY_LEVELS)
            return;
        unsigned shift = first_shift + level;
        uint64_t number = at >> shift, until = (number + 1) << shift;
        until = until < end ? until : end;
        atomic_fetch_add_explicit(&acc->bins[(size_t)level * HALF + number], until - at,
                                  memory_order_relaxed);
        at = until;
    }
}

void iotide_accumulator_clear_bins(struct iotide_accumulator *acc, size_t count)
{
    for (size_t i = 0; i < count; i++)
        atomic_store_explicit(&acc->bins[i], 0, memory_order_relaxed);
}

IOTIDE_INLINE bool advance(struct iotide_accumulator *acc, uint64_t old, uint64_t *now, int change)
{
    int64_t busy = iotide_busy_word_advance(acc, old, now, change);
    if (busy > 0)
        atomic_fetch_add_explicit(&acc->busy, (uint64_t)busy, memory_order_relaxed);
    return busy >= 0;
}

void iotide_accumulator_update_busy(struct iotide_accumulator *acc, uint64_t now)
{
    while (!advance(acc, iotide_busy_word(acc), &now, 0))
        continue;
}

bool iotide_accumulator_reuse(struct iotide_accumulator *acc, uint64_t now)
{
    /* A call that saw the old incarnation and has not yet entered fails its compare-and-swap, and
     * checks again. */
    uint64_t old = iotide_busy_word(acc);
    if (iotide_in_flight(old) ||
        !atomic_compare_exchange_strong(&acc->word, &old, now << IOTIDE_FLIGHT_BITS))
        return false;
    acc->incarnation++;
    return true;
}

void iotide_accumulator_forget(struct iotide_accumulator *acc, unsigned count)
{
    uint64_t old = iotide_busy_word(acc);
    while (!atomic_compare_exchange_weak(
        &acc->word, &old, old - (count < iotide_in_flight(old) ? count : iotide_in_flight(old))))
        continue;
}

void iotide_accumulator_forget_all(struct iotide_accumulator *acc)
{
    iotide_accumulator_forget(acc, IOTIDE_MOST_IN_FLIGHT);
    for (size_t i = 0; i < IOTIDE_ACCUMULATOR_CELLS; i++)
        if (acc->cells[i].serial & 1)
            acc->cells[i].serial++;
}

static __attribute__((noinline)) bool passes_filter(struct iotide_shm_link *link, unsigned index,
                                                    iotide_ref file)
{
    const struct iotide_accumulator *acc = &link->shm->accumulators[index];
    _Atomic uint64_t *cached = &link->filter_cache[index][iotide_filter_cache_index(file)];
    uint64_t key = iotide_filter_cache_key(acc, file);
    uint64_t known = atomic_load_explicit(cached, memory_order_relaxed);
    if ((known | 1) == (key | 1))
        return known & 1;
    bool passes = iotide_path_passes(acc->include, acc->exclude,
                                     iotide_file(&iotide_process_recorder, file)->name);
    atomic_store_explicit(cached, key | passes, memory_order_relaxed);
    return passes;
}

/* A child may have been told to use another clock than its parent. */
IOTIDE_INLINE uint64_t shm_time(const struct iotide_monitor_shm *shm, uint64_t ticks)
{
    const struct iotide_recorder *recorder = &iotide_process_recorder;
    return iotide_likely(shm->from_counter == recorder->from_counter)
               ? ticks + recorder->origin
               : iotide_ticks(shm->from_counter);
}

IOTIDE_INLINE void note_in_flight(struct iotide_shm_link *link, unsigned index, int change)
{
    if (iotide_unlikely(link->member))
        atomic_fetch_add_explicit(&link->member->in_flight[index], (uint16_t)change,
                                  memory_order_relaxed);
}

IOTIDE_INLINE bool enter(struct iotide_shm_link *link, unsigned index, iotide_ref file,
                         uint64_t now)
{
    struct iotide_accumulator *acc = &link->shm->accumulators[index];
    for (;;) {
        uint64_t old = iotide_busy_word(acc);
        if (!(link->shm->active >> index & 1) ||
            iotide_in_flight(old) >= IOTIDE_MOST_IN_FLIGHT - IOTIDE_THREAD_INDEXES ||
            (acc->filters && !passes_filter(link, index, file)))
            return false;
        note_in_flight(link, index, 1);
        if (advance(acc, old, &now, 1))
            return true;
        note_in_flight(link, index, -1);
    }
}

IOTIDE_INLINE uint64_t leave(struct iotide_shm_link *link, unsigned index, uint64_t now)
{
    struct iotide_accumulator *acc = &link->shm->accumulators[index];
    while (!advance(acc, iotide_busy_word(acc), &now, -1))
        continue;
    note_in_flight(link, index, -1);
    return now;
}

uint64_t iotide_monitors_enter(iotide_ref file, uint64_t now)
{
    uint64_t entered = 0;
    for (struct iotide_shm_link *link = iotide_shm_links; link && link->first_bit < 64;
         link = link->next)
        for (uint32_t left = link->shm->active; left; left &= left - 1) {
            unsigned index = (unsigned)__builtin_ctz(left);
            if (enter(link, index, file, shm_time(link->shm, now)))
                entered |= UINT64_C(1) << (link->first_bit + index);
        }
    return entered;
}

IOTIDE_INLINE uint32_t entered_on(const struct iotide_shm_link *link, uint64_t entered)
{
    _Static_assert(IOTIDE_SHM_ACCUMULATORS == 16, "a link has 16 bits");
    return link->first_bit < 64 ? (uint16_t)(entered >> link->first_bit) : 0;
}

void iotide_monitors_leave(uint64_t entered)
{
    for (struct iotide_shm_link *link = iotide_shm_links; link; link = link->next)
        for (uint32_t left = entered_on(link, entered); left; left &= left - 1)
            leave(link, (unsigned)__builtin_ctz(left), iotide_ticks(link->shm->from_counter));
}

/* Takes a free shared cell's seqlock. NULL only if every such cell's writer was killed in it. */
IOTIDE_INLINE struct iotide_cell *take_cell(struct iotide_accumulator *acc, uint64_t *serial)
{
    enum { MOST_TRIES = 1 << 24 };
    uint64_t first =
        ((uintptr_t)&iotide_thread + (uint64_t)iotide_process_recorder.pid) * 0x9e3779b97f4a7c15u >>
        32;
    for (uint64_t at = first; at < first + MOST_TRIES; at++) {
        struct iotide_cell *cell = &acc->cells[IOTIDE_THREAD_INDEXES + at % IOTIDE_SHARED_CELLS];
        *serial = atomic_load_explicit(&cell->serial, memory_order_relaxed);
        if (!(*serial & 1) && atomic_compare_exchange_strong(&cell->serial, serial, *serial + 1)) {
            atomic_thread_fence(memory_order_release); /* as in iotide_cell_write_begin() */
            return cell;
        }
    }
    return NULL;
}

IOTIDE_INLINE void add(struct iotide_accumulator *acc, const struct iotide_monitored_op *operation,
                       uint64_t start, uint64_t end)
{
    uint64_t serial;
    struct iotide_cell *cell = take_cell(acc, &serial);
    if (!cell)
        return;
    iotide_cell_add(acc, cell, operation, start, end);
    iotide_cell_write_end(cell, serial + 1);
}

static uint64_t duration_on(const struct iotide_monitor_shm *shm, uint64_t ticks)
{
    const struct iotide_recorder *recorder = &iotide_process_recorder;
    if (iotide_likely(shm->from_counter == recorder->from_counter))
        return ticks;
    return (uint64_t)((__uint128_t)ticks * recorder->ns_per_tick / shm->ns_per_tick);
}

void iotide_monitors_count(uint64_t entered, const struct iotide_monitored_op *operation)
{
    for (struct iotide_shm_link *link = iotide_shm_links; link; link = link->next) {
        struct iotide_monitor_shm *shm = link->shm;
        uint32_t inside = entered_on(link, entered), left = inside | shm->active;
        if (!left)
            continue;
        uint64_t end = shm_time(shm, operation->end);
        uint64_t start = end - duration_on(shm, operation->end - operation->start);
        for (; left; left &= left - 1) {
            unsigned index = (unsigned)__builtin_ctz(left);
            struct iotide_accumulator *acc = &shm->accumulators[index];
            if (inside >> index & 1 ||
                (start >= acc->epoch && enter(link, index, operation->file, start)))
                add(acc, operation, start, leave(link, index, end));
        }
    }
}
