/* mappings.h: the MMAP layer: which pages of mapped files a process has touched.
 *
 * A load or store passes no wrapper. So the page tables are looked at before pages leave them, and
 * whatever is there beyond what the last look found is counted.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_MAPPINGS_H
#define IOTIDE_RECORDER_TRACK_MMAP_MAPPINGS_H

#include "recorder/track/mmap/mapping_table.h"
#include "recorder/track/track.h"

/* False for nearly every range that holds no mapped file. */
IOTIDE_INLINE bool iotide_may_be_mapped(const void *start, size_t size)
{
    return iotide_unlikely(atomic_load_explicit(&iotide_mapping_count, memory_order_relaxed)) &&
           iotide_mappings_overlap((uintptr_t)start, (uintptr_t)start + size);
}

/* What mmap() was asked for. */
struct iotide_map_request {
    size_t size;
    int access, flags, fd;
    int64_t offset;
};

void iotide_mapping_made(iotide_ref file, const void *start,
                         const struct iotide_map_request *request);
/* Before the range is unmapped. `taken`, unless NULL, gets its lowest mapping, or a file of 0. */
void iotide_mappings_end(const void *start, size_t size, struct iotide_mapping *taken);
/* After mremap() has moved what was taken, or has left it where it was. */
void iotide_mapping_resume(const struct iotide_mapping *taken, const void *start, size_t size);
/* Before the range's pages are dropped; and afterwards, if some may have stayed. */
void iotide_mappings_drop(const void *start, size_t size);
void iotide_mappings_kept(const void *start, size_t size);
/* Counts an msync() in the MMAP layer, and returns the file that it was of, or 0. */
iotide_ref iotide_mapping_synced(const void *start, size_t size, bool succeeded);

void iotide_mappings_poll(enum iotide_poll_mode mode);
void iotide_mappings_inherit(struct iotide_recorder *recorder, const struct iotide_journal *parent);

#endif
