/* tally.c: probing, growth and eviction. */
#include "recorder/count/tally.h"

#include "recorder/state/journal.h"

enum { FIRST_ENTRIES = 4, GROWTH = 4, CROWDED_REACH = 4 };

static bool is_crowded(const struct iotide_journal_tally_table *table)
{
    return table->used >= (table->mask + 1) / 4 * 3;
}

/* The value's entry or a free one; else NULL, if neither is among `reach` entries. */
IOTIDE_INLINE struct iotide_journal_tally_entry *probe(struct iotide_journal_tally_table *table,
                                                       uint64_t value, uint32_t reach)
{
    uint32_t home = iotide_tally_home(table, value);
#pragma GCC unroll 4
    for (uint32_t step = 0; step < reach; step++) {
        struct iotide_journal_tally_entry *entry = &table->entries[(home + step) & table->mask];
        if (entry->value == value || !entry->value)
            return entry;
    }
    return NULL;
}

static void add(struct iotide_journal_tally_table *table, struct iotide_journal_tally_entry *entry,
                uint64_t value, uint64_t count)
{
    table->used += !entry->value;
    entry->value = value;
    entry->count += count;
}

static struct iotide_journal_tally_table *grow(struct iotide_recorder *recorder,
                                               struct iotide_journal_tally *tally,
                                               struct iotide_journal_tally_table *old)
{
    uint32_t size = old ? (old->mask + 1) * GROWTH : FIRST_ENTRIES;
    iotide_ref ref =
        iotide_allocate(recorder, sizeof *old + size * sizeof *old->entries, IOTIDE_NEED_DETAIL);
    if (!ref)
        return old;
    struct iotide_journal_tally_table *table = iotide_at(recorder, ref);
    table->mask = size - 1;
    for (uint32_t i = 0; old && i <= old->mask; i++) {
        struct iotide_journal_tally_entry kept = old->entries[i];
        struct iotide_journal_tally_entry *entry =
            kept.value ? probe(table, kept.value, size) : NULL;
        if (entry)
            add(table, entry, kept.value, kept.count);
    }
    atomic_store_explicit(&tally->table, ref, memory_order_release);
    return table;
}

/* An entry with a count of n is evicted by about one new value in 8n. */
IOTIDE_INLINE void contend(struct iotide_journal_tally *tally,
                           struct iotide_journal_tally_table *table, uint64_t value, uint64_t count)
{
    uint64_t chance = (tally->untallied + 1) * 0x9e3779b97f4a7c15u;
    uint32_t at =
        (iotide_tally_home(table, value) + (uint32_t)(chance >> 20) % CROWDED_REACH) & table->mask;
    struct iotide_journal_tally_entry *entry = &table->entries[at];
    if (iotide_likely((__uint128_t)chance * (entry->count * 8) >> 64 >= count)) {
        tally->untallied += count;
        return;
    }
    tally->untallied += entry->count;
    entry->count = 0;
    atomic_signal_fence(
        memory_order_seq_cst); /* a kill must not give the new value the old count */
    entry->value = value;
    entry->count = count;
}

IOTIDE_INLINE void place(struct iotide_journal_tally *tally,
                         struct iotide_journal_tally_table *table, uint64_t value, uint64_t count,
                         uint32_t reach)
{
    struct iotide_journal_tally_entry *entry = probe(table, value, reach);
    if (iotide_unlikely(entry))
        add(table, entry, value, count);
    else
        contend(tally, table, value, count);
}

static __attribute__((noinline)) void admit(struct iotide_recorder *recorder,
                                            struct iotide_journal_tally *tally, uint64_t value,
                                            uint64_t count, uint32_t largest)
{
    struct iotide_journal_tally_table *table =
        tally->table ? iotide_at(recorder, tally->table) : NULL;
    if (!table || (table->mask + 1 < largest && is_crowded(table)))
        table = grow(recorder, tally, table);
    if (!table)
        tally->untallied += count;
    else
        place(tally, table, value, count, is_crowded(table) ? CROWDED_REACH : table->mask + 1);
}

void iotide_tally_miss(struct iotide_recorder *recorder, struct iotide_journal_tally *tally,
                       uint64_t value, uint64_t count, uint32_t largest)
{
    iotide_ref ref = atomic_load_explicit(&tally->table, memory_order_relaxed);
    struct iotide_journal_tally_table *table = iotide_at(recorder, ref);
    /* The steady state under random access: the table is full and cannot grow. */
    if (ref && table->mask + 1 >= largest && is_crowded(table))
        place(tally, table, value, count, CROWDED_REACH);
    else
        admit(recorder, tally, value, count, largest);
}
