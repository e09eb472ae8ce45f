/* wake.h: makes the recorder count in a process that only links or loads the library.
 *
 * Such a process is dormant: iotide_recorder() is NULL. Once woken it has a journal in private
 * memory, of which nothing outlives it. These functions lock and use the heap, so they are for the
 * public API and for constructors, never for a wrapper. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_WAKE_H
#define IOTIDE_RECORDER_WAKE_H

#include "iotide/api.h"
#include "recorder/recorder.h"

/* Each includes those before it, and lasts for the rest of the process's life. */
enum iotide_wakefulness {
    IOTIDE_WAKE_TOTALS = 1, /* slots' totals, but nothing for each file */
    IOTIDE_WAKE_RECORDS,    /* all that a log has, for iotide_snapshot_take() */
};

/* The most that was asked of a process that is not recorded anyway; 0 if nothing was. */
extern _Atomic enum iotide_wakefulness iotide_wakefulness;

/* In the child. */
void iotide_wake_after_fork(void);

/* Cheap if there is nothing to do, as in a process that is being recorded. */
int iotide_wake(enum iotide_wakefulness wanted, struct iotide_reason *reason);

/* The recording as it stands, as a tree's folder that any `iotide` command takes as its input. */
struct iotide_snapshot {
    char path[IOTIDE_SPOOL_PATH_SIZE];
    struct iotide_recording
        *copy; /* NULL if the folder is that of a tree that is recorded anyway */
};

int iotide_snapshot_take(struct iotide_snapshot *snapshot, struct iotide_reason *reason);
void iotide_snapshot_drop(struct iotide_snapshot *snapshot);

#endif
