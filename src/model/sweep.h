/* sweep.h: the results of a benchmark sweep: runs of timed queries, with each rank's I/O. Any
 * number may be IOTIDE_UNKNOWN. */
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
    int64_t iteration; /* IOTIDE_UNKNOWN, with an error, for a query with no iterations */
    double duration_s;
    size_t first_rank, rank_count; /* indexes into the run's `ranks` */
};

/* Text is "" if it is not known. */
struct iotide_run {
    const char *id, *timestamp, *engine, *frontend, *dataset, *scale;
    int64_t workers, iterations;
    IOTIDE_ARRAY(struct iotide_trial) trials;
    IOTIDE_ARRAY(struct iotide_rank_io) ranks;
};

/* A zeroed sweep is empty. */
struct iotide_sweep {
    IOTIDE_ARRAY(struct iotide_run) runs;
    struct iotide_arena arena;
};

/* These add an item whose fields are unknown, or yield NULL if memory ran out. The pointer is valid
 * until the next item of that kind is added. */
struct iotide_run *iotide_sweep_add_run(struct iotide_sweep *sweep);
struct iotide_trial *iotide_run_add_trial(struct iotide_run *run, const char *query);
/* Adds the rank to the run's newest trial. */
struct iotide_rank_io *iotide_run_add_rank(struct iotide_run *run, int64_t rank);

/* Orders numbers by value, and after them other text as strverscmp() does. */
int iotide_label_order(const char *a, const char *b);
/* Sorts trials by query and iteration, and each trial's ranks by number. */
void iotide_run_sort(struct iotide_run *run);

/* Removes the newest run. */
void iotide_sweep_drop_run(struct iotide_sweep *sweep);
void iotide_sweep_free(struct iotide_sweep *sweep);

#endif
