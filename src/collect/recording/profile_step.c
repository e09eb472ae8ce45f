/* profile_step.c: what the command does for a process that wants a profile of itself. */
#include "spool/profile_step.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "collect/journal/collect.h"
#include "collect/journal/spool.h"
#include "collect/recording/joining.h"
#include "collect/recording/profiles.h"

enum word { STEP, TREE, JOURNAL, WINDOW, CONFIG, KEY, RANK, SIZE, WORD_COUNT };

/* The tree may be a script's, which has run longer and has other programs in it. */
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

/* A folder that all nodes share: that of the first profile if it is named in full, else the log's.
 */
static const char *meeting_place(const struct iotide_config *config,
                                 const struct iotide_recording *tree)
{
    const char *outdir = config->recipes.items[0].values[IOTIDE_CALI_OPTION_OUTDIR];
    return outdir && *outdir == '/' && !strchr(outdir, '%') && access(outdir, W_OK) == 0
               ? outdir
               : iotide_setting_text(&tree->settings, IOTIDE_SETTING_LOG_DIR);
}

/* As one rank's part of a job that wants no log. */
static int hand_over(struct iotide_job *job, const struct iotide_config *config,
                     struct iotide_profile_order order, char **words, struct iotide_error *error)
{
    int folder = open(words[TREE], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return iotide_fail_errno(error, words[TREE], "open");
    struct iotide_recording *tree = iotide_recording_read(folder, words[TREE], error);
    close(folder);
    if (!tree)
        return -1;
    struct iotide_joining joining = {.settings = &tree->settings};
    char stem[IOTIDE_PATH_SIZE];
    tree->launch = (struct iotide_launch){.role = IOTIDE_RECORDING_IS_RANK,
                                          .rank = job->processes.items[0].rank,
                                          .size = job->rank_count};
    iotide_join(tree->launch.key, sizeof tree->launch.key, words[KEY]);
    iotide_join(stem, sizeof stem, meeting_place(config, tree), "/" IOTIDE_PARTS_UNNAMED);
    iotide_launch_place(&tree->launch, stem);
    int result = tree->launch.role == IOTIDE_RECORDING_ALONE
                     ? iotide_fail(error, "%.800s: the path is too long", stem)
                 : iotide_order_profiles(job, order) < 0
                     ? iotide_fail_memory(error)
                     : iotide_hand_over(&joining, tree, NULL, job, error);
    iotide_job_free(joining.whole);
    free(tree);
    return result;
}

static int flush(struct iotide_job *job, char **words, struct iotide_error *error)
{
    char folder[IOTIDE_PATH_SIZE];
    struct iotide_profile_order order = {words[CONFIG], getcwd(folder, sizeof folder) ? folder : "",
                                         .without_log = true};
    struct iotide_config config = {0};
    if (!strcmp(words[STEP], IOTIDE_STEP_FLUSH_SETTING) &&
        !iotide_profile_setting_is_valid(order.config, !strcmp(words[RANK], "0")))
        return 0;
    int result = iotide_config_add(&config, order.config, error);
    if (result == 0 && *words[WINDOW])
        result = iotide_window_apply(words[WINDOW], job,
                                     strcmp(words[STEP], IOTIDE_STEP_FLUSH_STOPPED) != 0, error);
    bool joins = false;
    for (size_t i = 0; i < config.recipes.count; i++)
        joins |= iotide_recipe_joins_ranks(&config.recipes.items[i]);
    make_job_of_process(job, words);
    if (result == 0 && joins && *words[KEY])
        result = hand_over(job, &config, order, words, error);
    else if (result == 0)
        iotide_write_profiles(job, order);
    iotide_config_free(&config);
    return result;
}

int iotide_run_as_profile_step(const char *name, char **words)
{
    for (int i = 0; i < WORD_COUNT; i++) {
        if (!words[i]) {
            iotide_say("%s is only for the recorder to run", name);
            return IOTIDE_EXIT_USAGE;
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct iotide_error error;
    bool is_start = !strcmp(words[STEP], IOTIDE_STEP_START);
    struct iotide_collect_options options = {
        .is_snapshot = true, .without_trace = true, .only_journal = words[JOURNAL]};
    struct iotide_job *job = iotide_collect(words[TREE], &options, &error);
    int result = !job ? -1
                 : !job->processes.count
                     ? iotide_fail(&error, "%.800s: this process has no journal there", words[TREE])
                 : is_start || !strcmp(words[STEP], IOTIDE_STEP_STOP)
                     ? iotide_window_add(words[WINDOW], job, is_start ? -1 : 1, &error)
                     : flush(job, words, &error);
    iotide_job_free(job);
    if (result < 0)
        iotide_say("no profile: %s", error.message);
    return result < 0 ? IOTIDE_EXIT_FAILED : IOTIDE_EXIT_DONE;
}
