/* jobs.h: the jobs that are running on this node, and whether a saved one has changed. */
#ifndef IOTIDE_CLI_LIVE_JOBS_H
#define IOTIDE_CLI_LIVE_JOBS_H

#include "collect/journal/spool.h"
#include "model/job.h"

/* Adds the spool folders of the user's running jobs, or everyone's. `wanted` is NULL, a batch id,
 * or the pid of a job's first process or of its `iotide run`. */
int iotide_running_jobs(const char *wanted, bool all_users, struct iotide_names *paths,
                        struct iotide_error *error);

/* The number in a spool folder's name, by which users choose a job; 0 if there is none. */
long iotide_job_number(const char *path);
bool iotide_is_spool_directory(const char *path);

/* Reads a running job as it stands. The journals of one that has just ended are deleted one by one,
 * so this yields NULL if it holds less than `before`, which may be NULL, or cannot be read. */
struct iotide_job *iotide_read_running_job(const char *path, bool with_files,
                                           const struct iotide_job *before);

/* A number that changes when a file, or anything in a folder, is written or replaced. */
uint64_t iotide_path_stamp(const char *path);

#endif
