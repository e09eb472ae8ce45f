/* binning.h: makes timelines from operations, in constant time for each however long it lasted. */
#ifndef IOTIDE_FORMATS_STREAM_BINNING_H
#define IOTIDE_FORMATS_STREAM_BINNING_H

#include "model/job.h"

struct iotide_binning {
    double origin_s, width_s;
    size_t bin_count;
    IOTIDE_ARRAY(struct iotide_growing_timeline *) timelines; /* one for each process and layer */
    struct iotide_map timeline_by_key;
};

/* `binning` must be zeroed. The more timelines there may be, the fewer bins each gets. */
void iotide_binning_start(struct iotide_binning *binning, double first_s, double last_s,
                          size_t most_timelines);
/* These return -1 if memory ran out. The bins of a timeline add up to its bytes exactly. A timeline
 * has times in calls only if the `time_s` of each of its operations is known. */
int iotide_binning_add(struct iotide_binning *binning, const struct iotide_operation *operation,
                       int64_t bytes, double time_s);
int iotide_binning_finish(const struct iotide_binning *binning, struct iotide_job *job);
void iotide_binning_free(struct iotide_binning *binning);

#endif
