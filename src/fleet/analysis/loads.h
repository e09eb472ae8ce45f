/* loads.h: what a job asked of each of its file systems, and roughly when. */
#ifndef IOTIDE_FLEET_ANALYSIS_LOADS_H
#define IOTIDE_FLEET_ANALYSIS_LOADS_H

#include "analysis/summary/summary.h"

struct iotide_file_system_load {
    /* Calls that reach a metadata server: opens, stats, changes of names, listings, failures. */
    int64_t metadata_ops;
    /* Bytes in each bin, which add up exactly to the file system's bytes. */
    int64_t bins[IOTIDE_DIRECTION_COUNT][IOTIDE_CHART_BINS];
};

struct iotide_file_system_loads {
    double span_s; /* the wall time, or else the time of the last recorded I/O */
    double bin_s;
    size_t bin_count;
    int64_t metadata_ops;
    struct iotide_file_system_load
        *items; /* one for each of the summary's file systems; the caller frees it */
};

/* Timelines do not tell file systems apart, so each bin is divided by the times at which each
 * file system's files were in use. A job without timelines is binned by those times alone.
 * Returns -1 if memory ran out. */
int iotide_file_system_loads_of(const struct iotide_summary *summary,
                                struct iotide_file_system_loads *loads);

#endif
