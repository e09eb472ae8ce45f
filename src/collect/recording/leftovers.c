#include "collect/recording/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "cli/message.h"
#include "collect/parts/parts.h"
#include "spool/private_directory.h"

static struct iotide_joining joining_for(const struct iotide_leftovers *leftovers)
{
    bool elsewhere = iotide_flag(leftovers->arguments, "log-dir");
    return (struct iotide_joining){
        .settings = leftovers->settings,
        .folder =
            elsewhere ? iotide_setting_text(leftovers->settings, IOTIDE_SETTING_LOG_DIR) : NULL};
}

static void tell_of(struct iotide_leftovers *leftovers, struct iotide_joining *joining)
{
    const struct iotide_job *job = joining->whole;
    if (!job)
        return;
    leftovers->found++;
    if (!iotide_flag(leftovers->arguments, "last-out") &&
        !iotide_flag(leftovers->arguments, "quiet"))
        printf("%s\n", joining->log);
    for (size_t i = 0; i < job->notes.count; i++)
        if (job->notes.items[i].kind == IOTIDE_NOTE_LOSS)
            iotide_say("%s: %s", joining->log, job->notes.items[i].text);
    iotide_job_free(joining->whole);
}

static void remember(struct iotide_names *names, const char *path)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], path) == 0)
            return;
    char *copy = strdup(path), **place = copy ? iotide_push(names) : NULL;
    if (place)
        *place = copy;
    else
        free(copy);
}

int iotide_recover_part(struct iotide_leftovers *leftovers, const struct iotide_recording *tree,
                        struct iotide_recording *shared, const struct iotide_job *job,
                        struct iotide_error *error)
{
    struct iotide_joining joining = joining_for(leftovers);
    joining.settings = &tree->settings;
    joining.only_if_worth = !tree->under_run;
    joining.replace = tree->launch.role == IOTIDE_RECORDING_IS_RANK && tree->log_is_ours;
    int result = iotide_hand_over(&joining, tree, shared, job, error);
    remember(&leftovers->parts, tree->launch.parts);
    tell_of(leftovers, &joining);
    return result;
}

static int join(struct iotide_leftovers *leftovers, const char *parts)
{
    struct iotide_joining joining = {.settings = leftovers->settings, .insist = true};
    struct iotide_error error;
    int result = iotide_merge_if_due(&joining, parts, &error);
    tell_of(leftovers, &joining);
    return result < 0 ? iotide_report(&error) : IOTIDE_EXIT_DONE;
}

/* Its links say which file to replace. */
static bool is_own_parts(const char *path)
{
    struct stat status;
    return iotide_is_parts_name(path) && lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid();
}

int iotide_recover_named_parts(struct iotide_leftovers *leftovers, const char *path)
{
    char parts[PATH_MAX];
    if (!realpath(path, parts) || !iotide_is_parts_name(parts))
        return -1;
    if (is_own_parts(parts))
        return join(leftovers, parts);
    iotide_say("%s: belongs to another user; recover it as that user", path);
    return IOTIDE_EXIT_FAILED;
}

static void list_names(const char *path, const char *prefix, struct iotide_names *names)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    (void)iotide_list_names(folder, prefix, names);
    close(folder);
}

static int publish_stages(struct iotide_leftovers *leftovers)
{
    char spool[IOTIDE_PATH_SIZE], path[IOTIDE_PATH_SIZE];
    struct iotide_names stages = {0};
    int status = IOTIDE_EXIT_DONE;
    iotide_private_directory_path(spool, sizeof spool,
                                  iotide_setting_text(leftovers->settings, IOTIDE_SETTING_SPOOL));
    list_names(spool, IOTIDE_STAGE_PREFIX, &stages);
    for (size_t i = 0; i < stages.count; i++) {
        struct iotide_joining joining = joining_for(leftovers);
        struct iotide_error error;
        iotide_join(path, sizeof path, spool, "/", stages.items[i]);
        if (iotide_publish_stage(&joining, path, &error) < 0)
            status = iotide_report(&error);
        tell_of(leftovers, &joining);
    }
    iotide_names_free(&stages);
    return status;
}

int iotide_recover_leftovers(struct iotide_leftovers *leftovers, bool insist)
{
    const char *folder = iotide_setting_text(leftovers->settings, IOTIDE_SETTING_LOG_DIR);
    struct iotide_names names = {0};
    int status = publish_stages(leftovers);
    if (insist)
        list_names(folder, "", &names);
    for (size_t i = 0; i < names.count; i++) {
        char path[IOTIDE_PATH_SIZE];
        if (iotide_is_parts_name(names.items[i]) &&
            iotide_join(path, sizeof path, folder, "/", names.items[i]))
            remember(&leftovers->parts, path);
    }
    iotide_names_free(&names);
    for (size_t i = 0; insist && i < leftovers->parts.count; i++)
        if (is_own_parts(leftovers->parts.items[i]))
            status |= join(leftovers, leftovers->parts.items[i]);
    return status;
}

static int become(const struct stat *folder)
{
    const struct passwd *account = getpwuid(folder->st_uid);
    gid_t group = account ? account->pw_gid : folder->st_gid;
    if ((account ? initgroups(account->pw_name, group) : setgroups(0, NULL)) < 0 ||
        setresgid(group, group, group) < 0)
        return -1;
    return setresuid(folder->st_uid, folder->st_uid, folder->st_uid);
}

static int as_user(const struct stat *folder, int (*recover)(void *context), void *context)
{
    int status = IOTIDE_EXIT_FAILED;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        if (become(folder) < 0)
            iotide_say("cannot become user %u: %s", folder->st_uid, strerror(errno));
        else
            status = recover(context);
        fflush(stdout);
        _exit(status);
    }
    if (child < 0)
        iotide_say("cannot start a process: %s", strerror(errno));
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 ? IOTIDE_EXIT_DONE
                                                                           : IOTIDE_EXIT_FAILED;
}

int iotide_as_each_user(const struct iotide_settings *settings, int (*recover)(void *context),
                        void *context)
{
    if (geteuid() != 0) {
        iotide_say("only root can recover for all users");
        return IOTIDE_EXIT_FAILED;
    }
    const char *spool = iotide_setting_text(settings, IOTIDE_SETTING_SPOOL);
    struct iotide_names users = {0};
    int status = IOTIDE_EXIT_DONE;
    list_names(spool, "iotide-", &users);
    for (size_t i = 0; i < users.count; i++) {
        char path[IOTIDE_PATH_SIZE];
        struct stat folder;
        iotide_join(path, sizeof path, spool, "/", users.items[i]);
        if (lstat(path, &folder) == 0 && S_ISDIR(folder.st_mode) &&
            strcmp(users.items[i] + strlen("iotide-"), iotide_decimal(folder.st_uid)) == 0)
            status |= as_user(&folder, recover, context);
    }
    iotide_names_free(&users);
    return status;
}
