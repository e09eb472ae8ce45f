#include "cli/command.h"

#include <stdlib.h>

#include "cli/help.h"

int iotide_command_execute(const struct iotide_command *command, char **words)
{
    struct iotide_arguments arguments;
    int status = iotide_command_parse(command, words, &arguments);
    if (status == IOTIDE_PARSED) {
        status = command->run(&arguments);
    } else if (status == IOTIDE_WANTS_HELP) {
        iotide_print_help(command);
        status = IOTIDE_EXIT_DONE;
    }
    free(arguments.options.items);
    return status;
}
