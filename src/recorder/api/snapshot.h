/* snapshot.h: copies of this process's journal, in trees of their own, for the command to read.
 *
 * These use the heap, like activate.h. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_API_SNAPSHOT_H
#define IOTIDE_RECORDER_API_SNAPSHOT_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

/* A new tree on the recorder's clock. Should it be left behind, `iotide recover` only deletes it.
 */
int iotide_snapshot_recording(bool traces, struct iotide_recording **made,
                              struct iotide_reason *reason);
/* Copies the journal into the tree, and maps the copy, of `*size` bytes. */
int iotide_snapshot_journal(const struct iotide_recording *recording, struct iotide_journal **copy,
                            size_t *size, struct iotide_reason *reason);

/* The recording as it stands, as a tree's folder that any `iotide` command takes as its input. */
struct iotide_snapshot {
    char path[IOTIDE_SPOOL_PATH_SIZE];
    struct iotide_recording
        *copy; /* NULL if the folder is that of a tree that is recorded anyway */
};

int iotide_snapshot_take(struct iotide_snapshot *snapshot, struct iotide_reason *reason);
void iotide_snapshot_drop(struct iotide_snapshot *snapshot);

#endif
