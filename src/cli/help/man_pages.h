/* man_pages.h: iotide(1) and a page for each command, made from the tables that --help shows. */
#ifndef IOTIDE_CLI_HELP_MAN_PAGES_H
#define IOTIDE_CLI_HELP_MAN_PAGES_H

#include "api/options/flags.h"

/* `words` must be the name of a folder, which is made if need be. Returns the exit status. */
int iotide_write_man_pages(const struct iotide_command *const *commands, char **words);

#endif
