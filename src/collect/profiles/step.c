/* step.c: writes the profile that a running process asks for, from a snapshot of its journal. */
#include <stdlib.h>
#include <unistd.h>

#include "collect/journal/spool.h"
#include "collect/profiles/profiles.h"
#include "collect/state_machine.h"
#include "spool/profile_step.h"

enum word { STEP, RECORDING, JOURNAL, WINDOW, CONFIG, KEY, RANK, SIZE };

/* Gives the job its one process's command and times: the recording may be a longer script's. */
static void make_job_of_process(struct iotide_job *job, char **words)
{
    struct iotide_process *process = job->processes.items;
    job->command = process->command;
    job->start_unix_ns += (int64_t)(process->start_s * 1e9);
    job->wall_s = (process->end_s >= 0 ? process->end_s : job->wall_s) - process->start_s;
    for (size_t i = 0; i < job->regions.blocks.count; i++)
        job->regions.blocks.items[i].start_s -= process->start_s;
    process->start_s = 0;
    process->end_s = job->wall_s;
    process->rank = strtoll(words[RANK], NULL, 10);
    job->rank_count = strtoll(words[SIZE], NULL, 10);
    if (job->rank_count <= process->rank)
        job->rank_count = process->rank + 1;
}

/* A directory that all nodes share: the first recipe's outdir if that is absolute, else the log's.
 */
static const char *shared_directory(const struct iotide_config *config,
                                    const struct iotide_recording *recording)
{
    const char *outdir = config->recipes.items[0].values[IOTIDE_CALI_OPTION_OUTDIR];
    return outdir && *outdir == '/' && !strchr(outdir, '%') && access(outdir, W_OK) == 0
               ? outdir
               : iotide_setting_text(&recording->settings, IOTIDE_SETTING_LOG_DIR);
}

/* Submits the job as one rank's part of a parallel job that wants no log. May take over the job. */
static int submit_part(struct iotide_job **job, const struct iotide_config *config,
                       struct iotide_profile_request request, char **words,
                       struct iotide_error *error)
{
    int directory = iotide_open_directory(words[RECORDING]);
    if (directory < 0)
        return iotide_fail_errno(error, words[RECORDING], "open");
    struct iotide_recording *recording = iotide_recording_read(directory, words[RECORDING], error);
    close(directory);
    if (!recording)
        return -1;
    struct iotide_collect_context context = {
        .request.driver = IOTIDE_BY_PROFILE, .recording = recording, .job = *job};
    *job = NULL;
    recording->log_is_ours = false;
    recording->launch = (struct iotide_launch){.role = IOTIDE_RECORDING_IS_RANK,
                                               .rank = context.job->processes.items[0].rank,
                                               .size = context.job->rank_count};
    iotide_join(recording->launch.key, sizeof recording->launch.key, words[KEY]);
    const char *stem =
        iotide_path_of(shared_directory(config, recording), "/" IOTIDE_PARTS_UNNAMED);
    iotide_launch_place(&recording->launch, stem);
    int result = 0;
    if (recording->launch.role == IOTIDE_RECORDING_ALONE)
        result = iotide_fail(error, "%.800s: the path is too long", stem);
    else if (iotide_attach_profile_request(context.job, request) < 0)
        result = iotide_fail_memory(error);
    else if (iotide_collect_from(&context, IOTIDE_COLLECT_STAGING) == IOTIDE_COLLECT_FAILED)
        result = iotide_fail(error, "%s", context.error.message);
    iotide_collect_context_free(&context);
    return result;
}

static int flush(struct iotide_job **job, char **words, struct iotide_error *error)
{
    char directory[IOTIDE_PATH_SIZE];
    struct iotide_profile_request request = {
        words[CONFIG], getcwd(directory, sizeof directory) ? directory : "", .without_log = true};
    struct iotide_config config = {0};
    if (!strcmp(words[STEP], IOTIDE_STEP_FLUSH_SETTING) &&
        !iotide_profile_setting_is_valid(request.config, !strcmp(words[RANK], "0")))
        return 0;
    int result = iotide_config_add(&config, request.config, error);
    if (result == 0 && *words[WINDOW])
        result = iotide_window_apply(words[WINDOW], *job,
                                     strcmp(words[STEP], IOTIDE_STEP_FLUSH_STOPPED) != 0, error);
    bool joins = false;
    for (size_t i = 0; i < config.recipes.count; i++)
        joins |= iotide_recipe_joins_ranks(&config.recipes.items[i]);
    make_job_of_process(*job, words);
    if (result == 0 && joins && *words[KEY])
        result = submit_part(job, &config, request, words, error);
    else if (result == 0)
        iotide_write_profiles(*job, request);
    iotide_config_free(&config);
    return result;
}

int iotide_profile_step(char **words, struct iotide_error *error)
{
    bool is_start = !strcmp(words[STEP], IOTIDE_STEP_START);
    struct iotide_collect_options options = {
        .is_snapshot = true, .without_trace = true, .only_journal = words[JOURNAL]};
    struct iotide_job *job = iotide_collect(words[RECORDING], &options, error);
    int result =
        !job ? -1
        : !job->processes.count
            ? iotide_fail(error, "%.800s: this process has no journal there", words[RECORDING])
        : is_start || !strcmp(words[STEP], IOTIDE_STEP_STOP)
            ? iotide_window_add(words[WINDOW], job, is_start ? -1 : 1, error)
            : flush(&job, words, error);
    iotide_job_free(job);
    return result;
}
