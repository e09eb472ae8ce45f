/* snapshot.h: copies this process's journal into a new recording, for the `iotide` command to read.
 *
 * These functions allocate, so they are not async-signal-safe. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_API_SNAPSHOT_H
#define IOTIDE_RECORDER_API_SNAPSHOT_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

/* Creates an empty recording on the recorder's clock. If it is left behind, `iotide recover`
 * deletes it without writing a log. */
int iotide_snapshot_recording(bool traces, struct iotide_recording **made,
                              struct iotide_reason *reason);
/* Copies the journal into `recording`, and maps the copy, of `*size` bytes. */
int iotide_snapshot_journal(const struct iotide_recording *recording, struct iotide_journal **copy,
                            size_t *size, struct iotide_reason *reason);

/* The recording so far, as a directory that any `iotide` command accepts as input. */
struct iotide_snapshot {
    char path[IOTIDE_SPOOL_PATH_SIZE];
    struct iotide_recording *copy; /* NULL if `path` is the process's live recording */
};

int iotide_snapshot_take(struct iotide_snapshot *snapshot, struct iotide_reason *reason);
void iotide_snapshot_drop(struct iotide_snapshot *snapshot);

#endif
