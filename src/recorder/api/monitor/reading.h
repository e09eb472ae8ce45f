/* reading.h: turns a watch's running totals into the summaries of one span. */
#ifndef IOTIDE_RECORDER_API_MONITOR_READING_H
#define IOTIDE_RECORDER_API_MONITOR_READING_H

#include "recorder/state/monitor_shm.h"

/* Each reading adds what is new at the clock's rate as it is known by then, so none ever shrinks.
 */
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

/* One thread at a time may call any of these. */
void iotide_reader_init(struct iotide_reader *reader, struct iotide_shm_link *link,
                        struct iotide_accumulator *acc);
/* Starts a span. `last` may be NULL; else it gets the span that this ends. */
void iotide_reader_restart(struct iotide_reader *reader, struct iotide_io_summary *last);
void iotide_reader_read(struct iotide_reader *reader, struct iotide_io_summary *summary);

#endif
