/* transfers.h: iterates over the bytes that a job moved and when, from its trace, its timelines
 * or its records' timestamps. */
#ifndef IOTIDE_ANALYSIS_REPORT_TRANSFERS_H
#define IOTIDE_ANALYSIS_REPORT_TRANSFERS_H

#include "analysis/report/traffic_map.h"

struct iotide_timed_transfer {
    enum iotide_time_source source;
    enum iotide_layer layer;
    uint32_t process, object; /* IOTIDE_NONE for all ranks, and for all files */
    struct iotide_access access;
};

/* Returns -1 if memory ran out. */
typedef int iotide_timed_transfer_visitor(void *context,
                                          const struct iotide_timed_transfer *transfer);

/* Visits the source's transfers in `layers`, a bit mask. Every transfer visited has bytes, and
 * finite times with start <= end. */
int iotide_for_each_transfer(const struct iotide_job *job, enum iotide_time_source source,
                             uint64_t layers, iotide_timed_transfer_visitor *visit, void *context,
                             struct iotide_error *error);

#endif
