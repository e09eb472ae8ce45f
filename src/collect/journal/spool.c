/* spool.c: lists the recordings in the spool, reads their headers, and tells which are alive. */
#include "collect/journal/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/notify.h"
#include "collect/journal/journals.h"
#include "spool/private_directory.h"

int iotide_list_recordings(const char *spool, struct iotide_names *paths)
{
    return iotide_list_paths(spool, O_NOFOLLOW, IOTIDE_RECORDING_RUN_PREFIX, paths) < 0
               ? -1
               : iotide_list_paths(spool, O_NOFOLLOW, IOTIDE_RECORDING_PRELOAD_PREFIX, paths);
}

int iotide_spool_recordings(const struct iotide_settings *settings, bool all_users,
                            struct iotide_names *paths, struct iotide_error *error)
{
    const char *parent = iotide_setting_text(settings, IOTIDE_SETTING_SPOOL);
    char spool[IOTIDE_PATH_SIZE];
    if (!all_users) {
        iotide_private_directory_path(spool, sizeof spool, parent);
        if (access(spool, F_OK) < 0 && errno == ENOENT)
            return 0;
        const char *fault = iotide_private_directory_prepare(spool);
        if (fault)
            return iotide_fail(error, "%.800s: cannot use the spool: %s", spool, fault);
        return iotide_list_recordings(spool, paths) < 0 ? iotide_fail_errno(error, spool, "list")
                                                        : 0;
    }
    struct iotide_names users = {0};
    int result = iotide_list_paths(parent, 0, "iotide-", &users);
    if (result < 0)
        iotide_error_set_errno(error, parent, "list");
    /* Only root can list other users' directories, so a failure here is no error. */
    for (size_t i = 0; i < users.count; i++)
        (void)iotide_list_recordings(users.items[i], paths);
    iotide_names_free(&users);
    return result;
}

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

/* A job may have overwritten its header, so terminate every string and check every offset. */
static bool make_safe(struct iotide_recording *recording)
{
    END_TEXT(recording->boot_id), END_TEXT(recording->batch_id), END_TEXT(recording->program),
        END_TEXT(recording->path);
    END_TEXT(recording->overflow_path), END_TEXT(recording->trace_path),
        END_TEXT(recording->library), END_TEXT(recording->first_directory);
    END_TEXT(recording->log_path), END_TEXT(recording->command),
        END_TEXT(recording->settings.first_fault);
    struct iotide_launch *launch = &recording->launch;
    END_TEXT(launch->key), END_TEXT(launch->step), END_TEXT(launch->attempt);
    END_TEXT(launch->array_job), END_TEXT(launch->array_task), END_TEXT(launch->parts);
    struct iotide_settings *settings = &recording->settings;
    memset(settings->pool + sizeof settings->pool - 2, 0, 2);
    for (int i = 0; i < IOTIDE_SETTING_COUNT; i++)
        if (settings->values[i].text >= sizeof settings->pool - 1)
            return false;
    return recording->ns_per_tick > 0;
}

struct iotide_recording *iotide_recording_read(int directory, const char *path,
                                               struct iotide_error *error)
{
    struct iotide_recording *recording = calloc(1, sizeof *recording);
    int fd = recording ? openat(directory, &IOTIDE_RECORDING_HEADER[1],
                                O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                       : -1;
    ssize_t size = fd < 0 ? -1 : pread(fd, recording, sizeof *recording, 0);
    bool is_ours = size >= 16 && recording->magic == IOTIDE_JOURNAL_MAGIC;
    if (size < 0)
        iotide_error_set_errno(error, path, "read its header");
    else if (is_ours && recording->version != IOTIDE_JOURNAL_VERSION)
        iotide_error_set(
            error,
            "%s: recorded by iotide %.*s, whose journals this iotide cannot read; "
            "recover it with that release, or delete it with `iotide recover --discard`",
            path, (int)sizeof recording->release, recording->release);
    else if (!is_ours || size != sizeof *recording || !make_safe(recording))
        iotide_error_set(error, "%s: its header is damaged or unfinished", path);
    else
        size = 0;
    if (fd >= 0)
        close(fd);
    if (size == 0 && is_ours)
        return recording;
    free(recording);
    return NULL;
}

bool iotide_recording_discard_if_other_release(const char *path, int directory)
{
    struct iotide_recording *recording = calloc(1, sizeof *recording);
    int fd = openat(directory, &IOTIDE_RECORDING_HEADER[1],
                    O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    const ssize_t lasting = offsetof(struct iotide_recording, release);
    bool is_other = recording && fd >= 0 && pread(fd, recording, (size_t)lasting, 0) == lasting &&
                    recording->magic == IOTIDE_JOURNAL_MAGIC &&
                    recording->version != IOTIDE_JOURNAL_VERSION &&
                    pread(fd, recording->trace_path, sizeof recording->trace_path - 1,
                          recording->trace_path_offset) >= 0 &&
                    iotide_join(recording->path, sizeof recording->path, path);
    if (is_other)
        iotide_recording_remove(recording);
    if (fd >= 0)
        close(fd);
    free(recording);
    return is_other;
}

static bool is_running_except(void *pid, struct iotide_journal_view *view)
{
    return (int64_t)view->journal->identity.pid != *(int64_t *)pid && iotide_view_is_running(view);
}

bool iotide_recording_has_running_journal(int directory, int64_t except_pid)
{
    return iotide_visit_journals(directory, ".", is_running_except, &except_pid);
}

bool iotide_recording_is_alive(const char *path)
{
    int directory = iotide_open_directory(path);
    if (directory < 0)
        return false;
    /* Check the journals first. Testing the members' lock can make the last member conclude that it
     * is not the last, so that test is only for recordings that seem dead. */
    bool alive = flock(directory, LOCK_SH | LOCK_NB) < 0 ||
                 iotide_recording_has_running_journal(directory, -1);
    close(directory);
    if (alive)
        return true;
    int lock = iotide_recording_lock_members_out(path);
    if (lock >= 0)
        close(lock);
    return lock == -EWOULDBLOCK;
}

static bool is_unfinished(int directory)
{
    uint64_t magic = 0;
    int fd = openat(directory, &IOTIDE_RECORDING_HEADER[1], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool unfinished = fd < 0 ? errno == ENOENT : read(fd, &magic, sizeof magic) >= 0 && !magic;
    if (fd >= 0)
        close(fd);
    return unfinished;
}

static bool is_stale(const char *path)
{
    int directory = iotide_open_directory(path);
    if (directory < 0)
        return false;
    bool unfinished = is_unfinished(directory);
    close(directory);
    return !unfinished && !iotide_recording_is_alive(path);
}

void iotide_mention_stale_recordings(const struct iotide_settings *settings)
{
    struct iotide_names paths = {0};
    struct iotide_error ignored; /* a command that needs the spool reports its faults */
    size_t stale = 0;
    if (iotide_spool_recordings(settings, false, &paths, &ignored) == 0)
        for (size_t i = 0; i < paths.count; i++)
            stale += is_stale(paths.items[i]);
    if (stale)
        iotide_notify("%zu earlier %s no log yet; `iotide recover` writes %s", stale,
                      stale == 1 ? "recording has" : "recordings have", stale == 1 ? "it" : "them");
    iotide_names_free(&paths);
}

bool iotide_recording_discard_if_unfinished(const char *path, int directory)
{
    if (!is_unfinished(directory))
        return false;
    const char *name = iotide_base_name(path);
    struct stat status;
    if ((iotide_starts_with(name, IOTIDE_RECORDING_RUN_PREFIX) ||
         iotide_starts_with(name, IOTIDE_RECORDING_PRELOAD_PREFIX)) &&
        fstat(directory, &status) == 0 && status.st_mtime + 60 < time(NULL)) {
        unlinkat(directory, &IOTIDE_RECORDING_HEADER[1], 0);
        rmdir(path);
    }
    return true;
}
