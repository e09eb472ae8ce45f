/* centre.h: the report on a fleet database, and the options that choose jobs from one. */
#ifndef IOTIDE_CLI_REPORT_CENTRE_H
#define IOTIDE_CLI_REPORT_CENTRE_H

#include "cli/command.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTIONS_CHOICE                                                                   \
    {"since", NULL, "TIME", "only jobs that began then or later: 2026-03-01, "                  \
                            "'2026-03-01 14:05', 14:05, or an age such as 7d"},                 \
    {"until", NULL, "TIME", "only jobs that began up to then; a date includes its whole day"},  \
    {"user", "u", "NAME", "only this user's jobs"},                                             \
    {"program", NULL, "NAME", "only this program's jobs"},                                      \
    {"file-system", NULL, "PATH", "only the file system that holds this path"}
/* clang-format on */

/* The first operand is the database. Returns an exit status. It is defined in cli/fleet, and so
 * only in a build with SQLite. */
int iotide_report_centre(const struct iotide_arguments *arguments, const char *path);

#endif
