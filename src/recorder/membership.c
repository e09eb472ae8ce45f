#include "recorder/membership.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/path.h"
#include "base/sys.h"
#include "recorder/command.h"
#include "recorder/environment.h"
#include "recorder/loading.h"
#include "spool/policy.h"
#include "spool/warning.h"

struct iotide_recording *iotide_own_recording;
/* Then this program was found to be no launcher, for such a one begins none. */
static bool began_tree;

static bool reads_terminal(void)
{
    char attributes[64];
    return iotide_sys(SYS_ioctl, STDIN_FILENO, TCGETS, attributes) == 0;
}

static bool is_launcher(const struct iotide_settings *settings,
                        const struct iotide_program *program)
{
    return iotide_launcher_reason(settings, program->path, program->arguments, reads_terminal());
}

static void check_log_folder(struct iotide_recording *tree)
{
    /* Now, since many programs have closed their stderr by the time that they exit. */
    const char *folder = iotide_setting_text(&tree->settings, IOTIDE_SETTING_LOG_DIR);
    const char *fault = iotide_log_directory_fault(folder);
    if (fault && iotide_may_warn(tree))
        iotide_warn("cannot write logs in ", folder, ": ", fault,
                    "; `iotide recover --log-dir FOLDER` can write this one later");
}

static void name_library(struct iotide_recording *tree)
{
    const char *library = iotide_library_path();
    if (*library) {
        iotide_join(tree->library, sizeof tree->library,
                    *library == '/' ? "" : tree->first_directory);
        iotide_path_append(tree->library, strlen(tree->library), sizeof tree->library, library);
    }
}

/* `lead` is NULL unless the process was started from a tree on another host. */
static void begin_tree(const struct iotide_program *program, const char *lead)
{
    static struct iotide_settings settings;
    iotide_settings_resolve(&settings, environ);
    bool launches = is_launcher(&settings, program);
    /* A job script has the environment of whatever submitted it, but is no part of that. */
    if (launches && lead) {
        iotide_environment_name_recording("");
        iotide_environment_name_lead(NULL);
    }
    if (launches || iotide_setting_number(&settings, IOTIDE_SETTING_DISABLE) ||
        !iotide_records_program(&settings, program->path))
        return;
    iotide_warn_of_settings(&settings);
    char why[640];
    struct iotide_recording *tree = iotide_own_recording = iotide_recording_create(
        &settings, false, program->path, program->arguments, environ, why, sizeof why);
    iotide_environment_name_recording(tree ? tree->path : IOTIDE_RECORDING_OFF);
    if (!tree) {
        iotide_warn(why, "; not recording");
        return;
    }
    began_tree = true;
    if (lead)
        iotide_launch_follow(&tree->launch, lead);
    else
        iotide_environment_name_lead(&tree->launch);
    name_library(tree);
    check_log_folder(tree);
}

struct iotide_recording *iotide_membership_private_recording(const struct iotide_program *program)
{
    struct iotide_settings *settings = iotide_sys_map(-1, sizeof *settings);
    if (!settings)
        return NULL;
    iotide_settings_resolve(settings, environ);
    settings->values[IOTIDE_SETTING_TRACE].number = 0; /* it would have nowhere to go */
    struct iotide_recording *tree =
        iotide_recording_create_private(settings, program->path, program->arguments, environ);
    iotide_sys_unmap(settings, sizeof *settings);
    if (tree)
        name_library(tree);
    return tree;
}

static bool spool_is_in_sight(const char *tree_path)
{
    char spool[IOTIDE_SPOOL_PATH_SIZE];
    iotide_join(spool, sizeof spool, tree_path);
    spool[iotide_base_name(spool) - spool] = '\0';
    struct stat status;
    return iotide_sys_lstat(spool, &status) == 0;
}

/* True if the process should begin a tree of its own after all. */
static bool join_tree(const char *path)
{
    int failure;
    iotide_own_recording = iotide_recording_open(path, true, &failure);
    if (iotide_own_recording)
        return false;
    if (!iotide_starts_with(iotide_base_name(path), IOTIDE_RECORDING_RUN_PREFIX) ||
        iotide_distant_lead(environ))
        return true;
    /* A daemon whose run is over has nothing to complain of, and `run` itself tells of a child that
     * became another user. */
    if (failure != -EACCES && (failure != -ENOENT || !spool_is_in_sight(path)))
        iotide_warn("cannot reach the spool ", path, ": ",
                    failure == -EPROTO ? "it is another version's" : iotide_errno_str(-failure),
                    "; this program is not recorded");
    iotide_environment_name_recording(IOTIDE_RECORDING_OFF);
    return false;
}

bool iotide_membership_is_off(void)
{
    const char *path = iotide_variable(environ, IOTIDE_RECORDING_VARIABLE);
    return path && strcmp(path, IOTIDE_RECORDING_OFF) == 0;
}

bool iotide_membership_begin(const struct iotide_program *program)
{
    const char *path = iotide_variable(environ, IOTIDE_RECORDING_VARIABLE);
    if (!path || !*path || join_tree(path))
        begin_tree(program, iotide_distant_lead(environ));
    const struct iotide_recording *tree = iotide_own_recording;
    const char *disable = iotide_variable(environ, "IOTIDE_DISABLE");
    return tree && iotide_records_program(&tree->settings, program->path) &&
           (tree->under_run || !disable || iotide_parse_switch(disable) != 1);
}

bool iotide_membership_ends_here(const struct iotide_program *program)
{
    const struct iotide_recording *tree = iotide_own_recording;
    if (!tree || tree->under_run || began_tree || !is_launcher(&tree->settings, program))
        return false;
    iotide_environment_name_recording("");
    iotide_environment_name_lead(NULL);
    return true;
}

static void have_log_written(struct iotide_recording *tree)
{
    bool may_speak = !tree->warned && iotide_stderr_is_recordings(tree);
    char *arguments[] = {
        "iotide", "recover", "--last-out", tree->path, may_speak ? NULL : "--quiet", NULL};

    iotide_command_prepare_at_exit();
    if (iotide_command_run(tree, arguments) < 0 && iotide_may_warn(tree))
        iotide_warn(IOTIDE_NO_COMMAND_WORDS "; `iotide recover` can write the log later");
}

/* The program may have used up its descriptors, and it is past caring about the limit. */
static bool stop_being_member(struct iotide_recording *tree)
{
    struct rlimit limit = {0};
    if (iotide_recording_stop_being_member(tree))
        return true;
    iotide_sys(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    limit.rlim_cur = limit.rlim_max;
    return limit.rlim_max && iotide_sys(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL) == 0 &&
           iotide_recording_stop_being_member(tree);
}

void iotide_membership_end(void)
{
    struct iotide_recording *tree = iotide_own_recording;
    if (!tree || tree->under_run)
        return;
    if (!stop_being_member(tree))
        return;
    int lock = iotide_recording_lock_members_out(tree->path);
    if (lock < 0)
        return;
    bool is_worthless =
        !tree->members && !tree->unrecorded && !tree->has_regions &&
        !*iotide_setting_text(&tree->settings, IOTIDE_SETTING_PROFILE) &&
        tree->data_bytes < iotide_setting_number(&tree->settings, IOTIDE_SETTING_MIN_BYTES) &&
        !iotide_launch_has_parts(&tree->launch);
    if (is_worthless)
        iotide_recording_remove(tree);
    iotide_sys_close(lock);
    if (!is_worthless) {
        int saved_errno = errno;
        have_log_written(tree);
        errno = saved_errno;
    }
}
