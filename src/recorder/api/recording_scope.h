/* recording_scope.h: iotide_record_start() and iotide_record_stop(), which log one part of a run.
 *
 * While a recording scope is open, every thread counts in slots tagged with the scope's segment
 * number. The scope's log is made from a copy of the journal without the other slots
 * (scope_copy.h). A log of the entire process adds up all slots.
 *
 * Starting and stopping take a mutex and allocate, so they are not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_API_RECORDING_SCOPE_H
#define IOTIDE_RECORDER_API_RECORDING_SCOPE_H

/* For the child of a fork, which does not inherit an open scope. */
void iotide_scope_after_fork(void);
/* Writes the log of a scope that is still open. */
void iotide_scope_at_exit(void);

#endif
