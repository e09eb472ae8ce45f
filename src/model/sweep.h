/* sweep.h: runs of timed queries, with each rank's I/O. Any number may be IOTIDE_UNKNOWN. */
#ifndef IOTIDE_MODEL_SWEEP_H
#define IOTIDE_MODEL_SWEEP_H

#include "base/arena.h"
#include "model/table.h"

struct iotide_rank_io {
    int64_t rank; /* IOTIDE_UNKNOWN for all of them together */
    int64_t operations, bytes_read, bytes_written;
    double busy_s, wall_s;
    bool busy_is_estimate;
    const char *backends; /* those that were used, joined by commas */
};

/* One iteration of one query. */
struct iotide_trial {
    const char *query;
    const char *error; /* NULL if it succeeded */
    int64_t iteration; /* IOTIDE_UNKNOWN, with an error, stands for a query that has none */
    double duration_s;
    size_t first_rank, rank_count; /* in the run */
};

/* Text is "" if it is not known. */
struct iotide_run {
    const char *id, *timestamp, *engine, *frontend, *dataset, *scale;
    int64_t workers, iterations;
    IOTIDE_ARRAY(struct iotide_trial) trials;
    IOTIDE_ARRAY(struct iotide_rank_io) ranks;
};

/* A zeroed one is empty. */
struct iotide_sweep {
    IOTIDE_ARRAY(struct iotide_run) runs;
    struct iotide_arena arena;
};

/* These yield NULL if memory ran out. Nothing is known of the new item, which lasts until the next.
 */
struct iotide_run *iotide_sweep_add_run(struct iotide_sweep *sweep);
struct iotide_trial *iotide_run_add_trial(struct iotide_run *run, const char *query);
/* Of the newest trial. */
struct iotide_rank_io *iotide_run_add_rank(struct iotide_run *run, int64_t rank);

/* Numbers by value and before other text, which is in the order of versions. */
int iotide_label_order(const char *a, const char *b);
/* By query, iteration and rank. */
void iotide_run_sort(struct iotide_run *run);

void iotide_sweep_drop_run(struct iotide_sweep *sweep);
void iotide_sweep_free(struct iotide_sweep *sweep);

#endif
