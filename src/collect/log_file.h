/* log_file.h: whether a job gets a log, under which path, and who may read it. */
#ifndef IOTIDE_COLLECT_LOG_FILE_H
#define IOTIDE_COLLECT_LOG_FILE_H

#include "collect/state_machine.h"

/* True if data was lost, regions were marked, or at least MIN_BYTES were moved outside system
 * directories. */
bool iotide_is_worth_a_log(const struct iotide_job *job, const struct iotide_settings *settings);

/* The one place where a log's path is decided. Sets `log_path` and `log_is_ours` in `header`, which
 * is the context's recording or else describes a job merged from `context->parts`. */
int iotide_choose_log_path(struct iotide_collect_context *context, struct iotide_recording *header);

/* Saves a job under the header's `log_path`, and marks that file as replaceable by a later save. */
int iotide_save_log(const struct iotide_job *job, struct iotide_recording *header,
                    struct iotide_error *error);
/* Chooses the path and saves the context's `job`, which on success becomes its `logged`. */
int iotide_write_log(struct iotide_collect_context *context, struct iotide_recording *header);

/* True if a parallel job may replace a file that has the name which the user gave its log. */
bool iotide_may_replace_named_log(const struct iotide_collect_context *context);

#endif
