#include "analysis/failure.h"

#include <stdio.h>

#include "analysis/summary.h"

static bool any_failed(const struct iotide_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++)
        if (job->processes.items[i].ending_code)
            return true;
    return false;
}

/* A process that no other process of the job started is the job, or one of its ranks. */
int iotide_job_failure(const struct iotide_job *job, struct iotide_job_failure *failure)
{
    const char *told = iotide_job_metadata(job, IOTIDE_FAILURE_KEY);
    snprintf(failure->text, sizeof failure->text, "%s", told ? told : "");
    if (told || !any_failed(job))
        return 0;
    struct iotide_summary summary;
    int result =
        iotide_summarise(job, &(struct iotide_summary_options){.is_brief = true}, &summary);
    const struct iotide_process *process = job->processes.items;
    for (size_t i = 0; result == 0 && !summary.by_process && i < summary.ranks.count; i++)
        if (summary.ranks.items[i].process && summary.ranks.items[i].process->ending_code)
            process = summary.ranks.items[i].process;
    if (process->ending_code)
        snprintf(failure->text, sizeof failure->text, "%s %d",
                 process->ending == IOTIDE_ENDING_KILLED ? "killed by signal" : "exit status",
                 process->ending_code);
    iotide_summary_free(&summary);
    return result;
}
