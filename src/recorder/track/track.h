/* track.h: the entry points of track/, which follows I/O whose end no wrapper sees: asynchronous
 * requests (async_io/) and the pages of mapped files (mmap/).
 *
 * async_io/ and mmap/ use no heap. They do take spin locks of their own, but a signal handler never
 * waits for the thread that it interrupted: see queue.h and mapping_table.h. The third
 * subdirectory, got/, installs the GOT hooks for other libraries. It allocates and takes the
 * loader's lock, so it is not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_TRACK_TRACK_H
#define IOTIDE_RECORDER_TRACK_TRACK_H

#include "recorder/state/recorder.h"

enum iotide_poll_mode {
    IOTIDE_POLL_CHEAP, /* within a small time budget, so it may be repeated in a loop */
    IOTIDE_POLL_FULL,
    IOTIDE_POLL_FINAL, /* before an exit or an exec */
};

/* Counts the pages touched and the requests completed so far. A process with no mappings or queues
 * pays only a few loads. The caller must hold no lock that counting takes. */
void iotide_track_poll(enum iotide_poll_mode mode);

/* For the child of a fork, while the parent's journal is still mapped. A child that could not
 * create a journal shares `parent`. */
void iotide_track_inherit(struct iotide_recorder *recorder, const struct iotide_journal *parent);

#endif
