/* settings.h: the settings, as a command's flags change them. */
#ifndef IOTIDE_CLI_SETTINGS_H
#define IOTIDE_CLI_SETTINGS_H

#include "cli/command.h"
#include "spool/settings.h"

/* An option that has a setting's name (--log-dir for LOG_DIR) sets it. NULL after a usage error.
 * Faults in configuration files and variables are left for the caller to report. */
const struct iotide_settings *iotide_command_settings(const struct iotide_arguments *arguments);

#endif
