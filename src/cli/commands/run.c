#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/report/output.h"
#include "cli/view.h"
#include "collect/parts/parts.h"
#include "collect/recording/joining.h"
#include "collect/recording/log_place.h"
#include "collect/recording/preload.h"
#include "collect/recording/profiles.h"
#include "collect/recording/rank_guard.h"
#include "collect/recording/setup.h"
#include "collect/recording/supervisor.h"
#include "output/summary/summary.h"
#include "schema/journal_regions.h"
#include "spool/warning.h"

struct recording {
    struct iotide_recording *tree;
    struct iotide_supervisor supervisor;
    struct iotide_view view;
    const char *report; /* may be NULL */
    bool quiet, snapshot_failed;
    bool is_only_a_part; /* another process writes the log, and tells of it */
};

/* The job becomes the whole one if it is this process that writes the log. */
static int hand_over(struct recording *recording, struct iotide_job **job,
                     struct iotide_error *error)
{
    struct iotide_recording *tree = recording->tree;
    struct iotide_joining joining = {.settings = &tree->settings, .replace = tree->log_is_ours};
    if (iotide_order_profiles(*job, iotide_profile_order_of(tree)) < 0)
        return iotide_fail_memory(error);
    int result = iotide_hand_over(&joining, tree, tree, *job, error);
    recording->is_only_a_part = !joining.whole;
    if (joining.whole) {
        iotide_job_free(*job);
        *job = joining.whole;
        iotide_join(tree->log_path, sizeof tree->log_path, joining.log);
    }
    return result;
}

static int write_job(struct recording *recording, struct iotide_job **job, bool is_last,
                     struct iotide_error *error)
{
    struct iotide_recording *tree = recording->tree;
    if (is_last && iotide_launch_has_parts(&tree->launch))
        return hand_over(recording, job, error);
    if (tree->launch.role == IOTIDE_RECORDING_IS_RANK)
        return tree->launch.handed_over ? 0 : iotide_save_rank_snapshot(tree, *job, error);
    if (is_last && iotide_note_absent_under_lead(*job, tree) < 0)
        return iotide_fail_memory(error);
    if (iotide_save_log(*job, tree, tree->log_path, tree->log_is_ours, error) < 0)
        return -1;
    tree->log_is_ours = true;
    if (is_last)
        iotide_write_profiles(*job, iotide_profile_order_of(tree));
    return 0;
}

static struct iotide_job *save(struct recording *recording, struct iotide_collect_options options,
                               struct iotide_error *error)
{
    struct iotide_recording *tree = recording->tree;
    options.sightings = recording->supervisor.sightings.items;
    options.sighting_count = recording->supervisor.sightings.count;
    struct iotide_job *job = iotide_collect(tree->path, &options, error);
    if (job &&
        write_job(recording, &job, !options.is_snapshot && !options.without_trace, error) == 0)
        return job;
    iotide_job_free(job);
    return NULL;
}

static void snapshot(struct recording *recording, bool with_trace)
{
    struct iotide_error error;
    struct iotide_job *job = save(
        recording,
        (struct iotide_collect_options){.is_snapshot = true, .without_trace = !with_trace}, &error);
    if (!job && !recording->snapshot_failed)
        iotide_say("no snapshot: %s", error.message);
    recording->snapshot_failed |= !job;
    iotide_job_free(job);
}

static void follow(struct recording *recording)
{
    const struct iotide_settings *settings = &recording->tree->settings;
    uint64_t interval = iotide_setting_number(settings, IOTIDE_SETTING_SNAPSHOT_SECONDS);
    bool trace_is_due = false, told_to_end = false;
    enum iotide_supervisor_event event;
    /* SIGKILL may follow SIGTERM soon. So the counters are saved at once, and a trace, which takes
     * longer, if the command is still there a second later. */
    while ((event = iotide_supervisor_wait(&recording->supervisor, trace_is_due ? 1 : interval)) !=
           IOTIDE_COMMAND_ENDED) {
        snapshot(recording, told_to_end);
        trace_is_due = event == IOTIDE_TOLD_TO_END && !told_to_end &&
                       iotide_setting_number(settings, IOTIDE_SETTING_TRACE);
        told_to_end |= event == IOTIDE_TOLD_TO_END;
    }
}

static void tell_of(const struct recording *recording, const struct iotide_job *job)
{
    const struct iotide_recording *tree = recording->tree;
    if (recording->quiet) {
        if (tree->shortage && iotide_job_is_complete(job))
            iotide_say("%s, so the log lacks some detail", iotide_shortage_str(tree->shortage));
        for (size_t i = 0; i < job->notes.count; i++)
            if (job->notes.items[i].kind == IOTIDE_NOTE_LOSS ||
                iotide_starts_with(job->notes.items[i].text, IOTIDE_MISMATCH_WORDS))
                iotide_say("%s", job->notes.items[i].text);
        return;
    }
    /* A duplicate with a buffer, so that the summary is not torn by other ranks' output. */
    struct iotide_screen screen = recording->view.screen;
    screen.out = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (screen.out) {
        setvbuf(screen.out, NULL, _IOFBF, BUFSIZ);
        if (iotide_print_job_summary(&screen, job) < 0)
            iotide_report_memory();
        fputc('\n', screen.out);
        fclose(screen.out);
    }
    iotide_say("the log is %s", tree->log_path);
    iotide_mention_stale_recordings(&tree->settings);
}

/* From the log, as a job that was just collected may have lost its trace with the spool. */
static void write_report(const struct recording *recording)
{
    const char *log = recording->tree->log_path;
    struct iotide_error error;
    struct iotide_job *job =
        iotide_job_load_with(&log, 1, &(struct iotide_load_options){0}, &error);
    if (!job || iotide_deliver_job(job, (struct iotide_job_story){.input = log}, recording->report,
                                   recording->quiet, &error) < 0)
        iotide_say("no report: %s", error.message);
    iotide_job_free(job);
}

static void finish(struct recording *recording)
{
    struct iotide_supervisor *supervisor = &recording->supervisor;
    struct iotide_error error;
    bool all_ended = iotide_supervisor_wait_for_stragglers(supervisor);
    struct iotide_collect_options options = {
        .has_stragglers = !all_ended,
        .kernel = supervisor->has_kernel && all_ended ? &supervisor->kernel : NULL};
    struct iotide_job *job = save(recording, options, &error);
    recording->tree->launch.unguarded = true;
    if (!job) {
        iotide_say("%s; `iotide recover --log-dir FOLDER` can write the log later", error.message);
        /* The node may be wiped before anyone does, and the counters alone may fit. */
        options.without_trace = true;
        if (iotide_setting_number(&recording->tree->settings, IOTIDE_SETTING_TRACE))
            iotide_job_free(save(recording, options, &error));
        return;
    }
    iotide_recording_remove(recording->tree);
    if (!recording->is_only_a_part)
        tell_of(recording, job);
    iotide_job_free(job);
    if (!recording->is_only_a_part && recording->report)
        write_report(recording);
}

static int choose_log(struct iotide_recording *tree, const struct iotide_arguments *arguments,
                      struct iotide_error *error)
{
    char *path = tree->log_path;
    const char *given = iotide_value(arguments, "output");
    if (!given) {
        const char *folder = iotide_setting_text(&tree->settings, IOTIDE_SETTING_LOG_DIR);
        return iotide_default_log_path(tree, folder, path, sizeof tree->log_path, error) < 0
                   ? -1
                   : iotide_check_log_path(path, false, error);
    }
    tree->log_is_ours = iotide_flag(arguments, "force");
    /* Absolute, since `recover` may have to write it from elsewhere. */
    if (iotide_path_absolute(path, sizeof tree->log_path, given) < 0)
        return iotide_fail(error, "%.800s: the log's path is too long", given);
    iotide_launch_place(&tree->launch, path);
    if (tree->log_is_ours && iotide_links_to_parts(path) && access(tree->launch.parts, F_OK) < 0)
        unlink(path);
    /* A rank that has ended already may have put a link there. */
    return iotide_check_log_path(given, tree->log_is_ours, error) < 0 &&
                   access(tree->launch.parts, F_OK) < 0
               ? -1
               : 0;
}

/* Otherwise the next file opened here would become a standard stream. The command finds it closed.
 */
static void occupy_closed_streams(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

static int run_unrecorded(const struct iotide_arguments *arguments, const char *why)
{
    iotide_warn(why, "; running ", arguments->operands[0], " without recording");
    setenv(IOTIDE_RECORDING_VARIABLE, IOTIDE_RECORDING_OFF, 1);
    return iotide_exec_command(arguments->operands);
}

static int run(const struct iotide_arguments *arguments)
{
    struct recording recording = {.quiet = iotide_flag(arguments, "quiet"),
                                  .report = iotide_value(arguments, "report")};
    const struct iotide_settings *settings = iotide_command_settings(arguments);
    if (!settings || !iotide_view_choose(arguments, stderr, &recording.view) ||
        (recording.report && !iotide_report_name_is_good(arguments, recording.report)))
        return IOTIDE_EXIT_USAGE;
    if (recording.report && iotide_flag(arguments, "rank-logs"))
        return iotide_usage_error(arguments->command,
                                  "--report needs one log, and not --rank-logs");
    occupy_closed_streams();
    iotide_warn_of_settings(settings);
    struct iotide_error error;
    char library[IOTIDE_PATH_SIZE], **command = arguments->operands;
    if (iotide_find_library(library, sizeof library, &error) < 0 ||
        (recording.report &&
         iotide_doc_check_path(recording.report, iotide_flag(arguments, "force"), &error) < 0))
        return iotide_report(&error);
    struct iotide_recording *tree = recording.tree = iotide_recording_create(
        settings, true, command[0], command, environ, error.message, sizeof error.message);
    if (!tree)
        return run_unrecorded(arguments, error.message);
    iotide_profile_setting_is_valid(iotide_setting_text(settings, IOTIDE_SETTING_PROFILE),
                                    tree->launch.rank <= 0);
    iotide_guard_rank(tree);
    flock(open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX);

    int status = choose_log(tree, arguments, &error) < 0 ||
                         iotide_preload_into_children(tree, library, &error) < 0
                     ? iotide_report(&error)
                     : iotide_supervisor_start(&recording.supervisor, tree, command);
    if (status != 0) {
        free(recording.supervisor.sightings.items);
        iotide_recording_remove(tree);
        return status;
    }
    follow(&recording);
    finish(&recording);
    return iotide_supervisor_end_alike(&recording.supervisor);
}

static const struct iotide_option OPTIONS[] = {
    {"output", "o", "LOG", "the log (default: a new name in the log folder)"},
    {"report", NULL, "FILE", "also write a report, as .html or .pdf"},
    {"force", "f", NULL, "replace LOG and FILE if they exist"},
    {"log-dir", NULL, "FOLDER", "the log folder (default: this one)"},
    {"quiet", "q", NULL, "print no summary, only warnings"},
    {"include", NULL, "PATTERN",
     "record only these paths; may be repeated. One that names a system folder unfolds it"},
    {"exclude", NULL, "PATTERN", "do not record these paths; may be repeated"},
    {"trace", NULL, NULL, "keep every operation too"},
    {"trace-files", NULL, "PATTERN", "trace only these paths"},
    {"trace-ranks", NULL, "RANKS", "trace only these ranks, as in 0,4-7"},
    {"trace-limit", NULL, "SIZE",
     "the most disk that the trace may take while the job runs (default 16G)"},
    {"meta", NULL, "KEY=VALUE", "describe the run in its log; may be repeated"},
    {"mpi-regions", NULL, NULL, "make each MPI call a region"},
    {"profile", NULL, "RECIPES", "also write Caliper's profiles; see `iotide help spot`"},
    {"job-id", NULL, "ID", "the job's id, in place of the batch system's"},
    {"rank-logs", NULL, NULL, "under a parallel launcher, write a log for each rank"},
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_command_run = {
    .name = "run",
    .operands = "-- COMMAND...",
    .purpose = "Record a command and all that it starts",
    .details = "Writes one log, prints a summary on stderr, and exits as COMMAND did. A pattern\n"
               "is a path, with * and ? as wildcards, and covers what is under it; one with no\n"
               "leading slash may begin at any folder. `iotide doctor` shows the other settings.\n",
    .examples = "  iotide run -- tar cf x.tar some/folder\n"
                "  iotide run -o sort.iotide -- sh -c 'zcat in.gz | sort >out'\n"
                "  iotide run --trace --exclude '*.pyc' -- python train.py\n",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options_end_at_operand = true,
    .run = run,
};
