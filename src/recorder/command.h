/* command.h: runs the `iotide` command from inside a recorded process. */
#ifndef IOTIDE_RECORDER_COMMAND_H
#define IOTIDE_RECORDER_COMMAND_H

#include "recorder/recorder.h"

/* `arguments` begin with "iotide" and end with NULL. The command is not recorded, and has this
 * process's standard streams. Waits for it and returns its wait status, or -1 if it was not found. */
int iotide_command_run(const struct iotide_tree *tree, char *const *arguments);

#endif
