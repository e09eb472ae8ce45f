/* commands.h: the subcommands, in the order of the help. Each is defined in commands/NAME.c. */
#ifndef IOTIDE_CLI_COMMANDS_H
#define IOTIDE_CLI_COMMANDS_H

#include "cli/command.h"

/* clang-format off */
#define IOTIDE_COMMANDS(X) \
    /* recording */        \
    X(run)                 \
                           \
    /* looking */          \
    X(summary)             \
    X(advise)              \
    X(report)              \
    X(files)               \
    X(regions)             \
    X(runs)                \
    X(diff)                \
    X(dump)                \
                           \
    /* converting */       \
    X(convert)             \
                           \
    /* periods */          \
    X(period)              \
    X(predict)             \
    X(watch)               \
                           \
    /* many jobs */        \
    X(fleet)               \
                           \
    /* housekeeping */     \
    X(logs)                \
    X(recover)             \
    X(doctor)
/* clang-format on */

#define IOTIDE_DECLARE_COMMAND(name) extern const struct iotide_command iotide_command_##name;
IOTIDE_COMMANDS(IOTIDE_DECLARE_COMMAND)

/* What main.c runs when it is called by another program's name. */
int iotide_run_as_darshan_parser(const char *name, char **words);
int iotide_run_as_ftio(const char *name, char **words);
int iotide_run_as_ioplot(const char *name, char **words);
int iotide_run_as_ioparse(const char *name, char **words);
int iotide_run_as_predictor(const char *name, char **words);
int iotide_run_as_profile_step(const char *name, char **words);

#endif
