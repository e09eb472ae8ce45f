/* walk.c: the recursive directory walk; see walk.h. The parts directory of an unmerged
 * multi-node job counts as one log. */
#include "fleet/index/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/fixed_text.h"
#include "formats/parts/parts.h"

struct log_walk {
    const struct iotide_walker *walker;
    struct iotide_error *error;
    char path[PATH_MAX];
};

static bool is_log_name(const char *name)
{
    static const char *const ENDINGS[] = {".darshan", ".iotide", ".darshan.gz", ".iotide.gz"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(ENDINGS); i++)
        if (iotide_ends_with(name, ENDINGS[i]))
            return true;
    return false;
}

static int on_error(const struct log_walk *walk, const char *action)
{
    struct iotide_error problem;
    iotide_error_set_errno(&problem, walk->path, action);
    walk->walker->on_error(walk->walker->context, &problem);
    return 0;
}

static int64_t ns_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static int visit(const struct log_walk *walk, const struct stat *status)
{
    struct iotide_stamp stamp = {status->st_size, ns_of(status->st_mtim), ns_of(status->st_ctim)};
    return walk->walker->visit(walk->walker->context, walk->path, stamp, walk->error);
}

static int search(struct log_walk *walk, const struct stat *status);

/* Symlinks to directories are not followed, as they can form loops. */
static int take_entry(struct log_walk *walk, DIR *directory, const struct dirent *entry)
{
    bool is_log = is_log_name(entry->d_name);
    struct stat status;
    if (!is_log && entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN)
        return 0;
    if (fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT ? 0 : on_error(walk, "look at");
    if (S_ISDIR(status.st_mode))
        return search(walk, &status);
    if (is_log && S_ISLNK(status.st_mode) &&
        fstatat(dirfd(directory), entry->d_name, &status, 0) < 0)
        return on_error(walk, "follow the link");
    return is_log && S_ISREG(status.st_mode) ? visit(walk, &status) : 0;
}

static int search(struct log_walk *walk, const struct stat *status)
{
    if (iotide_is_parts_name(walk->path))
        return iotide_parts_stand_for_log(walk->path) ? visit(walk, status) : 0;
    DIR *directory = opendir(walk->path);
    if (!directory)
        return on_error(walk, "list");
    size_t length = strlen(walk->path);
    int result = 0;
    while (result == 0) {
        walk->path[length] = 0;
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            result = errno ? on_error(walk, "list") : 0;
            break;
        }
        /* Skip hidden names: logs that are still being written, and file-system snapshots. */
        if (entry->d_name[0] == '.')
            continue;
        errno = ENAMETOOLONG;
        result = iotide_join(walk->path + length, sizeof walk->path - length, length > 1 ? "/" : "",
                             entry->d_name)
                     ? take_entry(walk, directory, entry)
                     : on_error(walk, "look at");
    }
    closedir(directory);
    return result;
}

int iotide_walk(const char *root, const struct iotide_walker *walker, struct iotide_error *error)
{
    struct log_walk walk = {.walker = walker, .error = error};
    struct stat status;
    iotide_join(walk.path, sizeof walk.path, root);
    if (stat(root, &status) < 0)
        return on_error(&walk, "look at");
    if (S_ISDIR(status.st_mode))
        return search(&walk, &status);
    errno = EINVAL;
    return S_ISREG(status.st_mode) ? visit(&walk, &status)
                                   : on_error(&walk, "index a pipe or device");
}

bool iotide_log_is_gone(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR;
    return S_ISDIR(status.st_mode) && !iotide_parts_stand_for_log(path);
}
