/* command.c: finds and runs subcommands; see command.h. */
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

#include "cli/help/help.h"

int iotide_command_execute(const struct iotide_command *command, char **argv)
{
    struct iotide_arguments arguments;
    int status = iotide_command_parse(command, argv, &arguments);
    if (status == IOTIDE_PARSED) {
        status = command->run(&arguments);
    } else if (status == IOTIDE_WANTS_HELP) {
        iotide_print_help(command);
        status = IOTIDE_EXIT_DONE;
    }
    free(arguments.options.items);
    return status;
}

const char *iotide_command_word(const struct iotide_command *command)
{
    const char *blank = strrchr(command->name, ' ');
    return blank ? blank + 1 : command->name;
}

const struct iotide_command *iotide_command_named(const struct iotide_command *const *commands,
                                                  const char *word)
{
    for (; commands && *commands; commands++)
        if (strcmp(iotide_command_word(*commands), word) == 0)
            return *commands;
    return NULL;
}
