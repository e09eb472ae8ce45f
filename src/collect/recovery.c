/* recovery.c: runs the state machine on what killed or preloaded jobs have left.
 *
 * A header or a link says which file to replace and which directory to delete, so nothing that
 * belongs to another user is recovered. Root acts for a user only after taking that user's ids.
 */
#include "collect/recovery.h"

#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/notify.h"
#include "base/output_file.h"
#include "collect/journal/spool.h"
#include "collect/merge/merge.h"
#include "collect/profiles/profiles.h"
#include "formats/parts/parts.h"
#include "spool/private_directory.h"

/* Prints a message and yields -1. */
#define complain(...) (iotide_notify(__VA_ARGS__), -1)

static void remember(struct iotide_names *paths, const char *path)
{
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], path) == 0)
            return;
    (void)iotide_names_add(paths, path);
}

/* Notes where an earlier attempt, which was killed, may have been writing. */
static void remember_directories(struct iotide_recovery *recovery,
                                 const struct iotide_collect_context *context)
{
    char planned[PATH_MAX] = "";
    if (context->shared) /* the job may have left this text without an end */
        snprintf(planned, sizeof planned, "%.*s", (int)sizeof context->shared->log_path - 1,
                 context->shared->log_path);
    const char *const paths[] = {planned, context->log, context->parts};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(paths); i++)
        if (*paths[i])
            remember(&recovery->directories, dirname(iotide_path_of(paths[i])));
    if (iotide_parts_are_own(context->parts))
        remember(&recovery->directories, context->parts);
}

static void remove_leftovers_in(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        if (!iotide_is_hidden_parts_name(name))
            iotide_output_remove_if_abandoned(dirfd(directory), name);
        else if (iotide_parts_are_own(iotide_path_of(path, "/", name)))
            iotide_parts_remove_hidden(iotide_path_of(path, "/", name));
    }
    closedir(directory);
}

/* Removes the temporary files and half-deleted parts directories of processes that were killed. */
static void remove_leftovers(struct iotide_recovery *recovery)
{
    for (size_t i = 0; i < recovery->directories.count; i++)
        remove_leftovers_in(recovery->directories.items[i]);
    iotide_names_free(&recovery->directories);
}

/* Runs the state machine, lists the log, reports its losses or the failure, and frees the context.
 */
static int drive(struct iotide_recovery *recovery, struct iotide_collect_context *context,
                 enum iotide_collect_state first)
{
    context->request = recovery->request;
    enum iotide_collect_state last = iotide_collect_from(context, first);
    recovery->found +=
        first == IOTIDE_COLLECT_LOCKING ? last != IOTIDE_COLLECT_SKIPPED : context->logged != NULL;
    if (context->recording && iotide_parts_resolve(context->planned_parts))
        remember(&recovery->parts, context->planned_parts);
    /* A preloaded job's last process follows no kill, and must not wait for a long listing. */
    if (recovery->request.driver == IOTIDE_BY_RECOVER ||
        (context->recording && context->recording->under_run))
        remember_directories(recovery, context);
    if (context->logged && recovery->request.driver == IOTIDE_BY_RECOVER && !recovery->quiet)
        printf("%s\n", context->log);
    const struct iotide_job *job = context->logged;
    for (size_t i = 0; job && i < job->notes.count; i++)
        if (job->notes.items[i].kind == IOTIDE_NOTE_LOSS)
            iotide_notify("%s: %s", context->log, job->notes.items[i].text);
    iotide_collect_context_free(context);
    return last == IOTIDE_COLLECT_FAILED && recovery->request.driver != IOTIDE_BY_SWEEP
               ? complain("%s", context->error.message)
               : 0;
}

static int recover_recording(struct iotide_recovery *recovery, const char *path, bool must_exist)
{
    struct iotide_collect_context context = {.path = path,
                                             .directory = iotide_open_directory(path)};
    if (context.directory < 0)
        return must_exist ? complain("%.800s: cannot open: %s", path, strerror(errno)) : 0;
    size_t found = recovery->found;
    struct stat status;
    int result = fstat(context.directory, &status) == 0 && status.st_uid != geteuid()
                     ? complain("%.800s: belongs to another user; recover it as that user", path)
                     : drive(recovery, &context, IOTIDE_COLLECT_LOCKING);
    close(context.directory);
    return result == 0 && must_exist && recovery->found == found
               ? complain("%.800s: is still running, or holds no recording", path)
               : result;
}

static bool is_own_parts(const char *path)
{
    return iotide_is_parts_name(path) && iotide_parts_are_own(path);
}

static int recover_parts(struct iotide_recovery *recovery, const char *parts)
{
    struct iotide_collect_context context = {0};
    iotide_join(context.parts, sizeof context.parts, parts);
    return drive(recovery, &context, IOTIDE_COLLECT_MERGING);
}

/* Publishes the stages whose last recording was killed before it could. */
static int recover_stages(struct iotide_recovery *recovery)
{
    char spool[PATH_MAX];
    struct iotide_names stages = {0};
    int result = 0;
    iotide_private_directory_path(
        spool, sizeof spool, iotide_setting_text(recovery->request.settings, IOTIDE_SETTING_SPOOL));
    (void)iotide_list_paths(spool, 0, IOTIDE_STAGE_PREFIX, &stages);
    for (size_t i = 0; i < stages.count; i++) {
        struct iotide_collect_context context = {0};
        iotide_join(context.stage, sizeof context.stage, stages.items[i]);
        /* A stage without its link is being made or removed. */
        if (iotide_read_link(iotide_path_of(context.stage, IOTIDE_STAGE_PARTS_LINK),
                             context.planned_parts) &&
            iotide_is_parts_name(context.planned_parts))
            result |= drive(recovery, &context, IOTIDE_COLLECT_STAGING);
    }
    iotide_names_free(&stages);
    return result;
}

/* Merges, whatever they lack, the parts that were just added to and those in the log directory. */
static int recover_incomplete_parts(struct iotide_recovery *recovery)
{
    struct iotide_names paths = {0};
    int result = 0;
    (void)iotide_list_paths(iotide_setting_text(recovery->request.settings, IOTIDE_SETTING_LOG_DIR),
                            0, "", &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (iotide_is_parts_name(paths.items[i]))
            remember(&recovery->parts, paths.items[i]);
    iotide_names_free(&paths);
    for (size_t i = 0; i < recovery->parts.count; i++)
        if (is_own_parts(recovery->parts.items[i]))
            result |= recover_parts(recovery, recovery->parts.items[i]);
    return result;
}

static int recover_spool(struct iotide_recovery *recovery)
{
    struct iotide_names paths = {0};
    struct iotide_error error;
    int result = iotide_spool_recordings(recovery->request.settings, false, &paths, &error) < 0
                     ? complain("%s", error.message)
                     : 0;
    for (size_t i = 0; i < paths.count; i++)
        result |= recover_recording(recovery, paths.items[i], false);
    if (!recovery->request.discard)
        result |= recover_stages(recovery);
    /* --all-users is for an epilog, which runs on every node at once: missing parts will come. */
    if (!recovery->request.discard && !recovery->all_users)
        result |= recover_incomplete_parts(recovery);
    if (!recovery->all_users)
        remember(&recovery->directories,
                 iotide_setting_text(recovery->request.settings, IOTIDE_SETTING_LOG_DIR));
    remove_leftovers(recovery);
    if (!result && !recovery->found && !recovery->all_users && !recovery->quiet)
        iotide_notify(paths.count ? "nothing to recover: what is in the spool is still running"
                      : geteuid() == 0
                          ? "nothing to recover; --all-users looks at other users' jobs too"
                          : "nothing to recover");
    iotide_names_free(&paths);
    return result;
}

static int become_owner(const struct stat *directory)
{
    const struct passwd *account = getpwuid(directory->st_uid);
    gid_t group = account ? account->pw_gid : directory->st_gid;
    if ((account ? initgroups(account->pw_name, group) : setgroups(0, NULL)) < 0 ||
        setresgid(group, group, group) < 0)
        return -1;
    return setresuid(directory->st_uid, directory->st_uid, directory->st_uid);
}

static int recover_as_owner(struct iotide_recovery *recovery, const struct stat *directory)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        int result = become_owner(directory) < 0
                         ? complain("cannot become user %u: %s", directory->st_uid, strerror(errno))
                         : recover_spool(recovery);
        fflush(stdout);
        _exit(result < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    if (child < 0)
        return complain("cannot start a process: %s", strerror(errno));
    int status;
    return waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

static int recover_all_users(struct iotide_recovery *recovery)
{
    if (geteuid() != 0)
        return complain("only root can recover for all users");
    struct iotide_names users = {0};
    int result = 0;
    (void)iotide_list_paths(iotide_setting_text(recovery->request.settings, IOTIDE_SETTING_SPOOL),
                            0, "iotide-", &users);
    for (size_t i = 0; i < users.count; i++) {
        const char *uid = iotide_base_name(users.items[i]) + strlen("iotide-");
        struct stat directory;
        if (lstat(users.items[i], &directory) == 0 && S_ISDIR(directory.st_mode) &&
            strcmp(uid, iotide_decimal(directory.st_uid)) == 0)
            result |= recover_as_owner(recovery, &directory);
    }
    iotide_names_free(&users);
    return result;
}

/* Judges by the header alone, and passes over a recording that would be slow to read. */
static bool may_be_worthless(int directory, const char *path)
{
    enum { QUICK_TO_READ = 4 << 20 };
    struct iotide_error ignored;
    struct iotide_recording *header = iotide_recording_read(directory, path, &ignored);
    bool may_be =
        header && !header->under_run && !header->has_regions &&
        !*iotide_setting_text(&header->settings, IOTIDE_SETTING_PROFILE) &&
        !iotide_launch_has_parts(&header->launch) && header->spool_bytes < QUICK_TO_READ &&
        header->data_bytes < iotide_setting_number(&header->settings, IOTIDE_SETTING_MIN_BYTES);
    free(header);
    return may_be;
}

/* Each preloaded command that dies of a signal leaves a recording, as in `yes | head`. Those that
 * would make no log are cleared here, a few at a time, because a program is waiting to exit. */
static void sweep(struct iotide_recovery *recovery, const char *spool)
{
    enum { MOST_AT_ONCE = 64 };
    struct iotide_names paths = {0};
    (void)iotide_list_recordings(spool, &paths);
    recovery->request.driver = IOTIDE_BY_SWEEP;
    for (size_t i = 0; i < paths.count && recovery->found < MOST_AT_ONCE; i++) {
        const char *path = paths.items[i];
        int directory = iotide_open_directory(path);
        if (directory < 0)
            continue;
        if (may_be_worthless(directory, path))
            drive(recovery, &(struct iotide_collect_context){.path = path, .directory = directory},
                  IOTIDE_COLLECT_LOCKING);
        close(directory);
    }
    iotide_names_free(&paths);
}

/* The last process of a job has passed on its limits, signal actions and standard streams. */
static void reset_inherited_state(bool quiet)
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

/* `path` is a recording, a parts directory, or a link to one. */
static int recover_path(struct iotide_recovery *recovery, const char *path)
{
    char parts[PATH_MAX];
    if (!realpath(path, parts) || !iotide_is_parts_name(parts))
        return recover_recording(recovery, path, recovery->request.driver == IOTIDE_BY_RECOVER);
    return is_own_parts(parts)
               ? recover_parts(recovery, parts)
               : complain("%s: belongs to another user; recover it as that user", path);
}

int iotide_recover(struct iotide_recovery *recovery, char *const *paths, size_t count)
{
    bool is_last_out = recovery->request.driver == IOTIDE_BY_LAST_OUT;
    int result = 0;
    signal(SIGXFSZ, SIG_IGN);
    if (is_last_out)
        reset_inherited_state(recovery->quiet);
    if (!count)
        result = recovery->all_users ? recover_all_users(recovery) : recover_spool(recovery);
    for (size_t i = 0; i < count; i++)
        result |= recover_path(recovery, paths[i]);
    if (is_last_out && count && result == 0)
        sweep(recovery, dirname(iotide_path_of(paths[0])));
    remove_leftovers(recovery);
    iotide_names_free(&recovery->parts);
    return result;
}
