/* message.h: what the command says on stderr of errors and of a job. */
#ifndef IOTIDE_CLI_MESSAGE_H
#define IOTIDE_CLI_MESSAGE_H

#include "base/say.h"

/* These print the error and return IOTIDE_EXIT_FAILED. */
int iotide_report(const struct iotide_error *error);
int iotide_report_memory(void);

struct iotide_job;
/* Says what a reader of the job's numbers must know, for output that has no place for it. */
void iotide_say_caveats(const char *path, const struct iotide_job *job);

#endif
