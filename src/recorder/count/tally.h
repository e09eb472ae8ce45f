/* tally.h: counts how often each value occurs, in an open-addressing hash table of bounded size.
 *
 * Counts are exact until the table is at its largest and crowded. From then on a new value may
 * evict a rare one, so a frequent value gets in however late it comes. A count is never too high,
 * and what was dropped is counted as untallied. A tally has one writer; a grown table is published
 * with a release store.
 */
#ifndef IOTIDE_RECORDER_COUNT_TALLY_H
#define IOTIDE_RECORDER_COUNT_TALLY_H

#include "recorder/state/recorder.h"

enum { IOTIDE_TALLY_SIZES = 4096, IOTIDE_TALLY_STRIDES = 256, IOTIDE_TALLY_ERRORS = 1024 };

/* Fibonacci hashing, which spreads evenly spaced values, as sizes often are, without collisions. */
IOTIDE_INLINE uint32_t iotide_tally_home(const struct iotide_journal_tally_table *table,
                                         uint64_t value)
{
    return (uint32_t)((value * 0x9e3779b97f4a7c15u >> 32) * (table->mask + 1) >> 32);
}

void iotide_tally_miss(struct iotide_recorder *recorder, struct iotide_journal_tally *tally,
                       uint64_t value, uint64_t count, uint32_t largest);

/* `value` is not 0; `largest` is the most entries that the table may have. */
IOTIDE_INLINE void iotide_tally(struct iotide_recorder *recorder,
                                struct iotide_journal_tally *tally, uint64_t value, uint64_t count,
                                uint32_t largest)
{
    iotide_ref ref = atomic_load_explicit(&tally->table, memory_order_relaxed);
    if (iotide_likely(ref)) {
        struct iotide_journal_tally_table *table = iotide_at(recorder, ref);
        struct iotide_journal_tally_entry *entry = &table->entries[iotide_tally_home(table, value)];
        if (entry->value == value) {
            entry->count += count;
            return;
        }
    }
    iotide_tally_miss(recorder, tally, value, count, largest);
}

#endif
