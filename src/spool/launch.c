/* launch.c: works out a recording's role in a parallel job, and the key that its ranks share. */
#include "spool/launch.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include "base/fixed_text.h"
#include "base/hash.h"
#include "base/sys.h"
#include "spool/batch.h"
#include "spool/pals.h"
#include "spool/private_directory.h"
#include "spool/recording.h"

void iotide_host_name(char name[IOTIDE_HOST_SIZE])
{
    struct utsname system = {0};
    iotide_sys(SYS_uname, &system);
    iotide_join(name, IOTIDE_HOST_SIZE, system.nodename);
}

void iotide_key_text(uint64_t hash, char key[IOTIDE_KEY_LENGTH + 1])
{
    for (int i = 0; i < IOTIDE_KEY_LENGTH; i++, hash >>= 4)
        key[i] = "0123456789abcdef"[hash & 15];
    key[IOTIDE_KEY_LENGTH] = '\0';
}

/* Hashes the text into the key. False for empty text. */
static bool mix(uint64_t *key, const char *text)
{
    *key = iotide_hash_word(*key ^ iotide_hash_bytes(text, strlen(text)));
    return *text != '\0';
}

static bool mix_torchrun(uint64_t *key, char *const *environment)
{
    const char *id = iotide_variable_or_empty(environment, "TORCHELASTIC_RUN_ID");
    char directory[IOTIDE_PARTS_PATH_SIZE] = "";
    /* On one node, the agent's own DIRECTORY/attempt_N/RANK/error.json tells launches apart. */
    if (strcmp(iotide_variable_or_empty(environment, "LOCAL_WORLD_SIZE"),
               iotide_variable_or_empty(environment, "WORLD_SIZE")) == 0)
        iotide_join(directory, sizeof directory,
                    iotide_variable_or_empty(environment, "TORCHELASTIC_ERROR_FILE"));
    char *attempt = strstr(directory, "/attempt_");
    if (!attempt)
        return *id && strcmp(id, "none") != 0 && mix(key, id);
    *attempt = '\0';
    return mix(key, directory);
}

/* MPICH's Hydra sets no variable that names a launch. But the far end of PMI_FD is its proxy, and
 * every proxy of a launch is given the same address to report to. */
static bool mix_hydra(uint64_t *key, char *const *environment)
{
    uint64_t fd;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (!iotide_parse_decimal(iotide_variable_or_empty(environment, "PMI_FD"), &fd) ||
        iotide_sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
        return false;
    char path[48], words[1024];
    iotide_join(path, sizeof path, "/proc/", iotide_decimal(peer.pid), "/cmdline");
    long length = iotide_sys_read_text(path, words, sizeof words);
    bool found = false;
    for (const char *word = words, *before = ""; word - words < length;
         before = word, word = iotide_next_item(word))
        if (strcmp(before, "--control-port") == 0 || (found && strcmp(before, "--pgid") == 0))
            found |= mix(key, word);
    return found;
}

static bool mix_pmix(uint64_t *key, char *const *environment)
{
    /* Open MPI 4's namespace has only 16 bits that vary. */
    mix(key, iotide_variable_or_empty(environment, "OMPI_MCA_orte_precondition_transports"));
    return mix(key, iotide_variable_or_empty(environment, "PMIX_NAMESPACE"));
}

/* The innermost launcher that names its launch decides: Open MPI's ranks on the first node, for
 * example, are in no Slurm step while the others are. False if nothing names it. */
static bool find_key(const struct iotide_recording *recording, char *const *environment,
                     uint64_t *key)
{
    *key = (uint64_t)recording->launch.size << 32 | recording->uid;
    mix(key, iotide_variable_or_empty(environment, "SLURM_RESTART_COUNT"));
    mix(key, iotide_variable_or_empty(environment, "TORCHELASTIC_RESTART_COUNT"));
    bool has_job = mix(key, recording->batch_id);
    /* A batch job may hold many launches. Without a size to tell when one is over, its id would
     * join them all; only Flux's id and the user's own name a single launch. */
    bool job_names_launch = recording->launch.size > 0 ||
                            *iotide_setting_text(&recording->settings, IOTIDE_SETTING_JOB_ID) ||
                            iotide_variable(environment, "FLUX_TASK_RANK");
    return mix_torchrun(key, environment) || mix_hydra(key, environment) ||
           mix(key, iotide_variable_or_empty(environment, "I_MPI_HYDRA_UUID")) ||
           mix_pmix(key, environment) ||
           mix(key, iotide_variable_or_empty(environment, "PALS_APID")) ||
           mix(key, iotide_variable_or_empty(environment, "ALPS_APP_ID")) ||
           mix(key, recording->launch.step) || (has_job && job_names_launch);
}

static void place(struct iotide_launch *launch, const char *stem, const char *more)
{
    if (!iotide_join(launch->parts, sizeof launch->parts, stem, more, ".", launch->key,
                     IOTIDE_PARTS_SUFFIX) ||
        strlen(iotide_base_name(launch->parts)) > 255)
        launch->role = IOTIDE_RECORDING_ALONE;
}

void iotide_launch_place(struct iotide_launch *launch, const char *log)
{
    place(launch, log, "");
}

static void describe_step(struct iotide_launch *launch, char *const *environment)
{
    const char *restarts = iotide_variable_or_empty(environment, "TORCHELASTIC_RESTART_COUNT");
    iotide_join(launch->step, sizeof launch->step,
                iotide_variable_or_empty(environment, "SLURM_STEP_ID"));
    iotide_join(launch->attempt, sizeof launch->attempt,
                *restarts ? restarts
                          : iotide_variable_or_empty(environment, "SLURM_RESTART_COUNT"));
    iotide_join(launch->array_job, sizeof launch->array_job,
                iotide_variable_or_empty(environment, "SLURM_ARRAY_JOB_ID"));
    iotide_join(launch->array_task, sizeof launch->array_task,
                iotide_variable_or_empty(environment, "SLURM_ARRAY_TASK_ID"));
}

void iotide_launch_describe(struct iotide_recording *recording, char *const *environment)
{
    struct iotide_launch *launch = &recording->launch;
    struct iotide_rank_place first = iotide_launcher_place(environment);
    if (first.size < 0)
        first.size = iotide_pals_size(environment, first.rank);
    launch->rank = first.rank;
    launch->size = first.size;
    if (*recording->batch_id || first.rank >= 0)
        describe_step(launch, environment);
    uint64_t key = (uint64_t)iotide_unix_ns();
    /* A command typed into a step's terminal (srun --pty) is not run by the step's other tasks. */
    if (first.rank < 0 || first.size == 1 || iotide_variable(environment, "SLURM_PTY_PORT")) {
        launch->role = IOTIDE_RECORDING_LEADS;
        mix(&key, recording->boot_id);
        mix(&key, recording->path);
    } else if (!iotide_setting_number(&recording->settings, IOTIDE_SETTING_RANK_LOGS) &&
               find_key(recording, environment, &key)) {
        launch->role = IOTIDE_RECORDING_IS_RANK;
    }
    iotide_key_text(key, launch->key);
    place(launch, iotide_setting_text(&recording->settings, IOTIDE_SETTING_LOG_DIR),
          "/" IOTIDE_PARTS_UNNAMED);
}

void iotide_launch_follow(struct iotide_launch *launch, const char *lead)
{
    char host[IOTIDE_HOST_SIZE], mark[IOTIDE_PARTS_PATH_SIZE + 2 * IOTIDE_HOST_SIZE];
    launch->role = IOTIDE_RECORDING_FOLLOWS;
    iotide_join(launch->parts, sizeof launch->parts, strchr(lead, ':') + 1);
    iotide_host_name(host);
    iotide_join(mark, sizeof mark, launch->parts, "/" IOTIDE_PARTS_AWAITED, host);
    if (!iotide_private_directory_prepare(launch->parts)) {
        int fd = iotide_sys_open(mark, O_WRONLY | O_CREAT | O_EXCL);
        if (fd >= 0)
            iotide_sys_close(fd);
    }
}

void iotide_launch_lead_value(const struct iotide_launch *launch, char *out, uint64_t size)
{
    char host[IOTIDE_HOST_SIZE];
    *out = '\0';
    if (launch->role != IOTIDE_RECORDING_LEADS)
        return;
    iotide_host_name(host);
    iotide_join(out, size, host, ":", launch->parts);
}

const char *iotide_distant_lead(char *const *environment)
{
    const char *lead = iotide_variable_or_empty(environment, IOTIDE_LEAD_VARIABLE),
               *colon = strchr(lead, ':');
    if (!colon || colon[1] != '/' || strlen(colon) > IOTIDE_PARTS_PATH_SIZE)
        return NULL;
    char host[IOTIDE_HOST_SIZE];
    iotide_host_name(host);
    return iotide_starts_with(lead, host) && lead + strlen(host) == colon ? NULL : lead;
}

bool iotide_parts_are_own(const char *parts)
{
    struct stat status;
    return iotide_sys_lstat(parts, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == (uid_t)iotide_sys(SYS_geteuid);
}

bool iotide_launch_has_parts(const struct iotide_launch *launch)
{
    return launch->role == IOTIDE_RECORDING_LEADS ? iotide_parts_are_own(launch->parts)
                                                  : launch->role != IOTIDE_RECORDING_ALONE;
}
