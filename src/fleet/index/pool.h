/* pool.h: reads logs in child processes, so that a log that crashes or stalls its reader loses
 * only that log. The queue is bounded, so memory does not grow with the number of logs. */
#ifndef IOTIDE_FLEET_INDEX_POOL_H
#define IOTIDE_FLEET_INDEX_POOL_H

#include "fleet/index/store.h"

struct iotide_pool_plan {
    size_t readers;
    double timeout_s; /* for one log */
    /* Both return 0 to continue, or -1. `take` gets each result, and `tick` is called several times
     * a second. */
    int (*take)(void *context, const struct iotide_log_entry *log, struct iotide_error *error);
    int (*tick)(void *context, struct iotide_error *error);
    void *context;
};

struct iotide_pool;

/* NULL if memory ran out. Readers start when they are first needed. */
struct iotide_pool *iotide_pool_new(const struct iotide_pool_plan *plan);
/* Blocks only while every reader's queue is full. */
int iotide_pool_add(struct iotide_pool *pool, const char *path, struct iotide_stamp stamp,
                    struct iotide_error *error);
/* Delivers the results that are ready; with `all`, waits for every queued log. */
int iotide_pool_collect(struct iotide_pool *pool, bool all, struct iotide_error *error);
void iotide_pool_free(struct iotide_pool *pool);

#endif
