/* command.h: runs a subcommand. */
#ifndef IOTIDE_CLI_COMMAND_H
#define IOTIDE_CLI_COMMAND_H

#include "flags/flags.h"

/* Parses the words after the command's name, answers --help, and runs it. */
int iotide_command_execute(const struct iotide_command *command, char **words);

#endif
