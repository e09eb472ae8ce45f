/* failure.h: whether a job failed, so that its metrics are not taken for those of a complete
 * run. */
#ifndef IOTIDE_MODEL_FAILURE_H
#define IOTIDE_MODEL_FAILURE_H

#include "model/job.h"

/* The metadata key that carries the text in a format that has no processes. */
#define IOTIDE_FAILURE_KEY "iotide.failure"

struct iotide_job_failure {
    char text[64]; /* "exit status 1" or "killed by signal 9"; empty if it did not fail */
};

/* Returns -1 if memory ran out. */
int iotide_job_failure(const struct iotide_job *job, struct iotide_job_failure *failure);

#endif
