/* snapshot.h: copies of this process's journal, in trees of their own, for the command to read.
 *
 * These use the heap, like wake.h. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_SNAPSHOT_H
#define IOTIDE_RECORDER_SNAPSHOT_H

#include "iotide/api.h"
#include "recorder/recorder.h"

/* A new tree on the recorder's clock. Should it be left behind, `iotide recover` only deletes it.
 */
int iotide_snapshot_recording(bool traces, struct iotide_recording **made,
                              struct iotide_reason *reason);
/* Copies the journal into the tree, and maps the copy, of `*size` bytes. */
int iotide_snapshot_journal(const struct iotide_recording *tree, struct iotide_journal **copy,
                            size_t *size, struct iotide_reason *reason);

#endif
