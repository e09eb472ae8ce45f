#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "collect/journal/collect.h"
#include "collect/journal/spool.h"
#include "collect/parts/parts.h"
#include "collect/recording/leftovers.h"
#include "collect/recording/log_place.h"
#include "collect/recording/profiles.h"
#include "collect/recording/setup.h"
#include "formats/format.h"

struct recovery {
    const struct iotide_arguments *arguments;
    const struct iotide_settings *settings;
    bool last_out;
    bool only_worthless; /* the tree in hand is another job's, and stays if it is worth a log */
    size_t found;
    struct iotide_recording
        *shared; /* the header of the tree in hand, as opposed to a checked copy */
    struct iotide_leftovers leftovers;
};

/* True if the file there is this job's snapshot, or was there before it and --force was given. */
static bool may_replace_log(const struct iotide_recording *tree)
{
    struct stat status;
    struct iotide_error ignored;
    if (lstat(tree->log_path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    struct iotide_job *there = iotide_job_load(tree->log_path, &ignored);
    bool is_own = there && there->start_unix_ns == tree->start_unix_ns;
    iotide_job_free(there);
    return is_own ||
           (tree->log_is_ours &&
            status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec < tree->start_unix_ns);
}

/* Where it was meant to go, unless told otherwise or another file has that name by now. */
static int choose_log(const struct recovery *recovery, struct iotide_recording *tree,
                      struct iotide_error *error)
{
    const char *output = iotide_value(recovery->arguments, "output");
    bool has_folder = iotide_flag(recovery->arguments, "log-dir");
    if (!output && !has_folder && *tree->log_path) {
        tree->log_is_ours = may_replace_log(tree);
        if (tree->log_is_ours || access(tree->log_path, F_OK) < 0)
            return 0;
    }
    tree->log_is_ours = output && iotide_flag(recovery->arguments, "force");
    if (output)
        return iotide_join(tree->log_path, sizeof tree->log_path, output)
                   ? 0
                   : iotide_fail(error, "%.800s: the path is too long", output);
    const char *folder = iotide_setting_text(has_folder ? recovery->settings : &tree->settings,
                                             IOTIDE_SETTING_LOG_DIR);
    if (iotide_default_log_path(tree, folder, tree->log_path, sizeof tree->log_path, error) < 0)
        return -1;
    /* Should we be killed, the next attempt then writes no second log. */
    if (!has_folder && recovery->shared) {
        recovery->shared->log_is_ours = false;
        memcpy(recovery->shared->log_path, tree->log_path, sizeof tree->log_path);
    }
    return 0;
}

static int write_part(struct recovery *recovery, const char *path, struct iotide_recording *tree,
                      struct iotide_job *job, struct iotide_error *error)
{
    bool names_log = tree->launch.role == IOTIDE_RECORDING_LEADS && tree->under_run;
    iotide_join(tree->path, sizeof tree->path, path);
    int result =
        recovery->only_worthless || (names_log && choose_log(recovery, tree, error) < 0) ? -1
        : iotide_order_profiles(job, iotide_profile_order_of(tree)) < 0
            ? iotide_fail_memory(error)
            : iotide_recover_part(&recovery->leftovers, tree, recovery->shared, job, error);
    iotide_job_free(job);
    return result;
}

static int write_log(struct recovery *recovery, const char *path, struct iotide_recording *tree,
                     struct iotide_error *error)
{
    struct iotide_collect_options options = {.ended_pid = recovery->last_out ? getppid() : 0,
                                             .without_trace =
                                                 iotide_flag(recovery->arguments, "no-trace")};
    struct iotide_job *job = iotide_collect(path, &options, error);
    if (!job)
        return -1;
    if (iotide_launch_has_parts(&tree->launch) && !iotide_flag(recovery->arguments, "output"))
        return write_part(recovery, path, tree, job, error);
    bool wanted = tree->under_run || iotide_is_worth_a_log(job, &tree->settings);
    (void)iotide_note_absent_under_lead(job, tree);
    int result = 0;
    if (wanted && recovery->only_worthless) {
        if (recovery->shared) /* so that it is looked at only once */
            recovery->shared->data_bytes = UINT64_MAX;
        result = -1;
    } else if (wanted &&
               (choose_log(recovery, tree, error) < 0 ||
                iotide_save_log(job, tree, tree->log_path, tree->log_is_ours, error) < 0)) {
        result = iotide_fail(
            error, "%.900s; `iotide recover --log-dir FOLDER` can write the log elsewhere",
            error->message);
    } else if (wanted && !recovery->last_out && !iotide_flag(recovery->arguments, "quiet")) {
        printf("%s\n", tree->log_path);
    }
    if (result == 0)
        iotide_write_profiles(job, iotide_profile_order_of(tree));
    for (size_t i = 0; result == 0 && i < job->notes.count; i++)
        if (job->notes.items[i].kind == IOTIDE_NOTE_LOSS)
            iotide_say("%s: %s", tree->log_path, job->notes.items[i].text);
    iotide_job_free(job);
    return result;
}

/* False if the tree is still in use. Afterwards a late child begins a tree of its own. */
static bool close_tree(struct recovery *recovery, const char *path, int folder)
{
    int lock = iotide_recording_lock_members_out(path), failure;
    if (lock == -EWOULDBLOCK)
        return false;
    bool is_over =
        !iotide_recording_has_running_journal(folder, recovery->last_out ? getppid() : 0);
    recovery->shared = is_over ? iotide_recording_open(path, false, &failure) : NULL;
    if (recovery->shared)
        recovery->shared->closed = true;
    if (lock >= 0)
        close(lock);
    return is_over;
}

static int recover_locked(struct recovery *recovery, const char *path, int folder,
                          struct iotide_error *error)
{
    if (iotide_recording_discard_if_unborn(path, folder) || !close_tree(recovery, path, folder))
        return 0;
    recovery->found++;
    if (iotide_flag(recovery->arguments, "discard") &&
        iotide_recording_discard_if_other_release(path, folder))
        return 0;
    struct iotide_recording *tree = iotide_recording_read(folder, path, error);
    struct iotide_recording *shared = recovery->shared;
    int result = tree ? 0 : -1;
    if (tree && !tree->spent && !iotide_flag(recovery->arguments, "discard"))
        result = write_log(recovery, path, tree, error);
    /* By the path that it was found under, since it may have been copied from another node. */
    if (result == 0 && shared && iotide_join(shared->path, sizeof shared->path, path)) {
        memcpy(shared->trace_path, tree->trace_path, sizeof tree->trace_path);
        iotide_recording_remove(shared);
    }
    iotide_recording_close(shared);
    free(tree);
    return result;
}

static int recover(struct recovery *recovery, const char *path, bool was_named)
{
    struct iotide_error error;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), result = 0;
    size_t found = recovery->found;
    struct stat status;
    if (folder < 0 && was_named)
        result = iotide_fail_errno(&error, path, "open");
    else if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid != geteuid())
        /* Its header says which file to replace and which folder to delete. */
        result =
            iotide_fail(&error, "%.800s: belongs to another user; recover it as that user", path);
    else if (folder >= 0 && (recovery->last_out || !iotide_recording_is_alive(path)) &&
             flock(folder, LOCK_EX) == 0)
        result = recover_locked(recovery, path, folder, &error);
    if (result == 0 && was_named && recovery->found == found)
        result = iotide_fail(&error, "%.800s: is still running, or holds no recording", path);
    if (folder >= 0)
        close(folder);
    return result < 0 ? iotide_report(&error) : IOTIDE_EXIT_DONE;
}

static bool may_be_worthless(int folder, const char *path)
{
    enum { QUICK_TO_READ = 4 << 20 };
    struct iotide_error ignored;
    struct iotide_recording *tree = iotide_recording_read(folder, path, &ignored);
    bool may_be =
        tree && !tree->under_run && !tree->has_regions &&
        !*iotide_setting_text(&tree->settings, IOTIDE_SETTING_PROFILE) &&
        !iotide_launch_has_parts(&tree->launch) && tree->spool_bytes < QUICK_TO_READ &&
        tree->data_bytes < iotide_setting_number(&tree->settings, IOTIDE_SETTING_MIN_BYTES);
    free(tree);
    return may_be;
}

/* Each preloaded command that dies of a signal leaves a tree, as in `yes | head`. Those that would
 * make no log are cleared here, a few at a time, since a program is waiting. */
static void clear_worthless_trees(struct recovery *recovery, const char *own_path)
{
    enum { MOST_AT_ONCE = 64 };
    char spool[IOTIDE_PATH_SIZE];
    struct iotide_names trees = {0};
    struct iotide_error ignored;
    iotide_join(spool, sizeof spool, own_path);
    (void)iotide_list_recordings(dirname(spool), &trees);
    recovery->only_worthless = true;
    for (size_t i = 0; i < trees.count && recovery->found < MOST_AT_ONCE; i++) {
        const char *path = trees.items[i];
        int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0)
            continue;
        if (may_be_worthless(folder, path) && !iotide_recording_is_alive(path) &&
            flock(folder, LOCK_EX | LOCK_NB) == 0)
            (void)recover_locked(recovery, path, folder, &ignored);
        close(folder);
    }
    iotide_names_free(&trees);
}

/* This process has inherited whatever limits and signal actions the program left. */
static void prepare_as_last_out(bool quiet)
{
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) == 0) {
        size.rlim_cur = size.rlim_max;
        setrlimit(RLIMIT_FSIZE, &size);
    }
    signal(SIGPIPE, SIG_IGN);
    iotide_keep_stdout_for_profiles();
    for (int fd = STDIN_FILENO; fd < STDERR_FILENO + quiet; fd++)
        dup2(open("/dev/null", O_RDWR), fd);
}

static int recover_all(void *context)
{
    struct recovery *recovery = context;
    bool all_users = iotide_flag(recovery->arguments, "all-users");
    struct iotide_names trees = {0};
    struct iotide_error error;
    int status = iotide_spool_recordings(recovery->settings, false, &trees, &error) < 0
                     ? iotide_report(&error)
                     : 0;
    for (size_t i = 0; i < trees.count; i++)
        status |= recover(recovery, trees.items[i], false);
    /* An epilog runs on every node at once, so the parts that are missing are on their way. */
    if (!iotide_flag(recovery->arguments, "discard"))
        status |= iotide_recover_leftovers(&recovery->leftovers, !all_users);
    iotide_names_free(&recovery->leftovers.parts);
    if (!status && !recovery->found && !recovery->leftovers.found && !all_users &&
        !iotide_flag(recovery->arguments, "quiet"))
        iotide_say(trees.count ? "nothing to recover: what is in the spool is still running"
                   : geteuid() == 0
                       ? "nothing to recover; --all-users looks at other users' jobs too"
                       : "nothing to recover");
    iotide_names_free(&trees);
    return status;
}

static int run(const struct iotide_arguments *arguments)
{
    struct recovery recovery = {arguments, iotide_command_settings(arguments),
                                .last_out = iotide_flag(arguments, "last-out")};
    if (!recovery.settings)
        return IOTIDE_EXIT_USAGE;
    recovery.leftovers =
        (struct iotide_leftovers){.arguments = arguments, .settings = recovery.settings};
    bool all_users = iotide_flag(arguments, "all-users");
    if (all_users && (arguments->operand_count || iotide_flag(arguments, "output")))
        return iotide_usage_error(arguments->command, "--all-users takes no RECORDING or --output");
    signal(SIGXFSZ, SIG_IGN);
    if (recovery.last_out)
        prepare_as_last_out(iotide_flag(arguments, "quiet"));
    if (!arguments->operand_count)
        return all_users ? iotide_as_each_user(recovery.settings, recover_all, &recovery)
                         : recover_all(&recovery);
    int status = IOTIDE_EXIT_DONE;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        int joined = iotide_recover_named_parts(&recovery.leftovers, path);
        status |= joined >= 0 ? joined : recover(&recovery, path, !recovery.last_out);
    }
    iotide_names_free(&recovery.leftovers.parts);
    if (recovery.last_out && status == IOTIDE_EXIT_DONE)
        clear_worthless_trees(&recovery, arguments->operands[0]);
    return status;
}

static const struct iotide_option OPTIONS[] = {
    {"log-dir", NULL, "FOLDER", "write the logs here, not where they were meant to go"},
    {"output", "o", "LOG", "the log of a single recording"},
    {"force", "f", NULL, "replace LOG if it exists"},
    {"spool", NULL, "FOLDER", "look here (default /dev/shm)"},
    {"no-trace", NULL, NULL, "give up a trace that is damaged or too large, and keep the counters"},
    {"all-users", NULL, NULL, "as root, act for each user in turn; for a job epilog"},
    {"discard", NULL, NULL, "delete the journals and write no log"},
    {"quiet", "q", NULL, "do not list the logs"},
    {"last-out", NULL, NULL, "used by the recorder, when a preloaded tree ends"},
    {0},
};

const struct iotide_command iotide_command_recover = {
    .name = "recover",
    .operands = "[RECORDING...]",
    .purpose = "Write the logs of jobs that were killed",
    .details = "Turns the journals that are left in this node's spool into logs, lists those,\n"
               "and then removes the journals. Jobs that are still running are left alone.\n"
               "RECORDING is a folder of the spool, as `iotide doctor` lists them, or a parallel\n"
               "job's folder of parts. Parts in the log folder are merged, whatever they lack.\n",
    .examples = "  iotide recover\n"
                "  iotide recover --log-dir ~/logs\n",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .run = run,
};
