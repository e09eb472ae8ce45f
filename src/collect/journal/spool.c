#include "collect/journal/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "collect/journal/view.h"
#include "spool/private_directory.h"

static int add_name(struct iotide_names *names, const char *folder, const char *name)
{
    char *copy;
    if (asprintf(&copy, "%s%s%s", folder, *folder ? "/" : "", name) < 0)
        return -1;
    char **place = iotide_push(names);
    if (place)
        *place = copy;
    else
        free(copy);
    return place ? 0 : -1;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static int list(int at, const char *path, const char *prefix, bool as_paths,
                struct iotide_names *names)
{
    int fd = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (as_paths ? O_NOFOLLOW : 0));
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return -1;
    }
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && iotide_starts_with(entry->d_name, prefix))
            result = add_name(names, as_paths ? path : "", entry->d_name);
    closedir(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_name);
    return result;
}

int iotide_list_names(int folder, const char *prefix, struct iotide_names *names)
{
    return list(folder, ".", prefix, false, names);
}

void iotide_names_free(struct iotide_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct iotide_names){0};
}

int iotide_list_recordings(const char *spool, struct iotide_names *paths)
{
    return list(AT_FDCWD, spool, IOTIDE_RECORDING_RUN_PREFIX, true, paths) < 0
               ? -1
               : list(AT_FDCWD, spool, IOTIDE_RECORDING_PRELOAD_PREFIX, true, paths);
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
    int result = list(AT_FDCWD, parent, "iotide-", false, &users);
    if (result < 0)
        iotide_error_set_errno(error, parent, "list");
    for (size_t i = 0; i < users.count; i++)
        if (iotide_join(spool, sizeof spool, parent, "/", users.items[i]))
            (void)iotide_list_recordings(spool,
                                         paths); /* other users' are closed to all but root */
    iotide_names_free(&users);
    return result;
}

#define END_TEXT(array) ((array)[sizeof(array) - 1] = '\0')

static bool make_safe(struct iotide_recording *tree)
{
    END_TEXT(tree->boot_id), END_TEXT(tree->batch_id), END_TEXT(tree->program),
        END_TEXT(tree->path);
    END_TEXT(tree->trace_path), END_TEXT(tree->library), END_TEXT(tree->first_directory);
    END_TEXT(tree->log_path), END_TEXT(tree->command), END_TEXT(tree->settings.first_fault);
    struct iotide_launch *launch = &tree->launch;
    END_TEXT(launch->key), END_TEXT(launch->step), END_TEXT(launch->attempt);
    END_TEXT(launch->array_job), END_TEXT(launch->array_task), END_TEXT(launch->parts);
    struct iotide_settings *settings = &tree->settings;
    memset(settings->pool + sizeof settings->pool - 2, 0, 2);
    for (int i = 0; i < IOTIDE_SETTING_COUNT; i++)
        if (settings->values[i].text >= sizeof settings->pool - 1)
            return false;
    return tree->ns_per_tick > 0;
}

struct iotide_recording *iotide_recording_read(int folder, const char *path,
                                               struct iotide_error *error)
{
    struct iotide_recording *tree = calloc(1, sizeof *tree);
    int fd = tree ? openat(folder, &IOTIDE_RECORDING_HEADER[1],
                           O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                  : -1;
    ssize_t size = fd < 0 ? -1 : pread(fd, tree, sizeof *tree, 0);
    bool is_ours = size >= 16 && tree->magic == IOTIDE_JOURNAL_MAGIC;
    if (size < 0)
        iotide_error_set_errno(error, path, "read its header");
    else if (is_ours && tree->version != IOTIDE_JOURNAL_VERSION)
        iotide_error_set(
            error,
            "%s: recorded by iotide %.*s, whose journals this iotide cannot read; "
            "recover it with that release, or delete it with `iotide recover --discard`",
            path, (int)sizeof tree->release, tree->release);
    else if (!is_ours || size != sizeof *tree || !make_safe(tree))
        iotide_error_set(error, "%s: its header is damaged or unfinished", path);
    else
        size = 0;
    if (fd >= 0)
        close(fd);
    if (size == 0 && is_ours)
        return tree;
    free(tree);
    return NULL;
}

bool iotide_recording_discard_if_other_release(const char *path, int folder)
{
    struct iotide_recording *tree = calloc(1, sizeof *tree);
    int fd =
        openat(folder, &IOTIDE_RECORDING_HEADER[1], O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    const ssize_t lasting = offsetof(struct iotide_recording, release);
    bool is_other =
        tree && fd >= 0 && pread(fd, tree, (size_t)lasting, 0) == lasting &&
        tree->magic == IOTIDE_JOURNAL_MAGIC && tree->version != IOTIDE_JOURNAL_VERSION &&
        pread(fd, tree->trace_path, sizeof tree->trace_path - 1, tree->trace_path_offset) >= 0 &&
        iotide_join(tree->path, sizeof tree->path, path);
    if (is_other)
        iotide_recording_remove(tree);
    if (fd >= 0)
        close(fd);
    free(tree);
    return is_other;
}

bool iotide_recording_has_running_journal(int folder, int64_t except_pid)
{
    struct iotide_names names = {0};
    bool running = false;
    (void)iotide_list_names(folder, IOTIDE_JOURNAL_PREFIX, &names);
    for (size_t i = 0; i < names.count && !running; i++) {
        struct iotide_journal_view view;
        if (iotide_view_open(&view, folder, names.items[i]) > 0)
            running =
                (int64_t)view.journal->identity.pid != except_pid && iotide_view_is_running(&view);
        iotide_view_close(&view);
    }
    iotide_names_free(&names);
    return running;
}

bool iotide_recording_is_alive(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    /* The journals first: a test of the members' lock can make the last of them think that it is
     * not the last, so that is kept for trees that seem dead. */
    bool alive =
        flock(folder, LOCK_SH | LOCK_NB) < 0 || iotide_recording_has_running_journal(folder, -1);
    close(folder);
    if (alive)
        return true;
    int lock = iotide_recording_lock_members_out(path);
    if (lock >= 0)
        close(lock);
    return lock == -EWOULDBLOCK;
}

static bool is_unborn(int folder)
{
    uint64_t magic = 0;
    int fd = openat(folder, &IOTIDE_RECORDING_HEADER[1], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool unborn = fd < 0 ? errno == ENOENT : read(fd, &magic, sizeof magic) >= 0 && !magic;
    if (fd >= 0)
        close(fd);
    return unborn;
}

bool iotide_recording_is_stale(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool unborn = is_unborn(folder);
    close(folder);
    return !unborn && !iotide_recording_is_alive(path);
}

bool iotide_recording_discard_if_unborn(const char *path, int folder)
{
    if (!is_unborn(folder))
        return false;
    const char *name = iotide_base_name(path);
    struct stat status;
    if ((iotide_starts_with(name, IOTIDE_RECORDING_RUN_PREFIX) ||
         iotide_starts_with(name, IOTIDE_RECORDING_PRELOAD_PREFIX)) &&
        fstat(folder, &status) == 0 && status.st_mtime + 60 < time(NULL)) {
        unlinkat(folder, &IOTIDE_RECORDING_HEADER[1], 0);
        rmdir(path);
    }
    return true;
}
