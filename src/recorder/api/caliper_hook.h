/* caliper_hook.h: what libiotide.so exports for libiotide-caliper.so of the same release. It is not
 * public. Failure is -errno with a reason, and a step is one of spool/profile_step.h. */
#ifndef IOTIDE_RECORDER_API_CALIPER_HOOK_H
#define IOTIDE_RECORDER_API_CALIPER_HOOK_H

#include <stdbool.h>
#include <stddef.h>

#include "iotide/api.h"

/* A manager's account of the times in which it was stopped. Only the command reads it. */
struct iotide_profile_window {
    void *bytes; /* from malloc() */
    size_t size;
};

IOTIDE_API bool iotide_private_profile_is_recording(void);
IOTIDE_API int iotide_private_profile_wake(bool with_mpi_calls, struct iotide_reason *reason);
/* Wakes the recorder, and has these recipes written when the process ends. */
IOTIDE_API int iotide_private_profile_at_exit(const char *config, bool with_mpi_calls,
                                              struct iotide_reason *reason);
/* The command tells of its own failures, and the reason is then empty. */
IOTIDE_API int iotide_private_profile_step(const char *step, const char *config,
                                           struct iotide_profile_window *window,
                                           struct iotide_reason *reason);

#endif
