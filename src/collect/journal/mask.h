/* mask.h: hides secrets in a command line. */
#ifndef IOTIDE_COLLECT_JOURNAL_MASK_H
#define IOTIDE_COLLECT_JOURNAL_MASK_H

#include "model/job.h"

/* Puts *** for the values in `--NAME VALUE`, `--NAME=VALUE` and `NAME=VALUE` whose name matches one
 * of `patterns` (a setting's list; letter case is ignored), and for passwords in URLs. With no
 * patterns nothing is hidden. The result belongs to the job; NULL if memory ran out. */
const char *iotide_mask_secrets(struct iotide_job *job, const char *patterns, const char *line);
/* Whether an option, variable or key of this name has a value that must be hidden. */
bool iotide_is_secret_name(const char *patterns, const char *name, size_t length);

#endif
