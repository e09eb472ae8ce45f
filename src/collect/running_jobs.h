/* running_jobs.h: finds and reads the recordings of jobs that are still running on this node,
 * for `watch` and `predict`. It only reads the spool. */
#ifndef IOTIDE_COLLECT_RUNNING_JOBS_H
#define IOTIDE_COLLECT_RUNNING_JOBS_H

#include "collect/journal/spool.h"
#include "model/job.h"

/* Adds the recording directories of the user's running jobs, or of every user's. `wanted` is
 * NULL for all, a batch id, or the pid of a job's first process or of its `iotide run`. */
int iotide_running_jobs(const char *wanted, bool all_users, struct iotide_names *paths,
                        struct iotide_error *error);

/* The pid in a recording directory's name, by which users select a job; 0 if there is none. */
long iotide_job_number(const char *path);
bool iotide_is_spool_directory(const char *path);

/* Collects a snapshot of a running job, or returns NULL. When a job ends, its journals are
 * deleted one by one, so a snapshot with fewer bytes than `before` (which may be NULL) is
 * partial and is discarded. */
struct iotide_job *iotide_read_running_job(const char *path, bool with_files,
                                           const struct iotide_job *before);

/* A hash that changes when the file, or any file below the directory, is written or replaced. */
uint64_t iotide_path_stamp(const char *path);

#endif
