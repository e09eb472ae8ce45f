/* merge_lock.c: lets one process at a time, on any node, merge a parts directory.
 *
 * The lock is a directory, because mkdir() is atomic on every shared file system and file locks are
 * not. Inside it is an owner directory, named after the holder's boot id. The holder shows that it
 * lives in three ways, and the lock is taken over only if none of them says so:
 *
 *   flock() on the owner directory     seen on its own node, where a dead holder is known at once
 *   a thread that touches the lock     seen everywhere, unless the holder is stopped
 *   fcntl() on a file beside the lock  seen wherever the file system's locks reach other nodes
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "collect/merge/merge.h"

#define LOCK_NAME "/.merging"
#define LOCK_FILE_NAME "/.merging-file"
#define UNKNOWN_BOOT "unknown"

enum { EXPIRY_SECONDS = 600, HEARTBEAT_MS = 2000 };

static void *heartbeat(void *argument)
{
    const struct iotide_merge_lock *lock = argument;
    struct pollfd stop = {.fd = lock->stop_fd, .events = POLLIN};
    while (poll(&stop, 1, HEARTBEAT_MS) <= 0)
        (void)utimensat(AT_FDCWD, lock->path, NULL, 0);
    return NULL;
}

/* The thread must take no signal that the supervisor waits for. */
static void start_heartbeat(struct iotide_merge_lock *lock)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    lock->stop_fd = eventfd(0, EFD_CLOEXEC);
    lock->has_thread = lock->stop_fd >= 0 && !pthread_create(&lock->thread, NULL, heartbeat, lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A read lock, so that one left by the previous holder cannot keep the next from taking its own. */
static int lock_file(const char *parts)
{
    int fd = open(iotide_path_of(parts, LOCK_FILE_NAME), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        (void)fchmod(fd, 0600); /* whatever the umask */
        (void)fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    }
    return fd;
}

static bool file_is_locked(const char *parts)
{
    struct flock probe = {.l_type = F_WRLCK};
    int fd = open(iotide_path_of(parts, LOCK_FILE_NAME), O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_locked = fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
    close(fd);
    return is_locked;
}

/* This node's clock may be ahead, so the file system's own clock has to agree. */
static bool has_expired(const char *parts, const char *path)
{
    struct stat lock, now;
    return stat(path, &lock) == 0 && lock.st_mtime + EXPIRY_SECONDS < time(NULL) &&
           !file_is_locked(parts) && utimensat(AT_FDCWD, parts, NULL, 0) == 0 &&
           stat(parts, &now) == 0 && lock.st_mtime + EXPIRY_SECONDS < now.st_mtime;
}

/* Renames the dead holder's directory, which only one of several contenders can do. The owner is
 * listed before the age is checked, so that a contender cannot mistake the winner for it. */
static bool take_over_expired(const char *parts, const struct iotide_merge_lock *lock)
{
    struct iotide_names owners = {0};
    bool is_taken = false;
    if (iotide_list_paths(lock->path, O_NOFOLLOW, "", &owners) == 0 &&
        has_expired(parts, lock->path)) {
        /* With no owner, the lock's maker was killed between its two calls of mkdir(). */
        is_taken = owners.count ? rename(owners.items[0], lock->owner) == 0
                                : rmdir(lock->path) == 0 && mkdir(lock->path, 0700) == 0;
    }
    iotide_names_free(&owners);
    return is_taken;
}

bool iotide_merge_lock_is_held(const struct iotide_merge_lock *lock)
{
    struct stat own, named;
    return fstat(lock->owner_fd, &own) == 0 && stat(lock->owner, &named) == 0 &&
           own.st_ino == named.st_ino;
}

bool iotide_merge_trylock(const char *parts, struct iotide_merge_lock *lock)
{
    char boot[IOTIDE_BOOT_ID_SIZE] = "";
    iotide_boot_id(boot);
    boot[strcspn(boot, "\n")] = '\0';
    iotide_join(lock->path, sizeof lock->path, parts, LOCK_NAME);
    iotide_join(lock->owner, sizeof lock->owner, lock->path, "/", *boot ? boot : UNKNOWN_BOOT);
    bool is_ours = mkdir(lock->path, 0700) == 0 || take_over_expired(parts, lock);
    if (is_ours) {
        (void)chmod(lock->path, 0700); /* whatever the umask */
        (void)mkdir(lock->owner, 0700);
        (void)chmod(lock->owner, 0700);
    }
    if ((!is_ours && !*boot) || (lock->owner_fd = iotide_open_directory(lock->owner)) < 0)
        return false;
    /* The previous holder removes its directory before unlocking, so check that after flock(). */
    if (flock(lock->owner_fd, LOCK_EX | LOCK_NB) == 0 ? !iotide_merge_lock_is_held(lock)
                                                      : !is_ours || errno == EWOULDBLOCK) {
        close(lock->owner_fd);
        return false;
    }
    (void)utimensat(AT_FDCWD, lock->path, NULL, 0);
    lock->file_fd = lock_file(parts);
    start_heartbeat(lock);
    return true;
}

void iotide_merge_unlock(struct iotide_merge_lock *lock)
{
    if (lock->has_thread && eventfd_write(lock->stop_fd, 1) == 0)
        pthread_join(lock->thread, NULL);
    if (iotide_merge_lock_is_held(lock))
        iotide_remove_directory(lock->path, AT_REMOVEDIR);
    const int descriptors[] = {lock->stop_fd, lock->file_fd, lock->owner_fd};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

void iotide_merge_lock_remove(const char *parts)
{
    iotide_remove_directory(iotide_path_of(parts, LOCK_NAME), AT_REMOVEDIR);
}
