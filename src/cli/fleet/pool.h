/* pool.h: reads logs in child processes, so that one that crashes or stalls a reader costs only
 * itself. Few logs are ever waiting, so memory does not grow with their number. */
#ifndef IOTIDE_CLI_FLEET_POOL_H
#define IOTIDE_CLI_FLEET_POOL_H

#include "fleet/store.h"

struct iotide_pool_plan {
    size_t readers;
    double timeout_s; /* for one log */
    /* These return 0 to go on, or -1. The second is called at least a few times a second. */
    int (*take)(void *context, const struct iotide_log_entry *log, struct iotide_error *error);
    int (*tick)(void *context, struct iotide_error *error);
    void *context;
};

struct iotide_pool;

/* NULL if memory ran out. Readers start when they are first needed. */
struct iotide_pool *iotide_pool_new(const struct iotide_pool_plan *plan);
/* Waits only if every reader has its fill. */
int iotide_pool_add(struct iotide_pool *pool, const char *path, struct iotide_stamp stamp,
                    struct iotide_error *error);
/* Takes what is ready; with `all`, waits for the rest too. */
int iotide_pool_collect(struct iotide_pool *pool, bool all, struct iotide_error *error);
void iotide_pool_free(struct iotide_pool *pool);

#endif
