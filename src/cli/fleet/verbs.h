/* verbs.h: the commands under `iotide fleet`, and the options that they share. */
#ifndef IOTIDE_CLI_FLEET_VERBS_H
#define IOTIDE_CLI_FLEET_VERBS_H

#include "cli/report/centre.h"
#include "fleet/questions.h"

extern const struct iotide_command iotide_fleet_index, iotide_fleet_merge, iotide_fleet_top,
    iotide_fleet_query, iotide_fleet_cluster;

/* A row for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTION_DB {"db", NULL, "FILE", "the database"}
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
