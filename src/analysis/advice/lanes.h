/* lanes.h: turns time in calls, added over threads and processes, into wall time.
 *
 * A lane is a process, or a rank that only folded records name. Lanes that ran side by side count
 * as the slowest of them, and lanes that ran one after another add up.
 */
#ifndef IOTIDE_ANALYSIS_ADVICE_LANES_H
#define IOTIDE_ANALYSIS_ADVICE_LANES_H

#include "base/extremes.h"
#include "model/job.h"

struct iotide_lane {
    int64_t rank;
    double start_s, end_s;
    double scale; /* its busy time over its time in calls: below 1 where threads overlap */
};

struct iotide_lanes {
    IOTIDE_ARRAY(struct iotide_lane) all; /* the job's processes come first, in their order */
    struct iotide_map by_rank;
    int64_t rank_count; /* 0 if the job has no ranks */
    struct iotide_lane_step *steps;
};

/* Seconds or bytes, by lane. A zeroed load is empty. */
struct iotide_load {
    double *own;
    double common; /* what every rank has besides, from folded records */
};

/* Those that can fail return -1 if memory ran out. */
int iotide_lanes_of(const struct iotide_job *job, struct iotide_lanes *lanes);
void iotide_lanes_free(struct iotide_lanes *lanes);

int iotide_load_add(const struct iotide_lanes *lanes, struct iotide_load *load, uint32_t lane,
                    double amount);
/* Adds a folded record's `total`, of which `part` is known to be that of `rank`. */
int iotide_load_spread(const struct iotide_lanes *lanes, struct iotide_load *load, double total,
                       int64_t rank, double part);

static inline double iotide_load_of(const struct iotide_load *load, size_t lane)
{
    return load->common + (load->own ? load->own[lane] : 0);
}

/* The most seconds in any chain of lanes that ran one after another. */
double iotide_load_wall_s(const struct iotide_lanes *lanes, const struct iotide_load *load);

#endif
