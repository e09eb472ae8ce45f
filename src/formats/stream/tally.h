/* tally.h: the counters, busy times and timelines that follow from a sink's operations. */
#ifndef IOTIDE_FORMATS_STREAM_TALLY_H
#define IOTIDE_FORMATS_STREAM_TALLY_H

#include "formats/stream/sink.h"

/* Operations lie between `first_s` and the job's wall time. All fail only if memory ran out. */
struct iotide_tally *iotide_tally_new(const struct iotide_sink *sink, double first_s);
int iotide_tally_add(struct iotide_tally *tally, const struct iotide_operation *operation,
                     const struct iotide_kept_transfer *kept);
int iotide_tally_finish(struct iotide_tally *tally);
void iotide_tally_free(struct iotide_tally *tally);

#endif
