/* job_list.h: the jobs that `watch` shows, each with its latest sample. A scan reads the spool
 * or the logs again, updates the samples, and drops the jobs that have gone. */
#ifndef IOTIDE_ANALYSIS_LIVE_JOB_LIST_H
#define IOTIDE_ANALYSIS_LIVE_JOB_LIST_H

#include "analysis/live/sample.h"

struct iotide_job_list_entry {
    struct iotide_live_sample latest;
    struct iotide_merger *parts; /* merges the job's logs during a scan */
    bool seen;                   /* by the scan in progress */
    char id[];
};

/* A zeroed list is empty. */
struct iotide_job_list {
    struct iotide_job_list_entry **items; /* highest throughput first */
    size_t count, capacity;
    uint64_t stamp; /* iotide_path_stamp() of the logs at the last scan */
};

/* Scans the jobs running on this node; `wanted` and `all_users` are as in iotide_running_jobs(). */
int iotide_job_list_scan_spool(struct iotide_job_list *list, const char *wanted, bool all_users,
                               struct iotide_error *error);
/* Scans the logs, if any has changed. Logs with the same batch id are merged into one job. */
int iotide_job_list_scan_logs(struct iotide_job_list *list, const char *wanted, char *const *paths,
                              size_t count, struct iotide_error *error);
void iotide_job_list_free(struct iotide_job_list *list);

#endif
