/* traffic.h: the signals of a job, from its trace or its timelines, with every byte counted once.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_TRAFFIC_H
#define IOTIDE_ANALYSIS_PERIOD_TRAFFIC_H

#include "analysis/period/options.h"
#include "model/job.h"

/* A zeroed one is empty. */
struct iotide_traffic {
    struct iotide_signal signals[IOTIDE_DIRECTION_COUNT];
    const char *source; /* "trace" or "timelines"; NULL if the job has neither */
};

/* Adds the operations that the options select, `shift_s` later than the job has them. */
int iotide_traffic_add(struct iotide_traffic *traffic, const struct iotide_job *job, double shift_s,
                       const struct iotide_period_options *options, struct iotide_error *error);
void iotide_traffic_free(struct iotide_traffic *traffic);

#endif
