/* message.h: prints errors, and warnings about a job's data, on stderr. */
#ifndef IOTIDE_CLI_MESSAGE_H
#define IOTIDE_CLI_MESSAGE_H

#include "api/options/flags.h"
#include "base/notify.h"

/* These print the error and return IOTIDE_EXIT_FAILED. */
int iotide_report(const struct iotide_error *error);
int iotide_report_memory(void);
#define iotide_report_failure(...) (iotide_notify(__VA_ARGS__), IOTIDE_EXIT_FAILED)

struct iotide_job;
/* Prints the job's notes and data losses. For output formats that have no field for them. */
void iotide_say_caveats(const char *path, const struct iotide_job *job);

#endif
