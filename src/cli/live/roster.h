/* roster.h: the jobs that `watch` shows, each with its pulse. */
#ifndef IOTIDE_CLI_LIVE_ROSTER_H
#define IOTIDE_CLI_LIVE_ROSTER_H

#include "render/watch.h"

/* A zeroed roster is empty. */
struct iotide_roster {
    IOTIDE_ARRAY(struct iotide_roster_entry *) entries;
    IOTIDE_ARRAY(struct iotide_watched_job) jobs; /* busiest first */
    uint64_t stamp;
};

/* Looks at the jobs that are running on this node; the arguments are iotide_running_jobs()'s. */
int iotide_roster_look_at_spool(struct iotide_roster *roster, const char *wanted, bool all_users,
                                struct iotide_error *error);
/* Looks at logs, if they have changed. Those with one batch id are the parts of one job. */
int iotide_roster_look_at_logs(struct iotide_roster *roster, const char *wanted, char *const *paths,
                               size_t count, struct iotide_error *error);
void iotide_roster_free(struct iotide_roster *roster);

#endif
