/* accumulator_busy.h: an accumulator's busy time. As in busy.h, one lock-free word holds the
 * operations in flight and the time of the last change, and whoever changes it credits the busy
 * time since then. Here the compare-and-swap is sequentially consistent, since it also orders an
 * operation against a monitor's reset.
 *
 * A thread may be preempted between reading the clock and changing the word. Its time is then
 * advanced to the last change, which still lies within its call.
 */
#ifndef IOTIDE_RECORDER_COUNT_ACCUMULATOR_BUSY_H
#define IOTIDE_RECORDER_COUNT_ACCUMULATOR_BUSY_H

#include "recorder/count/accumulator.h"
#include "recorder/count/busy.h"
#include "recorder/state/monitor_shm.h"

enum { IOTIDE_FLIGHT_BITS = 14, IOTIDE_MOST_IN_FLIGHT = (1 << IOTIDE_FLIGHT_BITS) - 1 };

IOTIDE_INLINE uint64_t iotide_busy_word(const struct iotide_accumulator *acc)
{
    return iotide_load_to_change(&acc->word);
}

IOTIDE_INLINE unsigned iotide_in_flight(uint64_t word)
{
    return word & IOTIDE_MOST_IN_FLIGHT;
}

/* Adds a busy stretch to the timeline. */
void iotide_accumulator_spread(struct iotide_accumulator *acc, uint64_t start, uint64_t end);

/* Tries to change the word from `old` to the time `*now`, and sets `*now` to the time that it
 * stored. Returns the ticks to credit, or -1 if another thread changed the word first. */
IOTIDE_INLINE int64_t iotide_busy_word_advance(struct iotide_accumulator *acc, uint64_t old,
                                               uint64_t *now, int change)
{
    const uint64_t time_mask = UINT64_MAX >> IOTIDE_FLIGHT_BITS, slack = 4096;
    uint64_t time = *now, last = old >> IOTIDE_FLIGHT_BITS, elapsed = (time - last) & time_mask;
    /* The last stamp seems to be later than ours: either the stamps wrapped, which takes days, or
     * it lies between our time and the present. */
    if (iotide_unlikely(elapsed > time_mask / 2)) {
        uint64_t behind = (last - time) & time_mask;
        if (behind <= slack || behind <= iotide_ticks(acc->from_counter) - time + slack) {
            time += behind;
            elapsed = 0;
        }
    }
    unsigned count = iotide_in_flight(old);
    uint64_t word =
        time << IOTIDE_FLIGHT_BITS | (change < 0 && !count ? 0 : count + (unsigned)change);
    if (iotide_unlikely(!atomic_compare_exchange_strong(&acc->word, &old, word)))
        return -1;
    *now = time;
    elapsed = count ? elapsed : 0;
    if (iotide_unlikely(acc->first_shift))
        iotide_accumulator_spread(acc, time - elapsed, time);
    return (int64_t)elapsed;
}

#endif
