/* watch.h: running jobs as a screen, a line of JSON, or Prometheus metrics. */
#ifndef IOTIDE_OUTPUT_WATCH_H
#define IOTIDE_OUTPUT_WATCH_H

#include "analysis/live/sample.h"
#include "output/screen.h"

struct iotide_watched_job {
    const char *id;
    const struct iotide_live_sample *pulse;
};

struct iotide_watch_frame {
    const struct iotide_watched_job *jobs;
    size_t count;
    size_t most_rows; /* of ranks and of files, for each job */
    double now_unix_s;
};

/* When the next burst is due, or NaN. */
double iotide_next_burst_unix_s(const struct iotide_live_sample *pulse);

/* Returns -1 if memory ran out. */
int iotide_print_watch_text(const struct iotide_screen *screen,
                            const struct iotide_watch_frame *frame);
void iotide_print_watch_json(FILE *out, const struct iotide_watch_frame *frame);
void iotide_print_watch_metrics(FILE *out, const struct iotide_watch_frame *frame);

#endif
