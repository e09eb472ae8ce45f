/* transfers.h: the bytes that a job moved and when, from any one of the places that can tell. */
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
                                          const struct iotide_timed_transfer *movement);

/* Visits what the source holds for the layers, a bit each. Every movement has bytes, and finite
 * times in order. */
int iotide_for_each_transfer(const struct iotide_job *job, enum iotide_time_source source,
                             uint64_t layers, iotide_timed_transfer_visitor *visit, void *context,
                             struct iotide_error *error);

#endif
