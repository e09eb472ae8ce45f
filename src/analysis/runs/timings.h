/* timings.h: statistics of a benchmark run's trials. Call iotide_run_sort() on the run first. */
#ifndef IOTIDE_ANALYSIS_RUNS_TIMINGS_H
#define IOTIDE_ANALYSIS_RUNS_TIMINGS_H

#include "model/sweep.h"

/* The times are over a query's successful iterations, and IOTIDE_UNKNOWN if none was timed. */
struct iotide_timing {
    const char *query;
    size_t successes, failures;
    double min_s, max_s, mean_s;
};

/* Summarises the query whose first trial is at `*at`, and advances `*at`. False after the last. */
bool iotide_next_timing(const struct iotide_run *run, size_t *at, struct iotide_timing *timing);
/* The sum of the queries' mean times. */
double iotide_total_time(const struct iotide_run *run);

/* The most bytes that a rank read, over the least. INFINITY if only some ranks read; IOTIDE_UNKNOWN
 * with fewer than two ranks, or with nothing read. */
double iotide_read_skew(const struct iotide_run *run, const struct iotide_trial *trial);
/* The trial whose finite skew is largest, or NULL. */
const struct iotide_trial *iotide_widest_skew(const struct iotide_run *run);

/* Busy time over wall time, and bytes over busy time. IOTIDE_UNKNOWN if an operand is unknown, and
 * 0 if the divisor is 0. */
double iotide_busy_share(const struct iotide_rank_io *io);
double iotide_busy_bandwidth(const struct iotide_rank_io *io);

#endif
