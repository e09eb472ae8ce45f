/* command.h: finds a subcommand by name, and runs it. */
#ifndef IOTIDE_CLI_COMMAND_H
#define IOTIDE_CLI_COMMAND_H

#include "api/options/flags.h"

/* Parses the arguments after the command's name, then prints its help or runs it. Returns the
 * exit status. */
int iotide_command_execute(const struct iotide_command *command, char **argv);

/* The last word of the command's name: "top" for "fleet top". */
const char *iotide_command_word(const struct iotide_command *command);
/* The command whose last word is `word`, or NULL. `commands` ends with NULL, and may be NULL. */
const struct iotide_command *iotide_command_named(const struct iotide_command *const *commands,
                                                  const char *word);

#endif
