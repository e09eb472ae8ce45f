/* batch.c: reads job ids and ranks from the environment. No heap, no stdio. */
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

static int64_t number_in(char *const *environment, const char *name)
{
    const char *text = iotide_variable(environment, name);
    uint64_t number;
    return text && (text = iotide_parse_decimal(text, &number)) && !*text && number < INT32_MAX
               ? (int64_t)number
               : -1;
}

struct iotide_rank_place iotide_launcher_place(char *const *environment)
{
    /* Innermost launcher first. Some ranks count only beside a size: a job script has a
     * SLURM_PROCID but is no step, and any program might set RANK alone. */
    static const struct {
        const char *rank, *size;
        bool needs_size;
    } LAUNCHERS[] = {
        {"RANK", "WORLD_SIZE", true},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true},
        {"PMI_RANK", "PMI_SIZE", false},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", false},
        {"PALS_RANKID", "PMI_SIZE", false},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", false},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true},
    };
    for (size_t i = 0; i < IOTIDE_COUNT_OF(LAUNCHERS); i++) {
        int64_t rank = number_in(environment, LAUNCHERS[i].rank);
        int64_t size = rank < 0 ? -1 : number_in(environment, LAUNCHERS[i].size);
        if (rank >= 0 && (size >= 0 || !LAUNCHERS[i].needs_size))
            return (struct iotide_rank_place){rank, size > rank ? size : -1, (uint8_t)(i + 1)};
    }
    return (struct iotide_rank_place){-1, -1, 0};
}
