/* accumulator.h: counts reads and writes for monitors, lock-free, in the memory of
 * state/monitor_shm.h.
 *
 * As an operation begins, it enters the accumulators whose filters it passes; as it ends, it is
 * counted in them. An operation that did not enter an accumulator is still counted there, but adds
 * to busy time only from the accumulator's last change. That happens to a library's calls, and to a
 * process's monitors beyond the first 64.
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

/* One finished read or write. Times are the recorder's ticks. */
struct iotide_monitored_op {
    iotide_ref file;
    enum iotide_layer layer;
    enum iotide_kind direction;
    bool failed;
    uint64_t start, end, asked, transferred;
};

/* Returns a bit for each accumulator entered. Pass that to iotide_monitors_count() when the
 * operation ends, or to iotide_monitors_leave() if it is not to be counted. */
uint64_t iotide_monitors_enter(iotide_ref file, uint64_t now);
void iotide_monitors_count(uint64_t entered, const struct iotide_monitored_op *operation);
void iotide_monitors_leave(uint64_t entered);

/* Brings busy time up to `now`. */
void iotide_accumulator_update_busy(struct iotide_accumulator *acc, uint64_t now);
void iotide_accumulator_clear_bins(struct iotide_accumulator *acc, size_t count);
/* Starts a new incarnation, for a new monitor. False if operations are still in flight. */
bool iotide_accumulator_reuse(struct iotide_accumulator *acc, uint64_t now);
/* Drops `count` operations that will never end. They count as busy until the last change. */
void iotide_accumulator_forget(struct iotide_accumulator *acc, unsigned count);
/* Drops all operations and releases all cells, in the child of a fork: their threads are gone. */
void iotide_accumulator_forget_all(struct iotide_accumulator *acc);

#endif
