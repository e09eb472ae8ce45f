/* batch.h: what batch systems and parallel launchers tell a process through its environment. */
#ifndef IOTIDE_SPOOL_BATCH_H
#define IOTIDE_SPOOL_BATCH_H

#include <stdint.h>

/* Empty outside a batch job. */
const char *iotide_batch_job_id(char *const *environment);

struct iotide_rank_place {
    int64_t rank, size; /* -1 if no launcher gave it */
    uint8_t launcher;   /* 0 for none; one with a lower number may run under one with a higher */
};

struct iotide_rank_place iotide_launcher_place(char *const *environment);

#endif
