/* completion.h: what the scripts in packaging/completion/ ask of the command at each Tab. */
#ifndef IOTIDE_CLI_HELP_COMPLETION_H
#define IOTIDE_CLI_HELP_COMPLETION_H

#include "api/options/flags.h"

/* `words` follow "iotide", and the last is the one being typed. Prints what may stand there:
 *
 *   files, folders   the shell's own choice of those
 *   command N        another command line begins at the Nth word, counting from 1
 *   words            one of the lines that follow, each a word, a tab and its meaning
 *
 * For --name=VALUE the answer is about VALUE alone. Returns the exit status. */
int iotide_print_completion(const struct iotide_command *const *commands, char **words);

#endif
