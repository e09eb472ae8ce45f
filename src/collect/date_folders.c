/* date_folders.c: chooses and makes the date folders in a log directory that users may share.
 *
 * A folder's owner can delete, rename or lock away all that is in it, whatever its sticky bit. So a
 * log goes only below folders that belong to its user, to root or to the log directory's owner,
 * and only the last two make folders that others use. The log directory's sticky bit keeps a folder
 * from being swapped after it has been checked.
 */
#include "collect/date_folders.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"

enum { MAKE_NOTHING = 0 };

static bool is_trusted(const char *path, const struct stat *top)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == geteuid() || status.st_uid == 0 || status.st_uid == top->st_uid);
}

/* Sets `folder` to DIRECTORY/BELOW, and makes what is missing of it with `mode`. False unless every
 * step is trusted and the last can be written. */
static bool descend(char folder[PATH_MAX], const char *directory, const char *below,
                    const struct stat *top, mode_t mode)
{
    if (!iotide_join(folder, PATH_MAX, directory, "/", below, "/"))
        return false;
    for (char *slash = folder + strlen(directory); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mode != MAKE_NOTHING && mkdir(folder, mode) == 0)
            (void)chmod(folder, mode); /* whatever the umask */
        if (!is_trusted(folder, top))
            return false;
        *slash = '/';
    }
    folder[strlen(folder) - 1] = '\0';
    return access(folder, W_OK | X_OK) == 0;
}

void iotide_choose_date_folder(char folder[PATH_MAX], const char *directory, const char *user,
                               const char *day)
{
    struct stat top;
    if (stat(directory, &top) == 0) {
        bool makes_for_all = geteuid() == 0 || geteuid() == top.st_uid;
        /* Whoever can list the log directory can list a user's folders, as `fleet index` must. */
        mode_t own_mode = (top.st_mode & 02055) | 0700;
        if (descend(folder, directory, day, &top,
                    makes_for_all ? top.st_mode & 07777 : MAKE_NOTHING) ||
            descend(folder, directory, iotide_path_of(IOTIDE_USER_FOLDER_PREFIX, user, "/", day),
                    &top, own_mode))
            return;
    }
    iotide_join(folder, PATH_MAX, directory);
}
