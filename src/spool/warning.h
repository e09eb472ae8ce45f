/* warning.h: the one line that a recorded program's stderr may get. No heap, no stdio. */
#ifndef IOTIDE_SPOOL_WARNING_H
#define IOTIDE_SPOOL_WARNING_H

#include "spool/recording.h"

#define IOTIDE_UNKNOWN_MPI_STR \
    "This MPI is of no known kind, so its calls are passed through and not recorded"

/* Writes "iotide: " and the parts as one line, unless that could block or raise a signal, or the
 * job captures its stderr. */
#define iotide_warn(...) iotide_warn_parts((const char *const[]){__VA_ARGS__, NULL})
void iotide_warn_parts(const char *const *parts);
/* For `iotide run`, which is no part of the job: its stderr is never taken for captured. */
void iotide_warn_always(void);

/* False once descriptor 2 is not what the recording began with: it may be one of the program's
 * files. False too if the recording began with one that the job captures. */
bool iotide_stderr_is_original(const struct iotide_recording *recording);
/* True at most once for each recording, and never under `run`, which prints its own warnings. */
bool iotide_may_warn(struct iotide_recording *recording);

/* Warns of the first bad line or value, if there was one. */
void iotide_warn_of_settings(const struct iotide_settings *settings);
/* Why the spool gave no more room, for the errno in a recording's `shortage`. */
const char *iotide_shortage_str(int number);
/* Why no log could be written in a directory that is made on demand, or NULL. */
const char *iotide_log_directory_fault(const char *directory);

#endif
