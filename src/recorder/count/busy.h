/* busy.h: the time during which at least one of a process's threads is inside a call.
 *
 * One lock-free word holds the number of calls in flight and the time of the last change. It is
 * updated by a compare-and-swap loop with relaxed ordering, as it publishes no other data. A thread
 * that changes the word while a call was in flight credits the time since the last change to its
 * own slot, so the slots add up to the union. With one thread the word is not touched.
 */
#ifndef IOTIDE_RECORDER_COUNT_BUSY_H
#define IOTIDE_RECORDER_COUNT_BUSY_H

#include "recorder/state/recorder.h"
#include "recorder/sys/binding.h"

enum { IOTIDE_BUSY_COUNT_BITS = 16, IOTIDE_BUSY_DROPPED_BITS = 2 };

/* A plain load would fetch the line from another core once to read it and again to write it. */
IOTIDE_INLINE void iotide_fetch_to_change(const _Atomic uint64_t *word)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)word));
#else
    __builtin_prefetch((const void *)word, 1);
#endif
}

IOTIDE_INLINE uint64_t iotide_load_to_change(const _Atomic uint64_t *word)
{
    iotide_fetch_to_change(word);
    return atomic_load_explicit(word, memory_order_acquire);
}

/* Adds `change` to the calls in flight at time `now`, and returns the ticks to credit. */
IOTIDE_INLINE uint64_t iotide_busy_change(struct iotide_recorder *recorder, uint64_t now,
                                          int change)
{
    const uint64_t count_mask = (1u << IOTIDE_BUSY_COUNT_BITS) - 1;
    const unsigned shift = IOTIDE_BUSY_COUNT_BITS - IOTIDE_BUSY_DROPPED_BITS;
    uint64_t stamp = now << shift & ~count_mask, elapsed;
    uint64_t old = iotide_load_to_change(&recorder->busy);
    do {
        uint64_t last = old & ~count_mask;
        elapsed = stamp - last;
        /* The last stamp seems to be later than ours. Either the stamps wrapped, which takes days,
         * or another thread changed the word after we read the clock. In that case its stamp lies
         * between ours and the present. */
        if (iotide_unlikely((int64_t)elapsed < 0) &&
            last - stamp <= (iotide_now(recorder) << shift) - stamp + (UINT64_C(4096) << shift))
            elapsed = 0;
    } while (!atomic_compare_exchange_weak_explicit(&recorder->busy, &old,
                                                    old + elapsed + (uint64_t)change,
                                                    memory_order_relaxed, memory_order_relaxed));
    return old & count_mask ? elapsed >> shift : 0;
}

#endif
