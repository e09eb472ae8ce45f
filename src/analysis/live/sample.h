/* sample.h: what a job did between two looks at it. The first look covers all of its life. */
#ifndef IOTIDE_ANALYSIS_LIVE_SAMPLE_H
#define IOTIDE_ANALYSIS_LIVE_SAMPLE_H

#include "analysis/live/predictor.h"
#include "analysis/summary/summary.h"

/* A job, a rank or a file. Any number may be IOTIDE_UNKNOWN. */
struct iotide_rate {
    const char *path;  /* of a file */
    int64_t rank, pid; /* of a rank or process */
    uint32_t region;   /* that it is in; a job's is that of its first process in one */
    int64_t bytes[IOTIDE_DIRECTION_COUNT]; /* so far */
    double bytes_per_s[IOTIDE_DIRECTION_COUNT];
    double busy_share; /* a job's is that of its busiest rank */
};

struct iotide_rates {
    struct iotide_rate *items; /* fastest first */
    size_t count, capacity;
};

/* Totals at the previous look, by a key for each rank and file. */
struct iotide_marks {
    struct iotide_map by_key;
    IOTIDE_ARRAY(struct iotide_mark) all;
};

/* A zeroed pulse has not looked yet. It must not move once it has. */
struct iotide_live_sample {
    struct iotide_job *job;
    double span_s; /* that the rates cover */
    struct iotide_rate total;
    struct iotide_rates ranks, files;
    int64_t operations, errors, process_count, running;
    int64_t mapped_bytes[IOTIDE_DIRECTION_COUNT];  /* touched so far: an estimate */
    int64_t network_bytes[IOTIDE_DIRECTION_COUNT]; /* on sockets, of no known object */
    bool by_process;

    double period_s, confidence, next_burst_s; /* NaN if there is no period */
    enum iotide_activity direction;

    struct iotide_marks marks;
    struct iotide_period_options options;
    struct iotide_predictor predictor;
};

/* Takes over the job, on failure too. */
int iotide_live_sample_take(struct iotide_live_sample *pulse, struct iotide_job *job,
                            struct iotide_error *error);
void iotide_live_sample_free(struct iotide_live_sample *pulse);

#endif
