/* activate.h: makes the recorder count in a process that only links or loads the library.
 *
 * Such a process is dormant: iotide_recorder() is NULL. Once activated, it has a journal in private
 * memory, which ends with the process. iotide_activate() locks and allocates, so it is for the
 * public API and for constructors, never for a wrapper. Failure is -errno with a reason.
 */
#ifndef IOTIDE_RECORDER_API_ACTIVATE_H
#define IOTIDE_RECORDER_API_ACTIVATE_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

/* For the child of a fork: resets the lock, which another thread may have held. */
void iotide_activation_after_fork(void);

/* Raises the activation level to `wanted`. Returns at once if the process is already recorded. */
int iotide_activate(enum iotide_activation_level wanted, struct iotide_reason *reason);

#endif
