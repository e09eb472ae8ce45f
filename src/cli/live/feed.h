/* feed.h: the sources that `predict` follows. Each keeps a growing signal up to date. */
#ifndef IOTIDE_CLI_LIVE_FEED_H
#define IOTIDE_CLI_LIVE_FEED_H

#include "analysis/period/traffic.h"
#include "formats/load_options.h"

struct iotide_feed_options {
    struct iotide_load_options inputs;
    struct iotide_period_options period;
};

/* The first member of each source's own state. */
struct iotide_feed {
    /* Takes in what has come, without waiting. Returns 1 if the signal changed, 0 if not, or -1. */
    int (*update)(struct iotide_feed *feed, struct iotide_error *error);
    /* Told each prediction. May be NULL. */
    void (*answer)(struct iotide_feed *feed, const struct iotide_period *period);
    void (*close)(struct iotide_feed *feed);

    const char *name;
    struct iotide_traffic *traffic;
    const struct iotide_job *job; /* for its notes and its start */
    int fd;                       /* readable when there may be news, or -1 */
    bool needs_polling;           /* news may also come unannounced */
    bool has_more;                /* the update stopped early */
    bool ended;
};

struct iotide_endpoint {
    const char *address;
    int64_t port;       /* 0: any free one */
    int64_t reply_port; /* 0: no replies */
};

/* These yield NULL on failure. The options must outlast the feed. */

/* Traces that are appended to. */
struct iotide_feed *iotide_feed_of_files(char *const *paths, size_t count,
                                         const struct iotide_feed_options *options,
                                         struct iotide_error *error);
/* A running job, or any other input that is read whole after each change. */
struct iotide_feed *iotide_feed_of_job(const char *path, const struct iotide_feed_options *options,
                                       struct iotide_error *error);
/* The user's one running job on this node; `wanted` is as iotide_running_jobs() takes it. */
struct iotide_feed *iotide_feed_of_running_job(const char *wanted,
                                               const struct iotide_feed_options *options,
                                               struct iotide_error *error);
struct iotide_feed *iotide_feed_of_messages(const struct iotide_endpoint *endpoint,
                                            const struct iotide_feed_options *options,
                                            struct iotide_error *error);

#endif
