/* merge_lock.c: lets one process at a time, on any node, merge a parts directory.
 *
 * The lock is a directory, because mkdir() is atomic on every shared file system and flock() is
 * not. Inside it the owner holds flock() on an owner directory, named after its node's boot id.
 * Only processes on that node try the flock(), and it tells them whether the owner is still alive.
 */
#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "collect/merge/merge.h"

#define LOCK_NAME "/.merging"

enum { EXPIRY_SECONDS = 600 };

void iotide_merge_unlock(const char *parts, int fd)
{
    iotide_remove_directory(iotide_path_of(parts, LOCK_NAME), AT_REMOVEDIR);
    if (fd >= 0)
        close(fd);
}

bool iotide_merge_trylock(const char *parts, int *fd)
{
    char boot[IOTIDE_BOOT_ID_SIZE];
    struct stat status;
    iotide_boot_id(boot);
    boot[strcspn(boot, "\n")] = '\0';
    const char *lock = iotide_path_of(parts, LOCK_NAME), *owner = iotide_path_of(lock, "/", boot);
    if (stat(lock, &status) == 0 && status.st_mtime + EXPIRY_SECONDS < time(NULL))
        iotide_merge_unlock(parts, -1);
    bool is_maker = mkdir(lock, 0700) == 0;
    if (is_maker) {
        (void)chmod(lock, 0700); /* whatever the umask */
        (void)mkdir(owner, 0700);
    }
    *fd = *boot ? iotide_open_directory(owner) : -1;
    if (*fd < 0)
        return is_maker;
    /* The previous owner removes this directory before unlocking, so check st_nlink after flock().
     */
    bool holds = flock(*fd, LOCK_EX | LOCK_NB) == 0
                     ? fstat(*fd, &status) == 0 && status.st_nlink > 0
                     : is_maker && errno != EWOULDBLOCK;
    if (!holds)
        close(*fd);
    return holds;
}
