/* store_internal.h: the store's state, shared by store.c, merge.c and prune.c. */
#ifndef IOTIDE_FLEET_INDEX_STORE_INTERNAL_H
#define IOTIDE_FLEET_INDEX_STORE_INTERNAL_H

#include "fleet/index/store.h"
#include "fleet/schema.h"

enum iotide_store_statement {
    IOTIDE_FIND_LOG,
    IOTIDE_PUT_LOG,
    IOTIDE_MARK_SEEN,
    IOTIDE_MARK_GONE,
    IOTIDE_DROP_LOG,
    IOTIDE_FIND_JOB,
    IOTIDE_LAST_JOB,
    IOTIDE_BEST_LOG,
    IOTIDE_SET_JOB_LOG,
    IOTIDE_STORE_STATEMENTS,
};

struct iotide_store {
    struct iotide_fleet fleet;
    sqlite3_stmt *statements[IOTIDE_STORE_STATEMENTS];
    sqlite3_stmt *inserts[IOTIDE_JOB_TABLES], *deletes[IOTIDE_JOB_TABLES];
    struct iotide_index_tally *counts;
    size_t waiting; /* logs since the last commit */
    double waiting_since;
    struct iotide_error problem;
};

/* A row of `logs`; `id` and `job` are 0 if there is none. */
struct iotide_known_log {
    int64_t id, job;
    enum iotide_log_state state;
    struct iotide_stamp stamp;
};

enum iotide_log_state iotide_log_state_named(const char *word);
/* Looks a log up by path. If it is damaged, its message is copied to `store->problem`. */
int iotide_store_find(struct iotide_store *store, const char *path, struct iotide_known_log *known,
                      struct iotide_error *error);
/* Marks a log as gone, or with `forget` removes it. */
int iotide_store_remove_log(struct iotide_store *store, const struct iotide_known_log *known,
                            bool forget, struct iotide_error *error);

#endif
