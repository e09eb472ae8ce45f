/* mapping_table.c: a fixed array of entries, with a sorted index for binary search. */
#include "recorder/track/mmap/mapping_table.h"

#include <signal.h>
#include <string.h>

#include "base/sys.h"
#include "recorder/sys/waiting.h"

struct mapping_table {
    /* Indexes of the entries in use, highest address first, because the kernel hands out addresses
     * downwards. The indexes of freed entries follow. */
    uint16_t order[IOTIDE_MOST_MAPPINGS];
    struct iotide_mapping entries[IOTIDE_MOST_MAPPINGS];
};

_Atomic uint32_t iotide_mapping_count;
static struct mapping_table *table;
static uint32_t entries_used;
static _Atomic uint32_t version; /* the seqlock: odd while `order` is changing */
static atomic_bool locked;

/* The first position whose mapping begins below `end`. */
static uint32_t position_below(uint64_t end, uint32_t count)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (table->entries[table->order[middle]].start >= end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct iotide_mapping *iotide_mapping_within(uint64_t start, uint64_t end)
{
    uint32_t count = iotide_mapping_count, at = position_below(end, count);
    struct iotide_mapping *found = at < count ? &table->entries[table->order[at]] : NULL;
    return found && found->end > start && start < end ? found : NULL;
}

bool iotide_mappings_overlap(uint64_t start, uint64_t end)
{
    uint32_t before = atomic_load_explicit(&version, memory_order_acquire);
    bool found = iotide_mapping_within(start, end) != NULL;
    atomic_thread_fence(memory_order_acquire);
    return found || before & 1 || before != atomic_load_explicit(&version, memory_order_relaxed);
}

bool iotide_mappings_lock(const struct iotide_recorder *recorder, uint64_t *signals)
{
    if (!iotide_sys_block_signals(signals))
        return false;
    /* After a fork that no wrapper saw, the holder may be a thread that exists only in the parent.
     */
    for (unsigned waits = 0; atomic_exchange(&locked, true); waits++) {
        if (waits && !recorder->shares_journal && iotide_sys(SYS_getpid) != recorder->pid) {
            iotide_sys_restore_signals(*signals);
            return false;
        }
        iotide_wait_briefly(waits);
    }
    return true;
}

void iotide_mappings_unlock(uint64_t signals)
{
    locked = false;
    iotide_sys_restore_signals(signals);
}

static void begin_change(void)
{
    version++;
    atomic_thread_fence(memory_order_release); /* a reader of the change sees the odd version */
}

struct iotide_mapping *iotide_mapping_insert(const struct iotide_mapping *mapping)
{
    uint32_t count = iotide_mapping_count;
    if (count == IOTIDE_MOST_MAPPINGS || (!table && !(table = iotide_sys_map(-1, sizeof *table))))
        return NULL;
    begin_change();
    uint16_t number = count < entries_used ? table->order[count] : (uint16_t)entries_used++;
    struct iotide_mapping *entry = &table->entries[number];
    iotide_ref published = entry->published;
    *entry = *mapping;
    entry->published = published;
    uint32_t at = position_below(mapping->start, count);
    memmove(&table->order[at + 1], &table->order[at], (count - at) * sizeof *table->order);
    table->order[at] = number;
    iotide_mapping_count = count + 1;
    version++;
    return entry;
}

void iotide_mapping_remove(const struct iotide_mapping *mapping)
{
    uint32_t last = iotide_mapping_count - 1, at = position_below(mapping->start + 1, last + 1);
    uint16_t number = table->order[at];
    begin_change();
    memmove(&table->order[at], &table->order[at + 1], (last - at) * sizeof *table->order);
    table->order[last] = number;
    iotide_mapping_count = last;
    version++;
}

bool iotide_mapping_table_inherit(void)
{
    bool is_intact = !(version & 1);
    locked = false;
    for (uint32_t i = 0; i < entries_used; i++)
        table->entries[i].published = 0;
    if (!is_intact)
        iotide_mapping_count = version = entries_used = 0;
    return is_intact;
}
