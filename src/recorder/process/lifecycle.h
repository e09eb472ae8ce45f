/* lifecycle.h: a recorded process's start, forks, execs and end. */
#ifndef IOTIDE_RECORDER_PROCESS_LIFECYCLE_H
#define IOTIDE_RECORDER_PROCESS_LIFECYCLE_H

#include "recorder/state/recorder.h"

/* Gives a process that is not counting a private journal. Returns what stands in the way, or NULL.
 * One thread at a time may call it. */
const char *iotide_start_privately(void);

/* Around anything that copies the process. They may be called twice for one fork. */
void iotide_before_fork(void);
/* `result` is fork's: 0 in the child. */
void iotide_after_fork(long result);

/* Before a child that borrows this thread's memory until it execs or exits. */
void iotide_before_vfork(void);

/* Returns what iotide_after_failed_exec() needs. */
iotide_ref iotide_before_exec(const char *program, char *const *arguments);
void iotide_after_failed_exec(iotide_ref old_command);

/* For an end that first runs handlers. */
void iotide_note_exit_status(int status);
/* The last thing that a process does. */
void iotide_finish(int status);

/* The thread is leaving its calls by longjmp() or by cancellation: they count as interrupted. */
void iotide_slots_abandon(void);

/* This thread can no longer read a clock: from now on its calls pass through, as a loss. */
void iotide_stop_recording(void);

#endif
