/* watch.h: running jobs as a screen, a line of JSON, or Prometheus metrics. */
#ifndef IOTIDE_OUTPUT_WATCH_H
#define IOTIDE_OUTPUT_WATCH_H

#include "analysis/live/sample.h"
#include "output/table.h"

struct iotide_watched_job {
    const char *id;
    const struct iotide_live_sample *sample;
};

struct iotide_watch_frame {
    const struct iotide_watched_job *jobs;
    size_t count;
    size_t most_rows; /* of ranks and of files, for each job */
    double now_unix_s;
};

/* When the next burst is due, or NaN. */
double iotide_next_burst_unix_s(const struct iotide_live_sample *sample);

/* Read and write bandwidth, and the busy share of all but a file. */
void iotide_bandwidth_columns(struct iotide_table_writer *table, const struct iotide_rate *rate);
/* Writes the first `most` rates of ranks or of files, and ends the table. This and the next return
 * -1 if memory ran out. */
int iotide_rates_table(struct iotide_table_writer table, const struct iotide_job *job,
                       const struct iotide_rates *rates, size_t most);
int iotide_print_watch_text(const struct iotide_screen *screen,
                            const struct iotide_watch_frame *frame);
void iotide_print_watch_json(FILE *out, const struct iotide_watch_frame *frame);
void iotide_print_watch_metrics(FILE *out, const struct iotide_watch_frame *frame);

#endif
