/* movements.h: the bytes that a job moved and when, from any one of the places that can tell. */
#ifndef IOTIDE_ANALYSIS_REPORT_MOVEMENTS_H
#define IOTIDE_ANALYSIS_REPORT_MOVEMENTS_H

#include "analysis/report/traffic_map.h"

struct iotide_movement {
    enum iotide_time_source source;
    enum iotide_layer layer;
    uint32_t process, object; /* IOTIDE_NONE for all ranks, and for all files */
    struct iotide_access access;
};

/* Returns -1 if memory ran out. */
typedef int iotide_movement_visitor(void *context, const struct iotide_movement *movement);

/* Visits what the source holds for the layers, a bit each. Every movement has bytes, and finite
 * times in order. */
int iotide_each_movement(const struct iotide_job *job, enum iotide_time_source source,
                         uint64_t layers, iotide_movement_visitor *visit, void *context,
                         struct iotide_error *error);

#endif
