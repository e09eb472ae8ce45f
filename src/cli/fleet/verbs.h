/* verbs.h: the commands under `iotide fleet`, and the options that they share. */
#ifndef IOTIDE_CLI_FLEET_VERBS_H
#define IOTIDE_CLI_FLEET_VERBS_H

#include "cli/command.h"
#include "fleet/questions.h"

extern const struct iotide_command iotide_fleet_index, iotide_fleet_merge, iotide_fleet_top,
    iotide_fleet_query, iotide_fleet_cluster;

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTION_DB {"db", NULL, "FILE", "the database"}
#define IOTIDE_OPTIONS_CHOICE                                                                   \
    {"since", NULL, "TIME", "only jobs that began then or later: 2026-03-01, "                  \
                            "'2026-03-01 14:05', 14:05, or an age such as 7d"},                 \
    {"until", NULL, "TIME", "only jobs that began up to then; a date includes its whole day"},  \
    {"user", "u", "NAME", "only this user's jobs"},                                             \
    {"program", NULL, "NAME", "only this program's jobs"},                                      \
    {"file-system", NULL, "PATH", "only the file system that holds this path"}
/* clang-format on */

/* Prints a usage error and returns NULL if --db is absent. */
const char *iotide_database_named(const struct iotide_arguments *arguments);

/* A database that is open for reading, and the jobs that the options choose from it. */
struct iotide_inquiry {
    struct iotide_fleet fleet;
    struct iotide_job_choice choice;
};

/* Prints what went wrong, and returns an exit status. Close it, whatever that is. */
int iotide_inquiry_open(const struct iotide_arguments *arguments, const char *path,
                        struct iotide_inquiry *inquiry);
void iotide_inquiry_close(struct iotide_inquiry *inquiry);

#endif
