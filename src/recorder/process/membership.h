/* membership.h: which recording, and so which log, a process belongs to. */
#ifndef IOTIDE_RECORDER_PROCESS_MEMBERSHIP_H
#define IOTIDE_RECORDER_PROCESS_MEMBERSHIP_H

#include "recorder/state/recorder.h"
#include "recorder/sys/program.h"

/* True if an ancestor has ruled recording out. Makes no system call. */
bool iotide_membership_is_off(void);
/* Joins the recording that the environment names, or begins one, and sets iotide_own_recording.
 * False if this program is not to be recorded; it may be a member all the same. */
bool iotide_membership_begin(const struct iotide_program_args *program);
/* A recording in private memory, for a process that counts only for the public API. NULL if there
 * is no memory. */
struct iotide_recording *
iotide_membership_private_recording(const struct iotide_program_args *program);
/* True if this program is a launcher, such as a shell, that was started inside a recording. It then
 * leaves, and each of its children begins a recording of its own. */
bool iotide_membership_ends_here(const struct iotide_program_args *program);
/* Leaves the recording. Without `iotide run`, the last process out starts the command that writes
 * the log, and waits for it. */
void iotide_membership_end(void);

#endif
