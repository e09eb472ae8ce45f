/* darshan_metrics.h: darshan-parser's --total, --file and --perf for one layer.
 *
 * Scripts compare these with darshan-parser's output, so they follow that program's rules on
 * purpose, and may differ from the figures that the rest of iotide takes from model/.
 */
#ifndef IOTIDE_ANALYSIS_DARSHAN_METRICS_H
#define IOTIDE_ANALYSIS_DARSHAN_METRICS_H

#include "model/darshan/view.h"

/* Wraps on overflow, which a damaged log can cause and which must not be undefined behaviour. */
static inline int64_t iotide_wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* Sets a cell in `totals` for each of the counters. */
void iotide_darshan_totals(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           const struct iotide_darshan_cells *counters, size_t count,
                           int64_t *totals);

enum iotide_file_class {
    IOTIDE_FILES_ALL,
    IOTIDE_FILES_READ_ONLY,
    IOTIDE_FILES_WRITE_ONLY,
    IOTIDE_FILES_READ_WRITE,
    IOTIDE_FILES_UNIQUE,
    IOTIDE_FILES_SHARED,
    IOTIDE_FILE_CLASSES,
};

struct iotide_darshan_metrics {
    struct iotide_file_count {
        int64_t files, bytes, highest_offset;
    } classes[IOTIDE_FILE_CLASSES];
    /* The rank with the most time in files of its own. */
    struct iotide_rank_time {
        int64_t rank;
        double io_s, meta_s, data_s;
    } slowest;
    double shared_s; /* the slowest rank's time, added over shared files */
};

/* Returns -1 if memory ran out. */
int iotide_darshan_metrics(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           struct iotide_darshan_metrics *metrics);

#endif
