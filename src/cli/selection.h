/* selection.h: loads the operands as one job, cut down to the files and times that options choose.
 */
#ifndef IOTIDE_CLI_SELECTION_H
#define IOTIDE_CLI_SELECTION_H

#include "cli/command.h"
#include "model/job.h"
#include "model/merge.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTIONS_PATHS                                                                      \
    {"include", NULL, "PATTERN", "only these paths (or record ids); may be repeated"},            \
    {"exclude", NULL, "PATTERN", "not these paths; may be repeated"}
#define IOTIDE_OPTIONS_SELECTION                                                                  \
    IOTIDE_OPTIONS_PATHS,                                                                         \
    {"since", NULL, "SECONDS", "only operations that end at or after this time in the job"},      \
    {"until", NULL, "SECONDS", "only operations that begin at or before this time"}
/* clang-format on */

/* Adds the patterns of IOTIDE_OPTIONS_PATHS to the filter, whose lists the caller frees. Prints
 * what went wrong, and returns the exit status. */
int iotide_take_paths(const struct iotide_arguments *arguments, struct iotide_filter *filter);

/* Merges the inputs if there are several, obeying `keep-ranks` if the command has it. With
 * `whole`, the job's trace is described. Prints what went wrong, and returns the exit status. */
int iotide_load_selection(const struct iotide_arguments *arguments, bool whole,
                          struct iotide_job **job);

#endif
