/* lifecycle.h: a recorded process's start, forks, execs and exit.
 *
 * This is the main header of process/. The wrappers of fork, exec and _exit call these functions,
 * perhaps in a signal handler or a vfork child, so process/ uses no heap. It reaches api/ and
 * wrap/, which may, only through hooks.h.
 */
#ifndef IOTIDE_RECORDER_PROCESS_LIFECYCLE_H
#define IOTIDE_RECORDER_PROCESS_LIFECYCLE_H

#include "recorder/state/recorder.h"

/* Gives a process that is not counting a journal in private memory. Returns the reason why it
 * cannot, or NULL. One thread at a time may call it. */
const char *iotide_start_privately(void);

/* Call these around anything that copies the process. Both the wrapper and the atfork handlers do,
 * so a second call for one fork does nothing. */
void iotide_before_fork(void);
/* `result` is fork's: 0 in the child. */
void iotide_after_fork(long result);

/* Before a child that borrows this thread's memory until it execs or exits. */
void iotide_before_vfork(void);

/* Marks the journal for the next program to take over. Returns the argument for
 * iotide_after_failed_exec(). */
iotide_ref iotide_before_exec(const char *program, char *const *arguments);
void iotide_after_failed_exec(iotide_ref old_command);

/* Keeps the status of an exit that runs handlers first, as quick_exit() does. */
void iotide_note_exit_status(int status);
/* Records the exit and leaves the recording. It is the last thing that a process does. */
void iotide_finish(int status);

/* The thread is leaving its calls by longjmp() or by cancellation: they count as interrupted. */
void iotide_slots_abandon(void);

/* For when the process may no longer read the cycle counter. Calls pass through from now on, and
 * the log reports the loss. */
void iotide_stop_recording(void);

#endif
