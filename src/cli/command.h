/* command.h: runs a subcommand. */
#ifndef IOTIDE_CLI_COMMAND_H
#define IOTIDE_CLI_COMMAND_H

#include "api/options/flags.h"

/* Parses the words after the command's name, answers --help, and runs it. */
int iotide_command_execute(const struct iotide_command *command, char **words);

/* The last word of its name: "top" for "fleet top". */
const char *iotide_command_word(const struct iotide_command *command);
/* The one that has this word, in a list that ends with NULL or is NULL; or else NULL. */
const struct iotide_command *iotide_command_named(const struct iotide_command *const *commands,
                                                  const char *word);

#endif
