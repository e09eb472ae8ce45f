/* job_list.h: the jobs that `watch` shows, each with its pulse. */
#ifndef IOTIDE_CLI_LIVE_JOB_LIST_H
#define IOTIDE_CLI_LIVE_JOB_LIST_H

#include "output/watch.h"

/* A zeroed roster is empty. */
struct iotide_job_list {
    IOTIDE_ARRAY(struct iotide_job_list_entry *) entries;
    IOTIDE_ARRAY(struct iotide_watched_job) jobs; /* busiest first */
    uint64_t stamp;
};

/* Looks at the jobs that are running on this node; the arguments are iotide_running_jobs()'s. */
int iotide_job_list_scan_spool(struct iotide_job_list *roster, const char *wanted, bool all_users,
                               struct iotide_error *error);
/* Looks at logs, if they have changed. Those with one batch id are the parts of one job. */
int iotide_job_list_scan_logs(struct iotide_job_list *roster, const char *wanted,
                              char *const *paths, size_t count, struct iotide_error *error);
void iotide_job_list_free(struct iotide_job_list *roster);

#endif
