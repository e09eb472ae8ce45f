/* job_digest.h: the few metrics of a job that a comparison report needs. A digest does not point
 * into the job, which may be freed. Any number may be IOTIDE_UNKNOWN. */
#ifndef IOTIDE_ANALYSIS_REPORT_JOB_DIGEST_H
#define IOTIDE_ANALYSIS_REPORT_JOB_DIGEST_H

#include "analysis/report/traffic_map.h"

/* TMIO's ways of timing a transfer. In REQUIRED, an asynchronous transfer ends when the program
 * starts to wait for it. */
enum iotide_mode { IOTIDE_MODE_SYNC, IOTIDE_MODE_ASYNC, IOTIDE_MODE_REQUIRED, IOTIDE_MODE_COUNT };

/* The I/O of one direction in one mode. `curve` is empty if there was none. */
struct iotide_mode_stats {
    struct iotide_bins curve; /* bytes a second */
    double bytes;
    double active_s; /* with at least one transfer under way */
};

struct iotide_modes {
    struct iotide_mode_stats of[IOTIDE_MODE_COUNT][IOTIDE_DIRECTION_COUNT];
};

/* Adds a job that was read with one mode's transfers alone. */
int iotide_modes_add(struct iotide_modes *modes, enum iotide_mode mode,
                     const struct iotide_job *job, struct iotide_error *error);
void iotide_modes_free(struct iotide_modes *modes);

struct iotide_job_digest {
    const char *name, *top_finding; /* `top_finding` may be NULL */
    bool is_complete;
    int64_t ranks, files;
    double wall_s, io_s, busy_bytes_per_s;
    struct iotide_usage total;
    enum iotide_time_source source;
    struct iotide_bins curves[IOTIDE_DIRECTION_COUNT];
    struct iotide_modes modes; /* for the caller to add */
    struct iotide_arena arena;
};

/* Free the digest, whatever is returned. */
int iotide_job_digest_of(const struct iotide_job *job, const char *name,
                         struct iotide_job_digest *digest, struct iotide_error *error);
void iotide_job_digest_free(struct iotide_job_digest *digest);

#endif
