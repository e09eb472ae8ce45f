/* profile.h: Caliper's profiles of one process. The `iotide` command writes them from a snapshot.
 */
#ifndef IOTIDE_RECORDER_API_PROFILE_H
#define IOTIDE_RECORDER_API_PROFILE_H

#include "recorder/api/caliper_hook.h"
#include "spool/profile_step.h"

/* At load, in a process that only links the library: acts on IOTIDE_PROFILE. */
void iotide_profile_start(void);
void iotide_profile_finish(void);

#endif
