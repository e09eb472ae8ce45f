/* run_set.h: many jobs, each cut down to what a comparison needs, and then grouped. */
#ifndef IOTIDE_ANALYSIS_RUNS_RUN_SET_H
#define IOTIDE_ANALYSIS_RUNS_RUN_SET_H

#include "model/job.h"
#include "model/sweep.h"

/* X(NAME, key in JSON). Times are the slowest rank's and bytes those of all ranks. */
#define IOTIDE_COSTS(X)         \
    X(TIME, "time_s")           \
    X(IO_TIME, "io_s")          \
    X(BYTES_READ, "bytes_read") \
    X(BYTES_WRITTEN, "bytes_written")

#define IOTIDE_COST_ENUM(name, key) IOTIDE_COST_##name,
enum iotide_run_metric { IOTIDE_COSTS(IOTIDE_COST_ENUM) IOTIDE_COST_COUNT };

/* A region's inclusive metrics. An unknown metric is negative. */
struct iotide_region_cost {
    uint32_t region; /* in `tree`; the root stands for the whole job */
    double metrics[IOTIDE_COST_COUNT];
};

struct iotide_entry {
    const char *path, *program;
    int64_t ranks, start_unix_ns;
    struct iotide_metadata *facts;
    size_t fact_count, first_cost, cost_count;
    size_t group;
};

/* Entry k is the run's trial k until iotide_compare() sorts the trials. A zeroed set is empty. */
struct iotide_run_set {
    struct iotide_sweep sweep; /* one run */
    IOTIDE_ARRAY(struct iotide_entry) entries;
    IOTIDE_ARRAY(struct iotide_region_cost) costs;
    struct iotide_job *tree; /* has the regions of all the jobs, and nothing else */
};

/* Returns -1 if memory ran out. */
int iotide_run_set_add(struct iotide_run_set *set, const struct iotide_job *job, const char *path);
/* The job's metadata, or "ranks", "program" or "file"; NULL if it has none. */
const char *iotide_entry_value(const struct iotide_entry *entry, const char *key);
void iotide_run_set_free(struct iotide_run_set *set);

#endif
