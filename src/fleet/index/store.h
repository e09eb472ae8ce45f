/* store.h: writes logs and their jobs to the database.
 *
 * A log's row and its job's rows change in one transaction, so a kill loses only the latest
 * logs, which the next pass reads again. Copies of a log, in either format, share one job.
 */
#ifndef IOTIDE_FLEET_INDEX_STORE_H
#define IOTIDE_FLEET_INDEX_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "fleet/analysis/index_tally.h"
#include "fleet/database.h"

/* X(identifier, word in `logs.state`) */
#define IOTIDE_LOG_STATES(X)                                         \
    X(INDEXED, "indexed")                                            \
    X(DAMAGED, "damaged")       /* read again when it has changed */ \
    X(UNREADABLE, "unreadable") /* tried again in every pass */      \
    X(GONE, "gone")             /* its job is kept until it is pruned */

#define IOTIDE_LOG_STATE_ENUM(identifier, word) IOTIDE_LOG_##identifier,
enum iotide_log_state { IOTIDE_LOG_STATES(IOTIDE_LOG_STATE_ENUM) };

/* What shows that a file has changed. */
struct iotide_stamp {
    int64_t size, modified_ns, changed_ns;
};

struct iotide_log_entry {
    const char *path;
    struct iotide_stamp stamp;
    enum iotide_log_state state;
    const char *problem; /* NULL if it has rows */
    const void *rows;    /* see rows.h */
    size_t rows_size;
};

struct iotide_store;

/* NULL on failure. Later calls add to `counts`. */
struct iotide_store *iotide_store_open(const char *path, struct iotide_index_tally *counts,
                                       struct iotide_error *error);
/* Rolls back what is not committed. */
void iotide_store_close(struct iotide_store *store);
int iotide_store_commit(struct iotide_store *store, struct iotide_error *error);
/* Commits if uncommitted logs have waited for a second, or have become many. */
int iotide_store_tick(struct iotide_store *store, struct iotide_error *error);

/* Returns 1 if the log's path and stamp match the stored row, so that it need not be read; else
 * 0, or -1. For a log known to be damaged it also sets `log->problem`, valid until the next
 * call. */
int iotide_store_is_current(struct iotide_store *store, struct iotide_log_entry *log,
                            struct iotide_error *error);
int iotide_store_put(struct iotide_store *store, const struct iotide_log_entry *log,
                     struct iotide_error *error);

/* Marks as gone the logs at or below `root` that this pass has not met and `is_gone` confirms. */
int iotide_store_mark_gone(struct iotide_store *store, const char *root,
                           bool (*is_gone)(const char *path), struct iotide_error *error);
/* Forgets the logs that are gone, and the jobs that have no other. */
int iotide_store_prune(struct iotide_store *store, struct iotide_error *error);
/* Brings in the logs of another database, unless they are here with the same or a later stamp. */
int iotide_store_merge(struct iotide_store *store, const char *path, struct iotide_error *error);

int iotide_store_job_count(struct iotide_store *store, int64_t *count, struct iotide_error *error);

#endif
