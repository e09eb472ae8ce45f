/* fleet.h: the subcommands of `iotide fleet`, and the options and setup that they share. The .c
 * files in this directory are compiled only with SQLite. */
#ifndef IOTIDE_CLI_FLEET_FLEET_H
#define IOTIDE_CLI_FLEET_FLEET_H

#include "cli/commands.h"
#include "fleet/analysis/ranking.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTION_DB {"db", NULL, "FILE", "the database"}
#define IOTIDE_OPTIONS_JOB_FILTER                                                               \
    {"since", NULL, "TIME", "only jobs that began then or later: 2026-03-01, "                  \
                            "'2026-03-01 14:05', 14:05, or an age such as 7d"},                 \
    {"until", NULL, "TIME", "only jobs that began up to then; a date includes its whole day"},  \
    {"user", "u", "NAME", "only this user's jobs"},                                             \
    {"program", NULL, "NAME", "only this program's jobs"},                                      \
    {"file-system", NULL, "PATH", "only the file system that holds this path"}
/* clang-format on */

/* `iotide report` on the database that is the first operand. Returns the exit status. */
int iotide_report_fleet(const struct iotide_arguments *arguments, const char *path);

#ifdef IOTIDE_HAVE_SQLITE
#include "fleet/query/query.h"

extern const struct iotide_command iotide_command_fleet_index, iotide_command_fleet_merge,
    iotide_command_fleet_top, iotide_command_fleet_query, iotide_command_fleet_cluster;

/* The value of --db. Prints a usage error and returns NULL if it is absent. */
const char *iotide_database_named(const struct iotide_arguments *arguments);

/* A database that is open for reading, and the filter that the options give. */
struct iotide_fleet_query {
    const struct iotide_arguments *arguments;
    struct iotide_fleet fleet;
    struct iotide_job_filter filter;
};

typedef int iotide_query_action(struct iotide_fleet_query *query, void *options,
                                struct iotide_error *error);

/* Opens the database, calls `action`, closes it and prints any error. Returns the exit status. A
 * NULL `path` is a usage error that is already reported. An open database blocks an indexer's
 * commits, so an action that computes for long should first call iotide_fleet_close(). */
int iotide_run_query(const struct iotide_arguments *arguments, const char *path,
                     iotide_query_action *action, void *options);
#endif

#endif
