/* activate.h: makes the recorder count in a process that only links or loads the library.
 *
 * Such a process is dormant: iotide_recorder() is NULL. Once woken it has a journal in private
 * memory, of which nothing outlives it. These functions lock and use the heap, so they are for the
 * public API and for constructors, never for a wrapper. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_API_ACTIVATE_H
#define IOTIDE_RECORDER_API_ACTIVATE_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

/* In the child. */
void iotide_activation_after_fork(void);

/* Cheap if there is nothing to do, as in a process that is being recorded. */
int iotide_activate(enum iotide_activation_level wanted, struct iotide_reason *reason);

#endif
