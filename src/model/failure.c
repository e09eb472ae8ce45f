/* failure.c: derives a job's failure from how its processes ended. */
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
    uint32_t *deciding = iotide_rank_leaders(job);
    if (!deciding)
        return -1;
    /* deciding[leader] becomes the process whose ending counts for the rank. A leader comes before
     * its rank's other processes and only its entry changes, so deciding[i] >= i identifies the
     * leaders. */
    for (uint32_t i = 0; i < job->processes.count; i++)
        if (processes[i].ending == IOTIDE_ENDING_KILLED)
            deciding[deciding[i]] = i;
    int64_t highest = IOTIDE_UNKNOWN;
    for (uint32_t i = 0; i < job->processes.count; i++)
        if (deciding[i] >= i && processes[i].rank > highest && processes[deciding[i]].ending_code) {
            highest = processes[i].rank;
            *failed = &processes[deciding[i]];
        }
    free(deciding);
    return 0;
}

/* A job with ranks fails if a rank does. Any other job ends as its first process does. */
int iotide_job_failure(const struct iotide_job *job, struct iotide_job_failure *failure)
{
    const char *stored = iotide_job_metadata(job, IOTIDE_FAILURE_KEY);
    snprintf(failure->text, sizeof failure->text, "%s", stored ? stored : "");
    if (stored || !any_failed(job))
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
