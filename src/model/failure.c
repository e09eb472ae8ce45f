#include "model/failure.h"

#include <stdio.h>
#include <stdlib.h>

#include "model/combine.h"

static bool any_failed(const struct iotide_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++)
        if (job->processes.items[i].ending_code)
            return true;
    return false;
}

/* Sets `failed` for the highest rank that failed, if any did. A rank ends as its first process
 * does, unless one of them was killed. */
static int find_failed_rank(const struct iotide_job *job, const struct iotide_process **failed)
{
    const struct iotide_process *processes = job->processes.items;
    uint32_t *telling = iotide_rank_leaders(job);
    if (!telling)
        return -1;
    /* A leader comes before its rank's other processes, and only its own entry is changed. */
    for (uint32_t i = 0; i < job->processes.count; i++)
        if (processes[i].ending == IOTIDE_ENDING_KILLED)
            telling[telling[i]] = i;
    int64_t highest = -1;
    for (uint32_t i = 0; i < job->processes.count; i++)
        if (telling[i] >= i && processes[i].rank > highest && processes[telling[i]].ending_code) {
            highest = processes[i].rank;
            *failed = &processes[telling[i]];
        }
    free(telling);
    return 0;
}

/* A process that no other process of the job started is the job, or one of its ranks. */
int iotide_job_failure(const struct iotide_job *job, struct iotide_job_failure *failure)
{
    const char *told = iotide_job_metadata(job, IOTIDE_FAILURE_KEY);
    snprintf(failure->text, sizeof failure->text, "%s", told ? told : "");
    if (told || !any_failed(job))
        return 0;
    const struct iotide_process *process = job->processes.items;
    if (!job->ranks_are_processes && job->rank_count > 0 && find_failed_rank(job, &process) < 0)
        return -1;
    if (process->ending_code)
        snprintf(failure->text, sizeof failure->text, "%s %d",
                 process->ending == IOTIDE_ENDING_KILLED ? "killed by signal" : "exit status",
                 process->ending_code);
    return 0;
}
