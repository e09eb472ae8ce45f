/* questions.h: what the commands ask of a database. */
#ifndef IOTIDE_FLEET_QUESTIONS_H
#define IOTIDE_FLEET_QUESTIONS_H

#include "fleet/analysis/nearest_neighbours.h"
#include "fleet/analysis/ranking.h"
#include "fleet/database.h"

/* Free the results, whatever is returned. */
int iotide_fleet_rank(const struct iotide_fleet *fleet, const struct iotide_job_choice *choice,
                      enum iotide_subject subject, enum iotide_rank_measure measure, size_t most,
                      struct iotide_ranking *ranking, struct iotide_error *error);
int iotide_fleet_members(const struct iotide_fleet *fleet, const struct iotide_job_choice *choice,
                         struct iotide_population *population, struct iotide_error *error);

/* The longest mount point in the database that `path` is on. The caller frees it. */
char *iotide_fleet_mount_of(const struct iotide_fleet *fleet, const char *path,
                            struct iotide_error *error);

/* Sets how busy others kept the job's main file system while it ran, and the same for each of its
 * neighbours. */
int iotide_fleet_weigh_others(const struct iotide_fleet *fleet,
                              const struct iotide_summary *summary,
                              struct iotide_nearest_neighbours *likeness,
                              struct iotide_error *error);

/* Prepares a user's one statement, if all that it does is read. */
sqlite3_stmt *iotide_fleet_ask(const struct iotide_fleet *fleet, const char *sql,
                               struct iotide_error *error);

#endif
