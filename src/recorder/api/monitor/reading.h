/* reading.h: turns an accumulator's running totals into the summaries of one span, which is the
 * time since a monitor was created or reset.
 *
 * Callers hold monitor.c's mutex. Nothing here allocates, but a reading may wait for a writer.
 */
#ifndef IOTIDE_RECORDER_API_MONITOR_READING_H
#define IOTIDE_RECORDER_API_MONITOR_READING_H

#include "recorder/state/monitor_shm.h"

/* The length of a tick is known better as time passes. Each reading converts only the ticks that
 * are new since the previous reading, so a reported time never shrinks. */
struct iotide_reader {
    struct iotide_shm_link *link;
    struct iotide_accumulator *acc;
    struct iotide_anchor created;
    int64_t created_unix_ns;
    uint64_t start_ns; /* monotonic */
    struct iotide_cell_totals first[IOTIDE_BACKEND_COUNT];
    uint64_t last_ticks[IOTIDE_BACKEND_COUNT], last_busy, last_ns, shown_busy_ns;
    bool has_timeline;
    long double duration_ns[IOTIDE_BACKEND_COUNT], busy_ns;
};

void iotide_reader_init(struct iotide_reader *reader, struct iotide_shm_link *link,
                        struct iotide_accumulator *acc);
/* Starts a new span. Unless `last` is NULL, it gets the summary of the span that ends. */
void iotide_reader_restart(struct iotide_reader *reader, struct iotide_io_summary *last);
void iotide_reader_read(struct iotide_reader *reader, struct iotide_io_summary *summary);

#endif
