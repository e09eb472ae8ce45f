/* inputs.h: loads a command's operands, as its flags say. */
#ifndef IOTIDE_CLI_INPUTS_H
#define IOTIDE_CLI_INPUTS_H

#include "api/options/input_options.h"
#include "cli/command.h"

/* These take every operand as an input, print what went wrong, and return the exit status. */
int iotide_inputs_each(const struct iotide_arguments *arguments, iotide_job_visitor *visit,
                       void *context);
int iotide_inputs_one(const struct iotide_arguments *arguments, struct iotide_job **job);

#endif
