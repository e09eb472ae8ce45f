/* help.h: --help, made from a command's own tables. */
#ifndef IOTIDE_CLI_HELP_H
#define IOTIDE_CLI_HELP_H

#include "cli/command.h"

void iotide_print_help(const struct iotide_command *command);

#endif
