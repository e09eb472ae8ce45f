/* setup.h: the settings and the recorder library, as a command finds them. */
#ifndef IOTIDE_COLLECT_RECORDING_SETUP_H
#define IOTIDE_COLLECT_RECORDING_SETUP_H

#include "cli/command.h"
#include "spool/settings.h"

/* An option that has a setting's name (--log-dir for LOG_DIR) sets it. NULL after a usage error.
 * The caller tells of faults in files and variables. */
const struct iotide_settings *iotide_command_settings(const struct iotide_arguments *arguments);

/* libiotide.so, in the library folder beside the command's. */
int iotide_find_library(char *path, size_t size, struct iotide_error *error);

/* Tells of recordings whose logs were never written, if there are any. */
void iotide_mention_stale_recordings(const struct iotide_settings *settings);

#endif
