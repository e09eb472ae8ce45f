/* extrap.h: `convert --to extrap`, whose inputs stay separate jobs. */
#ifndef IOTIDE_CLI_EXTRAP_H
#define IOTIDE_CLI_EXTRAP_H

#include "cli/command.h"

/* clang-format off */
#define IOTIDE_OPTION_PARAMETER \
    {"parameter", "p", "KEY", "for Extra-P: metadata that the runs vary, or ranks; may be repeated"}
/* clang-format on */

/* Whether --to, or else the output's extension, selects Extra-P. */
bool iotide_wants_extrap(const struct iotide_arguments *arguments);
/* Returns the exit status. */
int iotide_convert_to_extrap(const struct iotide_arguments *arguments);

#endif
