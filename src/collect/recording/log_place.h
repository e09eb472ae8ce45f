/* log_place.h: where a tree's log goes, and who may read it. */
#ifndef IOTIDE_COLLECT_RECORDING_LOG_PLACE_H
#define IOTIDE_COLLECT_RECORDING_LOG_PLACE_H

#include "model/job.h"
#include "spool/recording.h"

/* FOLDER[/YEAR/MONTH/DAY]/USER_PROGRAM[_jobID]_DATE-TIME_PID.iotide, under a name that is free.
 * The folders are made. */
int iotide_default_log_path(const struct iotide_recording *tree, const char *folder, char *path,
                            size_t size, struct iotide_error *error);

/* Makes the folders above a path, which is changed meanwhile. */
int iotide_make_directories(char *path, struct iotide_error *error);

/* True if data was lost, regions were marked, or at least MIN_BYTES were moved outside system
 * folders. */
bool iotide_is_worth_a_log(const struct iotide_job *job, const struct iotide_settings *settings);

/* Fails as saving a log there would, and leaves nothing behind. */
int iotide_check_log_path(const char *path, bool replace, struct iotide_error *error);

int iotide_save_log(const struct iotide_job *job, const struct iotide_recording *tree,
                    const char *path, bool replace, struct iotide_error *error);

#endif
