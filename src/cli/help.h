/* help.h: --help, made from a command's own tables. */
#ifndef IOTIDE_CLI_HELP_H
#define IOTIDE_CLI_HELP_H

#include "cli/command.h"

/* The option that every command has. */
extern const struct iotide_option iotide_help_option;

void iotide_print_help(const struct iotide_command *command);
/* For a recipe of CALI_CONFIG and IOTIDE_PROFILE. False if there is none by that name. */
bool iotide_print_recipe_help(const char *name);

#endif
