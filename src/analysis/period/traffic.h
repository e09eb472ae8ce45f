/* traffic.h: the signals of a job, from its trace or its timelines, with every byte counted once.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_TRAFFIC_H
#define IOTIDE_ANALYSIS_PERIOD_TRAFFIC_H

#include "analysis/period/period.h"
#include "model/job.h"

struct iotide_traffic {
    struct iotide_signal signals[IOTIDE_DIRECTION_COUNT];
    const char *source;      /* "trace" or "timelines"; NULL if neither holds any bytes */
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for all the layers that reach storage */
    bool is_relative;        /* the amounts are not bytes */
};

/* Takes what the options select. Free the traffic, whatever is returned. */
int iotide_traffic_of(const struct iotide_job *job, const struct iotide_period_options *options,
                      struct iotide_traffic *traffic, struct iotide_error *error);
void iotide_traffic_free(struct iotide_traffic *traffic);

/* Finds a job's periods. The traffic is left without its signals. Free the periods, whatever is
 * returned. */
int iotide_periods_of(const struct iotide_job *job, const struct iotide_period_options *options,
                      struct iotide_traffic *traffic, struct iotide_periods *periods,
                      struct iotide_error *error);

#endif
