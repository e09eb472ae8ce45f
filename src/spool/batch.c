#include "spool/batch.h"

#include "base/error.h"
#include "base/fixed_text.h"

const char *iotide_batch_job_id(char *const *environment)
{
    static const char *const NAMES[] = {"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID",
                                        "FLUX_JOB_ID"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(NAMES); i++) {
        const char *id = iotide_variable(environment, NAMES[i]);
        if (id && *id)
            return id;
    }
    return "";
}

int64_t iotide_launcher_rank(char *const *environment)
{
    /* Innermost launcher first. A rank counts only beside its witness: a job script has a
     * SLURM_PROCID but is no step, and RANK alone could be anyone's. */
    static const struct {
        const char *rank, *witness;
    } LAUNCHERS[] = {
        {"RANK", "WORLD_SIZE"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_RANK"},
        {"PMIX_RANK", "PMIX_RANK"},
        {"PALS_RANKID", "PALS_RANKID"},
        {"FLUX_TASK_RANK", "FLUX_TASK_RANK"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < IOTIDE_COUNT_OF(LAUNCHERS); i++) {
        const char *text = iotide_variable(environment, LAUNCHERS[i].rank);
        uint64_t rank;
        if (text && iotide_variable(environment, LAUNCHERS[i].witness) &&
            (text = iotide_parse_decimal(text, &rank)) && !*text && rank < INT32_MAX)
            return (int64_t)rank;
    }
    return -1;
}
