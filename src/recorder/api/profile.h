/* profile.h: Caliper's profiles of one process, which the `iotide` command writes from a snapshot.
 *
 * These functions allocate and start the command, so they are not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_API_PROFILE_H
#define IOTIDE_RECORDER_API_PROFILE_H

#include "recorder/api/caliper_hook.h"
#include "spool/profile_step.h"

/* At load, in a process that only links the library: acts on IOTIDE_PROFILE. */
void iotide_profile_start(void);
/* At exit: writes the profiles that were requested. */
void iotide_profile_finish(void);

#endif
