/* mapped_writes.h: how many of the pages that were touched in a shared mapping were written.
 *
 * No kernel interface says so of a page. But a store changes the file's modification time, and
 * either finds the page dirty or is counted among the bytes that the process has dirtied.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_MAPPED_WRITES_H
#define IOTIDE_RECORDER_TRACK_MMAP_MAPPED_WRITES_H

#include "recorder/state/recorder.h"

/* Zeroed, it is that of a mapping through which the file cannot be written. */
struct iotide_mapped_writes {
    bool are_possible;
    int64_t modified_ns;     /* the file's time at the start; 0 if a store may leave it as it is */
    uint64_t dirty_at_first; /* bytes of the range */
    uint64_t dirtied_before; /* by the process */
    uint64_t touched, written;
};

struct iotide_mapped_writes iotide_mapped_writes_begin(struct iotide_recorder *recorder, int fd,
                                                       uint64_t offset, uint64_t size);
/* Takes in newly touched bytes, and returns the newly written ones, which may be more. */
uint64_t iotide_mapped_writes_add(struct iotide_recorder *recorder,
                                  struct iotide_mapped_writes *writes, iotide_ref file,
                                  uint64_t touched);

#endif
