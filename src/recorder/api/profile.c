/* profile.c: implements profile.h and caliper_hook.h. */
#include "recorder/api/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sys.h"
#include "recorder/api/activate.h"
#include "recorder/api/instances.h"
#include "recorder/api/reason.h"
#include "recorder/api/snapshot.h"
#include "recorder/process/command.h"
#include "recorder/process/membership.h"
#include "spool/batch.h"
#include "spool/warning.h"

/* NULL until a profile is requested. Published once, by a sequentially consistent
 * compare-and-swap. */
static struct profile_plan {
    int64_t pid; /* a forked child leaves the profiles to its parent */
    struct iotide_rank_place place;
    uint64_t launch; /* the same in all ranks; 0 if there are no others, or they cannot be found */
    _Atomic uint64_t flushes;
    char *caliper_config;
    bool acts_on_setting;
} * _Atomic the_plan;

/* An id that all ranks of this launch share, or 0. It must be found early: MPI_Finalize closes the
 * socket that tells one MPICH launch from another. */
static uint64_t find_launch(const struct iotide_recording *recording)
{
    struct iotide_recording *own = malloc(sizeof *own);
    if (!own)
        return 0;
    memcpy(own, recording, sizeof *own);
    own->launch = (struct iotide_launch){0};
    own->settings.values[IOTIDE_SETTING_RANK_LOGS].number = 0;
    iotide_launch_describe(own, environ);
    bool has_lead =
        recording->launch.role == IOTIDE_RECORDING_FOLLOWS ||
        (recording->launch.role == IOTIDE_RECORDING_LEADS && recording->launch.size <= 1);
    const char *name = own->launch.role == IOTIDE_RECORDING_IS_RANK ? own->launch.key
                       : own->launch.size > 1 && has_lead           ? recording->launch.parts
                                                                    : "";
    uint64_t launch = *name ? iotide_hash_bytes(name, strlen(name)) | 1 : 0;
    free(own);
    return launch;
}

bool iotide_private_profile_is_recording(void)
{
    if (iotide_is_secondary)
        return IOTIDE_IN_PRIMARY(iotide_private_profile_is_recording)();
    return !iotide_is_passthrough && iotide_recorder();
}

int iotide_private_profile_activate(bool with_mpi_calls, struct iotide_reason *reason)
{
    if (iotide_is_secondary)
        return IOTIDE_IN_PRIMARY(iotide_private_profile_activate)(with_mpi_calls, reason);
    int result = iotide_activate(IOTIDE_ACTIVE_RECORDS, reason);
    const struct iotide_recorder *recorder = iotide_recorder();
    if (result < 0 || !recorder)
        return result < 0 ? result : iotide_refuse(reason, EINVAL, "nothing is being recorded");
    if (with_mpi_calls)
        recorder->recording->settings.values[IOTIDE_SETTING_MPI_REGIONS].number = 1;
    if (the_plan)
        return 0;
    struct profile_plan *none = NULL, *plan = calloc(1, sizeof *plan);
    if (!plan)
        return iotide_refuse(reason, ENOMEM, "out of memory");
    plan->pid = iotide_sys(SYS_getpid);
    plan->place = iotide_launcher_place(environ);
    plan->launch = find_launch(recorder->recording);
    if (!atomic_compare_exchange_strong(&the_plan, &none, plan))
        free(plan);
    return 0;
}

int iotide_private_profile_at_exit(const char *config, bool with_mpi_calls,
                                   struct iotide_reason *reason)
{
    if (iotide_is_secondary)
        return IOTIDE_IN_PRIMARY(iotide_private_profile_at_exit)(config, with_mpi_calls, reason);
    int result = iotide_private_profile_activate(with_mpi_calls, reason);
    if (result < 0 || the_plan->caliper_config)
        return result;
    the_plan->caliper_config = strdup(config);
    return the_plan->caliper_config ? 0 : iotide_refuse(reason, ENOMEM, "out of memory");
}

/* Writes the window with raw system calls, so that this I/O is not recorded. */
static long put_window(const char *path, const struct iotide_profile_window *window)
{
    int fd = iotide_sys_open(path, O_RDWR | O_CREAT | O_TRUNC);
    if (fd < 0)
        return fd;
    iotide_sys(SYS_fchmod, fd, 0600); /* whatever the umask */
    long written = window->size ? iotide_sys(SYS_pwrite64, fd, window->bytes, window->size, 0) : 0;
    iotide_sys_close(fd);
    return written < 0 ? written : (size_t)written == window->size ? 0 : -ENOSPC;
}

static long get_window(const char *path, struct iotide_profile_window *window)
{
    struct stat status;
    long result = iotide_sys_lstat(path, &status);
    char *bytes = result < 0 ? NULL : malloc((size_t)status.st_size + 1);
    if (!bytes)
        return result < 0 ? result : -ENOMEM;
    result = iotide_sys_read_text(path, bytes, (size_t)status.st_size + 1);
    free(window->bytes);
    *window = (struct iotide_profile_window){bytes, result < 0 ? 0 : (size_t)result};
    return result;
}

static int run_step(const char *step, const char *recording, const char *window, const char *config,
                    struct iotide_reason *reason)
{
    const struct iotide_recorder *recorder = iotide_recorder();
    struct profile_plan *plan = the_plan;
    char key[IOTIDE_KEY_LENGTH + 1] = "";
    if (plan->launch && *config && plan->pid == iotide_sys(SYS_getpid))
        iotide_key_text(iotide_hash_word(plan->launch) + plan->flushes++, key);
    const char *arguments[] = {IOTIDE_STEP_PROGRAM,
                               step,
                               recording,
                               recorder->journal_name,
                               window,
                               config,
                               key,
                               iotide_decimal(plan->place.rank < 0 ? 0 : plan->place.rank),
                               iotide_decimal(plan->place.size < 1 ? 1 : plan->place.size),
                               NULL};
    int status = iotide_command_spawn(recorder->recording, (char *const *)arguments, NULL);
    return status ? iotide_refuse(reason, EIO, status < 0 ? IOTIDE_NO_COMMAND_STR : "") : 0;
}

int iotide_private_profile_step(const char *step, const char *config,
                                struct iotide_profile_window *window, struct iotide_reason *reason)
{
    if (iotide_is_secondary)
        return IOTIDE_IN_PRIMARY(iotide_private_profile_step)(step, config, window, reason);
    struct iotide_snapshot snapshot;
    char path[sizeof snapshot.path + 32] = "";
    int result = the_plan ? iotide_snapshot_take(&snapshot, reason)
                          : iotide_refuse(reason, EINVAL, "nothing is being recorded");
    if (result < 0)
        return result;
    if (window)
        iotide_join(path, sizeof path, snapshot.path, "/window-",
                    iotide_decimal(iotide_sys(SYS_gettid)));
    long transferred = window ? put_window(path, window) : 0;
    if (transferred >= 0)
        result = run_step(step, snapshot.path, path, config, reason);
    if (window && transferred >= 0 && result == 0)
        transferred = get_window(path, window);
    if (window)
        iotide_sys(SYS_unlinkat, AT_FDCWD, path, 0);
    iotide_snapshot_drop(&snapshot);
    return transferred < 0 ? iotide_refuse(reason, (int)-transferred, "cannot use ", path, ": ",
                                           iotide_errno_str((int)-transferred))
                           : result;
}

void iotide_profile_start(void)
{
    struct iotide_reason reason;
    const char *config = iotide_variable(environ, "IOTIDE_PROFILE");
    if (!config || !*config || iotide_membership_is_off())
        return;
    if (iotide_private_profile_activate(false, &reason) < 0)
        iotide_warn("IOTIDE_PROFILE: ", reason.text);
    else
        the_plan->acts_on_setting = true;
}

static void flush(const char *step, const char *config)
{
    struct iotide_reason reason;
    if (iotide_private_profile_step(step, config, NULL, &reason) < 0 && *reason.text)
        iotide_warn(reason.text, "; no profile is written");
}

void iotide_profile_finish(void)
{
    const struct profile_plan *plan = the_plan;
    if (!plan || (!plan->caliper_config && !plan->acts_on_setting) ||
        plan->pid != iotide_sys(SYS_getpid) || !iotide_recorder())
        return;
    iotide_command_prepare_at_exit();
    if (plan->caliper_config)
        flush(IOTIDE_STEP_FLUSH, plan->caliper_config);
    if (plan->acts_on_setting)
        flush(IOTIDE_STEP_FLUSH_SETTING,
              iotide_setting_text(&iotide_recorder()->recording->settings, IOTIDE_SETTING_PROFILE));
}
