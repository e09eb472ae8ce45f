/* watch.h: counts reads and writes for monitors. None of it locks, waits or uses the heap.
 *
 * An operation enters the watches that want it as it begins, and is counted in them as it ends. One
 * that did not enter a watch is counted all the same, but only what follows the watch's last change
 * adds to busy time. That befalls a library's call, and a process's monitors beyond the first 64.
 */
#ifndef IOTIDE_RECORDER_MONITOR_WATCH_H
#define IOTIDE_RECORDER_MONITOR_WATCH_H

#include "recorder/recorder.h"

struct iotide_watch;

/* A transfer in the layer MMAP is a library's own copy out of a mapping, or the pages touched. */
IOTIDE_INLINE bool iotide_layer_is_watched(enum iotide_layer layer)
{
    return iotide_layer_is_storage(layer) || layer == IOTIDE_LAYER_MMAP;
}

/* Times are the recorder's. */
struct iotide_watched {
    iotide_ref file;
    enum iotide_layer layer;
    enum iotide_kind direction;
    bool failed;
    uint64_t start, end, asked, moved;
};

/* Returns the set that it entered, which one of the next two must be given. */
uint64_t iotide_watches_enter(iotide_ref file, uint64_t now);
void iotide_watches_count(uint64_t entered, const struct iotide_watched *operation);
void iotide_watches_leave(uint64_t entered);

/* True if a filter mentions the path, which then needs a name of its own. */
bool iotide_watches_mention(const char *path);
/* A child was seen to end, perhaps in the middle of an operation. */
void iotide_watches_note_ending(void);

/* Brings busy time up to `now`. */
void iotide_watch_settle(struct iotide_watch *watch, uint64_t now);
void iotide_watch_clear_bins(struct iotide_watch *watch, size_t count);
/* Starts a new life of a watch, unless it has operations in flight. */
bool iotide_watch_renew(struct iotide_watch *watch, uint64_t now);
/* For operations that will never end: they count as over at the last change. */
void iotide_watch_forget(struct iotide_watch *watch, unsigned count);
/* In the child of a fork, which has none of the other threads. */
void iotide_watch_forget_all(struct iotide_watch *watch);

#endif
