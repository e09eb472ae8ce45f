/* accumulator.h: counts reads and writes for monitors. None of it locks, waits or uses the heap.
 *
 * An operation enters the watches that want it as it begins, and is counted in them as it ends. One
 * that did not enter a watch is counted all the same, but only what follows the watch's last change
 * adds to busy time. That befalls a library's call, and a process's monitors beyond the first 64.
 */
#ifndef IOTIDE_RECORDER_COUNT_ACCUMULATOR_H
#define IOTIDE_RECORDER_COUNT_ACCUMULATOR_H

#include "recorder/state/recorder.h"

struct iotide_accumulator;

/* A transfer in the layer MMAP is a library's own copy out of a mapping, or the pages touched. */
IOTIDE_INLINE bool iotide_layer_is_monitored(enum iotide_layer layer)
{
    return iotide_layer_is_storage(layer) || layer == IOTIDE_LAYER_MMAP;
}

/* Times are the recorder's. */
struct iotide_monitored_op {
    iotide_ref file;
    enum iotide_layer layer;
    enum iotide_kind direction;
    bool failed;
    uint64_t start, end, asked, transferred;
};

/* Returns the set that it entered, which one of the next two must be given. */
uint64_t iotide_monitors_enter(iotide_ref file, uint64_t now);
void iotide_monitors_count(uint64_t entered, const struct iotide_monitored_op *operation);
void iotide_monitors_leave(uint64_t entered);

/* Brings busy time up to `now`. */
void iotide_accumulator_update_busy(struct iotide_accumulator *acc, uint64_t now);
void iotide_accumulator_clear_bins(struct iotide_accumulator *acc, size_t count);
/* Starts a new life of a watch, unless it has operations in flight. */
bool iotide_accumulator_reuse(struct iotide_accumulator *acc, uint64_t now);
/* For operations that will never end: they count as over at the last change. */
void iotide_accumulator_forget(struct iotide_accumulator *acc, unsigned count);
/* In the child of a fork, which has none of the other threads. */
void iotide_accumulator_forget_all(struct iotide_accumulator *acc);

#endif
