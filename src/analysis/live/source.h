/* source.h: the live inputs that `predict` follows: growing trace files, a running job, a log
 * that is saved repeatedly, or ZeroMQ messages.
 *
 * A source keeps a read and a write signal up to date. The caller waits on `fd`, calls `update`,
 * and passes `traffic` to the predictor. Unlike the rest of analysis/, sources do I/O, through
 * formats/ and collect/.
 */
#ifndef IOTIDE_ANALYSIS_LIVE_SOURCE_H
#define IOTIDE_ANALYSIS_LIVE_SOURCE_H

#include "analysis/period/traffic.h"
#include "formats/load_options.h"

struct iotide_live_options {
    struct iotide_load_options inputs;
    struct iotide_period_options period;
    /* For conditions that the source recovers from, which the user should still hear of. */
    IOTIDE_PRINTF(1, 2) void (*warn)(const char *format, ...);
    void (*on_bad_record)(const struct iotide_error *error);
};

/* The first member of each source's own state. */
struct iotide_live_source {
    /* Reads new data without blocking. Returns 1 if the signals changed, 0 if not, or -1. */
    int (*update)(struct iotide_live_source *source, struct iotide_error *error);
    /* Called with each prediction, to send it to the producer. May be NULL. */
    void (*send_reply)(struct iotide_live_source *source, const struct iotide_period *period);
    void (*close)(struct iotide_live_source *source);

    const char *name;
    struct iotide_traffic *traffic;
    const struct iotide_job *job; /* for its notes and its start */
    int fd;                       /* readable when there may be new data, or -1 */
    bool needs_polling;           /* data may also arrive without `fd` showing it */
    bool has_more;                /* call `update` again without waiting */
    bool ended;
};

struct iotide_endpoint {
    const char *address;
    int64_t port;       /* 0: any free one */
    int64_t reply_port; /* 0: no replies */
};

/* These return NULL on failure. The options must outlive the source. */

/* Traces that are appended to. */
struct iotide_live_source *iotide_follow_files(char *const *paths, size_t count,
                                               const struct iotide_live_options *options,
                                               struct iotide_error *error);
/* A running job, or any other input that is read whole after each change. */
struct iotide_live_source *iotide_follow_job(const char *path,
                                             const struct iotide_live_options *options,
                                             struct iotide_error *error);
/* The user's one running job on this node; `wanted` is as iotide_running_jobs() takes it. */
struct iotide_live_source *iotide_follow_running_job(const char *wanted,
                                                     const struct iotide_live_options *options,
                                                     struct iotide_error *error);
struct iotide_live_source *iotide_follow_zmq(const struct iotide_endpoint *endpoint,
                                             const struct iotide_live_options *options,
                                             struct iotide_error *error);

#endif
