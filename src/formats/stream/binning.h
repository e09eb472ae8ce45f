/* binning.h: timelines from operations, in constant time for each however long it lasted. */
#ifndef IOTIDE_FORMATS_STREAM_BINNING_H
#define IOTIDE_FORMATS_STREAM_BINNING_H

#include "model/job.h"

struct iotide_binning {
    double origin_s, width_s;
    size_t bin_count;
    IOTIDE_ARRAY(struct iotide_binned_lane *) lanes; /* one for each process and layer */
    struct iotide_map lane_by_key;
};

/* `binning` is zeroed. The more lanes there may be, the fewer bins each gets. */
void iotide_binning_start(struct iotide_binning *binning, double first_s, double last_s,
                          size_t most_lanes);
/* These return -1 if memory ran out. The bins of a timeline add up to its bytes exactly. */
int iotide_binning_add(struct iotide_binning *binning, const struct iotide_operation *operation);
int iotide_binning_finish(const struct iotide_binning *binning, struct iotide_job *job);
void iotide_binning_free(struct iotide_binning *binning);

#endif
