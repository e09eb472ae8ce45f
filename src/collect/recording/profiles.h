/* profiles.h: writes the Caliper profiles that a run was asked for.
 *
 * The order travels in the job's metadata, so whoever merges the last part of a job finds it.
 */
#ifndef IOTIDE_COLLECT_RECORDING_PROFILES_H
#define IOTIDE_COLLECT_RECORDING_PROFILES_H

#include "model/job.h"
#include "spool/cali_config/config.h"
#include "spool/recording.h"

struct iotide_profile_order {
    const char *config; /* NULL if there is no order */
    const char *folder; /* for relative paths */
    bool without_log;
};

/* Parses IOTIDE_PROFILE's string. False if it has a mistake, which is told of if `speaks`. */
bool iotide_profile_setting_is_valid(const char *text, bool speaks);

/* What the tree's setting asks for. */
struct iotide_profile_order iotide_profile_order_of(const struct iotide_recording *tree);
/* Puts the order, if it is one, into the job. -1 if memory ran out. */
int iotide_order_profiles(struct iotide_job *job, struct iotide_profile_order order);
/* Takes the order out of the job, whose text it still points to. */
struct iotide_profile_order iotide_take_profile_order(struct iotide_job *job);
/* A profile that cannot be written costs a message, and nothing else. */
void iotide_write_profiles(const struct iotide_job *job, struct iotide_profile_order order);

/* Where the recipes' `stdout` goes, if not to this process's own any longer. */
void iotide_keep_stdout_for_profiles(void);

/* profile_window.c: a ConfigManager's profile holds only what happened while it was started. Its
 * account is a file, to which each start adds the job's figures with `sign` -1, and each stop +1.
 */
int iotide_window_add(const char *path, const struct iotide_job *job, int sign,
                      struct iotide_error *error);
/* Leaves in the job's regions only what the account covers, up to now if `is_open`. */
int iotide_window_apply(const char *path, struct iotide_job *job, bool is_open,
                        struct iotide_error *error);

#endif
