/* mapped_writes.h: estimates how many of the touched bytes of a shared mapping were written.
 *
 * No kernel interface says whether this process wrote a page. But a store changes the file's
 * modification time, and either finds the page dirty already or adds to the process's write_bytes
 * in /proc/PID/io. The estimate is the touched bytes, capped by those facts.
 *
 * Callers hold the lock of mapping_table.h. Nothing here allocates.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_MAPPED_WRITES_H
#define IOTIDE_RECORDER_TRACK_MMAP_MAPPED_WRITES_H

#include "recorder/state/recorder.h"

/* All zero for a mapping through which the file cannot be written. */
struct iotide_mapped_writes {
    bool are_possible;
    int64_t modified_ns;     /* mtime when mapped; 0 if a store might not change it */
    uint64_t dirty_at_first; /* bytes of the range that were dirty when mapped */
    uint64_t dirtied_before; /* bytes that the process had dirtied by then */
    uint64_t touched, written;
};

struct iotide_mapped_writes iotide_mapped_writes_begin(struct iotide_recorder *recorder, int fd,
                                                       uint64_t offset, uint64_t size);
/* Adds newly touched bytes, and returns the newly written bytes. The result can exceed `touched`,
 * since a page that was counted earlier may have been written since. */
uint64_t iotide_mapped_writes_add(struct iotide_recorder *recorder,
                                  struct iotide_mapped_writes *writes, iotide_ref file,
                                  uint64_t touched);

#endif
