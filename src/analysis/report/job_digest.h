/* job_digest.h: the little of a job that is kept to compare it with others. It outlasts the job.
 * Any number may be IOTIDE_UNKNOWN. */
#ifndef IOTIDE_ANALYSIS_REPORT_JOB_DIGEST_H
#define IOTIDE_ANALYSIS_REPORT_JOB_DIGEST_H

#include "analysis/report/traffic_map.h"

/* TMIO's ways of timing a transfer. An asynchronous one is required by the time at which the
 * program begins to wait for it. */
enum iotide_mode { IOTIDE_MODE_SYNC, IOTIDE_MODE_ASYNC, IOTIDE_MODE_REQUIRED, IOTIDE_MODE_COUNT };

/* One direction in one mode. It has no curve if there was none of it. */
struct iotide_mode_use {
    struct iotide_bins curve; /* bytes a second */
    double bytes;
    double active_s; /* with at least one transfer under way */
};

struct iotide_modes {
    struct iotide_mode_use of[IOTIDE_MODE_COUNT][IOTIDE_DIRECTION_COUNT];
};

/* Adds a job that was read with one mode's transfers alone. */
int iotide_modes_add(struct iotide_modes *modes, enum iotide_mode mode,
                     const struct iotide_job *job, struct iotide_error *error);
void iotide_modes_free(struct iotide_modes *modes);

struct iotide_job_digest {
    const char *name, *top_finding; /* the second may be NULL */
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
