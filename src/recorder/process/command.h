/* command.h: runs the `iotide` command from inside a recorded process. */
#ifndef IOTIDE_RECORDER_PROCESS_COMMAND_H
#define IOTIDE_RECORDER_PROCESS_COMMAND_H

#include "recorder/state/recorder.h"

#define IOTIDE_NO_COMMAND_STR "cannot start the iotide command (set IOTIDE_COMMAND)"

/* Runs the command, unrecorded, and returns its wait status, or -1 if it was not found. `arguments`
 * begin with "iotide" and end with NULL. The command has this process's standard streams, unless
 * `messages` names a file for its stderr; only then is the heap used. */
int iotide_command_spawn(const struct iotide_recording *recording, char *const *arguments,
                         const char *messages);
/* Call this before iotide_command_spawn() in a process that is exiting. It hides the child, and any
 * late crash of another thread, from the program. */
void iotide_command_prepare_at_exit(void);

#endif
