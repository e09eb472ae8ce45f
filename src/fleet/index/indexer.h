/* indexer.h: one pass that brings a database up to date with directories of logs.
 *
 * walk.h finds the logs, store.h tells which have changed, pool.h reads those in child
 * processes, and store.h writes their rows. Only the calling process touches the database.
 */
#ifndef IOTIDE_FLEET_INDEX_INDEXER_H
#define IOTIDE_FLEET_INDEX_INDEXER_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "fleet/analysis/index_tally.h"

struct iotide_index_options {
    char *const *paths; /* logs and directories of logs */
    size_t path_count;
    bool are_databases; /* `paths` are other databases, whose jobs are merged in */
    bool again;         /* read unchanged logs too */
    bool prune;         /* drop the jobs whose logs are gone */
    FILE *pending; /* if set, read no log, but list here those that need it, each ended by NUL */
    size_t readers;
    double timeout_s; /* for one log */

    /* Called several times a second. */
    void (*on_progress)(void *context, const struct iotide_index_tally *tally);
    /* `log` could not be indexed, and the table `logs` records why. If `log` is NULL, a path could
     * not be searched, so the database may lack logs. The pass continues in both cases. */
    void (*on_problem)(void *context, const char *log, const char *problem);
    void *context;
};

/* Creates the database if it is missing. Forks the readers, so call it with only one thread. */
int iotide_index(const char *database, const struct iotide_index_options *options,
                 struct iotide_index_tally *tally, struct iotide_error *error);

#endif
