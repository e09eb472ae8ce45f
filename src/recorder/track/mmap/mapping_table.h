/* mapping_table.h: a process's file mappings, sorted by address.
 *
 * Allocators unmap anonymous memory all the time, so iotide_mappings_overlap() takes no lock. It
 * reads under a seqlock (acquire load, search, acquire fence, reload), and answers true instead of
 * retrying if a writer interfered. Everything else needs the table's spin lock, a sequentially
 * consistent exchange. Signals are blocked while the lock is held, so a handler cannot deadlock.
 *
 * The table comes from mmap(), not the heap, and is private memory: a forked child has its own.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_MAPPING_TABLE_H
#define IOTIDE_RECORDER_TRACK_MMAP_MAPPING_TABLE_H

#include "recorder/track/mmap/mapped_writes.h"

/* Linux's default limit on a process's mappings of any kind. */
enum { IOTIDE_MOST_MAPPINGS = 65536 };

struct iotide_mapping {
    uint64_t start, end;
    uint64_t resident;   /* bytes that were counted, and are still mapped in as far as is known */
    uint64_t scanned_at; /* time of the last scan */
    iotide_ref file;
    bool makes_copies;
    struct iotide_mapped_writes writes;
    iotide_ref published; /* its struct iotide_journal_mapping; reused with the entry */
};

extern _Atomic uint32_t iotide_mapping_count;

bool iotide_mappings_overlap(uint64_t start, uint64_t end);

/* Returns false if the lock cannot be taken. `signals` gets the mask for
 * iotide_mappings_unlock(). */
bool iotide_mappings_lock(const struct iotide_recorder *recorder, uint64_t *signals);
void iotide_mappings_unlock(uint64_t signals);

/* The highest mapping that overlaps the range, or NULL. */
struct iotide_mapping *iotide_mapping_within(uint64_t start, uint64_t end);
/* Inserts a copy of `mapping`, whose range must be free. Returns the table's entry, which keeps its
 * own `published`, or NULL if there is no room. */
struct iotide_mapping *iotide_mapping_insert(const struct iotide_mapping *mapping);
void iotide_mapping_remove(const struct iotide_mapping *mapping);

/* In the child of a fork. False if another thread was changing the table, which is then emptied. */
bool iotide_mapping_table_inherit(void);

#endif
