/* timings.h: what a run's iterations add up to. The run must be sorted. */
#ifndef IOTIDE_ANALYSIS_RUNS_TIMINGS_H
#define IOTIDE_ANALYSIS_RUNS_TIMINGS_H

#include "model/sweep.h"

/* Of one query's successful iterations; the times are IOTIDE_UNKNOWN if none has one. */
struct iotide_timing {
    const char *query;
    size_t successes, failures;
    double min_s, max_s, mean_s;
};

/* Takes the query whose first trial is at `*at`, and moves on. False after the last. */
bool iotide_next_timing(const struct iotide_run *run, size_t *at, struct iotide_timing *timing);
/* The means, added up. */
double iotide_total_time(const struct iotide_run *run);

/* Most over least bytes read. INFINITY if some ranks read nothing and others did; IOTIDE_UNKNOWN
 * with fewer than two ranks, or nothing read. */
double iotide_read_skew(const struct iotide_run *run, const struct iotide_trial *trial);
/* The trial whose finite skew is largest, or NULL. */
const struct iotide_trial *iotide_widest_skew(const struct iotide_run *run);

/* IOTIDE_UNKNOWN if a figure is; 0 if the divisor is. */
double iotide_busy_share(const struct iotide_rank_io *io);
double iotide_busy_bandwidth(const struct iotide_rank_io *io);

#endif
