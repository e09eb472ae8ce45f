/* profiles.h: writes the Caliper profiles that a run was asked for.
 *
 * The request travels in the job's metadata, so the process that merges the last part finds it.
 */
#ifndef IOTIDE_COLLECT_PROFILES_PROFILES_H
#define IOTIDE_COLLECT_PROFILES_PROFILES_H

#include "model/job.h"
#include "spool/cali_config/config.h"
#include "spool/recording.h"

struct iotide_profile_request {
    const char *config;    /* NULL if no profile is wanted */
    const char *directory; /* for relative paths */
    bool without_log;
};

/* Parses IOTIDE_PROFILE's string. False if it names no valid recipe; `reports` prints the mistake.
 */
bool iotide_profile_setting_is_valid(const char *text, bool reports);

/* What the recording's IOTIDE_PROFILE asks for. */
struct iotide_profile_request iotide_profile_request_of(const struct iotide_recording *recording);
/* Stores the request in the job's metadata. -1 if memory ran out. */
int iotide_attach_profile_request(struct iotide_job *job, struct iotide_profile_request request);
/* Removes the request from the job's metadata. Its strings still belong to the job. */
struct iotide_profile_request iotide_take_profile_request(struct iotide_job *job);
/* A profile that cannot be written is reported on stderr, and is no error. */
void iotide_write_profiles(const struct iotide_job *job, struct iotide_profile_request request);

/* Duplicates stdout for recipes with output=stdout. Call it before stdout is redirected. */
void iotide_keep_stdout_for_profiles(void);

/* step.c: does what the recorder asks in `words`, of which there are IOTIDE_STEP_WORD_COUNT. */
enum { IOTIDE_STEP_WORD_COUNT = 8 };
int iotide_profile_step(char **words, struct iotide_error *error);

/* window.c: a ConfigManager's profile holds only what happened while the manager was started. The
 * file at `path` keeps running totals: each start adds the job's metrics with `sign` -1, and each
 * stop with +1. */
int iotide_window_add(const char *path, const struct iotide_job *job, int sign,
                      struct iotide_error *error);
/* Cuts the job's regions down to what those totals cover, up to now if `is_open`. */
int iotide_window_apply(const char *path, struct iotide_job *job, bool is_open,
                        struct iotide_error *error);

#endif
