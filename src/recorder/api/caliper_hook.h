/* caliper_hook.h: what libiotide.so exports for libiotide-caliper.so of the same release. It is not
 * public. Failure is -errno with a reason, and a step is one of spool/profile_step.h.
 *
 * profile.c defines these functions. They allocate and may run the `iotide` command, so they are
 * not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_API_CALIPER_HOOK_H
#define IOTIDE_RECORDER_API_CALIPER_HOOK_H

#include <stdbool.h>
#include <stddef.h>

#include "iotide/api.h"

/* A ConfigManager's record of the periods in which it was stopped. Only the `iotide` command
 * interprets the bytes. */
struct iotide_profile_window {
    void *bytes; /* from malloc() */
    size_t size;
};

IOTIDE_API bool iotide_private_profile_is_recording(void);
/* Activates the recorder, so that it keeps records. */
IOTIDE_API int iotide_private_profile_activate(bool with_mpi_calls, struct iotide_reason *reason);
/* Activates the recorder, and arranges for the recipes in `config` to be written at exit. */
IOTIDE_API int iotide_private_profile_at_exit(const char *config, bool with_mpi_calls,
                                              struct iotide_reason *reason);
/* Runs one step in the `iotide` command. The command prints its own errors, and `reason` is then
 * empty. */
IOTIDE_API int iotide_private_profile_step(const char *step, const char *config,
                                           struct iotide_profile_window *window,
                                           struct iotide_reason *reason);

#endif
