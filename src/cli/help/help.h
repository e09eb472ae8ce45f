/* help.h: --help, man pages, shell completion and the counter reference.
 *
 * All are generated from the commands' own tables and from the schema, so they cannot disagree
 * with the parser. Functions that return an int return the exit status.
 */
#ifndef IOTIDE_CLI_HELP_HELP_H
#define IOTIDE_CLI_HELP_HELP_H

#include "cli/command.h"

/* The option that every command has. */
extern const struct iotide_option iotide_help_option;

void iotide_print_help(const struct iotide_command *command);
/* Describes a recipe of CALI_CONFIG and IOTIDE_PROFILE. False if no recipe has that name. */
bool iotide_print_recipe_help(const char *name);

/* `iotide help counters`. `names` are layers and counters, ended by NULL; none means all. */
int iotide_print_counter_help(char **names);
/* `iotide help --man`. `words` must hold one directory, which is created if it is missing. */
int iotide_write_man_pages(const struct iotide_command *const *commands, char **words);

/* `iotide help --complete`, which the scripts in packaging/completion/ run at each Tab. `words`
 * follow "iotide", and the last is the one being typed. Prints what may stand there:
 *
 *   files, folders   the shell completes file or directory names
 *   command N        another command line begins at the Nth word, counting from 1
 *   words            one of the lines that follow, each a word, a tab and its meaning
 *
 * For --name=VALUE the answer is about VALUE alone. */
int iotide_print_completion(const struct iotide_command *const *commands, char **words);

#endif
