/* mapping_table.h: the file mappings that a process has, by address.
 *
 * Allocators unmap anonymous memory all the time, so asking whether a range holds a mapping takes
 * no lock. All else needs the lock, which also holds signals back. The table is private memory, so
 * that the child of a fork has its own.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_MAPPING_TABLE_H
#define IOTIDE_RECORDER_TRACK_MMAP_MAPPING_TABLE_H

#include "recorder/track/mmap/mapped_writes.h"

/* Linux's default limit on a process's mappings of any kind. */
enum { IOTIDE_MOST_MAPPINGS = 65536 };

struct iotide_mapping {
    uint64_t start, end;
    uint64_t resident;   /* bytes that were counted, and are still mapped in as far as is known */
    uint64_t scanned_at; /* when that was */
    iotide_ref file;
    bool makes_copies;
    struct iotide_mapped_writes writes;
    iotide_ref
        published; /* its struct iotide_journal_mapping; it stays with the place in the table */
};

extern _Atomic uint32_t iotide_mapping_count;

bool iotide_mappings_overlap(uint64_t start, uint64_t end);

/* False if the lock cannot be had. `signals` is for iotide_mappings_unlock(). */
bool iotide_mappings_lock(const struct iotide_recorder *recorder, uint64_t *signals);
void iotide_mappings_unlock(uint64_t signals);

/* The highest mapping that overlaps the range, or NULL. */
struct iotide_mapping *iotide_mapping_within(uint64_t start, uint64_t end);
/* The range must be free. Returns the copy, which keeps its place's `published`; NULL if none fits.
 */
struct iotide_mapping *iotide_mapping_insert(const struct iotide_mapping *mapping);
void iotide_mapping_remove(const struct iotide_mapping *mapping);

/* In the child of a fork. False if another thread was changing the table, which is then emptied. */
bool iotide_mapping_table_inherit(void);

#endif
