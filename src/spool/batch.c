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

/* Innermost launcher first. Where `witness` is named, a rank counts only beside that or the size: a
 * job script has a SLURM_PROCID but is no step, and any program might set RANK or PMI_ID. */
static const struct {
    const char *rank, *size, *witness;
} LAUNCHERS[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RESTART_COUNT"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL},
    {"PMI_RANK", "PMI_SIZE", NULL},
    {"PMI_ID", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"PMIX_RANK", NULL, NULL},
    {"PALS_RANKID", "PMI_SIZE", NULL},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", NULL},
    {"ALPS_APP_PE", "PMI_SIZE", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
};

static struct iotide_rank_place first_place(char *const *environment, size_t from)
{
    for (size_t i = from; i < IOTIDE_COUNT_OF(LAUNCHERS); i++) {
        const char *size_name = LAUNCHERS[i].size, *witness = LAUNCHERS[i].witness;
        int64_t rank = number_in(environment, LAUNCHERS[i].rank);
        if (rank < 0)
            continue;
        int64_t size = size_name ? number_in(environment, size_name) : -1;
        if (size >= 0 || !witness || number_in(environment, witness) >= 0)
            return (struct iotide_rank_place){rank, size, (uint8_t)(i + 1)};
    }
    return (struct iotide_rank_place){-1, -1, 0};
}

/* PMIx has no variable for the size, but the launcher that serves it may have. PRRTE has none, and
 * a launcher outside it has numbered only its daemons. */
static int64_t size_under_pmix(char *const *environment, struct iotide_rank_place place)
{
    if (iotide_starts_with(iotide_variable_or_empty(environment, "PMIX_NAMESPACE"), "prte"))
        return -1;
    struct iotide_rank_place server = first_place(environment, place.launcher);
    return !server.launcher            ? number_in(environment, "SLURM_STEP_NUM_TASKS")
           : server.rank == place.rank ? server.size
                                       : -1;
}

struct iotide_rank_place iotide_launcher_place(char *const *environment)
{
    struct iotide_rank_place place = first_place(environment, 0);
    if (place.launcher && !LAUNCHERS[place.launcher - 1].size)
        place.size = size_under_pmix(environment, place);
    if (place.size <= place.rank)
        place.size = -1;
    return place;
}
