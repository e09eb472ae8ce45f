/* batch.h: what batch systems and parallel launchers tell a process through its environment. */
#ifndef IOTIDE_SPOOL_BATCH_H
#define IOTIDE_SPOOL_BATCH_H

#include <stdint.h>

/* Empty outside a batch job. */
const char *iotide_batch_job_id(char *const *environment);
/* -1 if no launcher gave one. */
int64_t iotide_launcher_rank(char *const *environment);

#endif
