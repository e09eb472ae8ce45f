/* posix_file.c: interposes on the calls that seek, sync, truncate, preallocate, lock or reflink a
 * file, counted under POSIX. The wrappers are async-signal-safe.
 */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "recorder/state/paths.h"
#include "recorder/wrap/libc/posix_calls.h"
#include "recorder/wrap/libc/wrapper.h"

#define WRAP_SEEK(name)                                                                          \
    IOTIDE_WRAP_ON_FD(off_t, name, (int fd, off_t offset, int whence), (fd, offset, whence), fd, \
                      iotide_end_seek(&call, result, true))

/* posix_fallocate() returns its errno. A sync that librt makes for aio_fsync() is skipped, since
 * posix_aio.c counts that request. */
#define WRAP_ON(name, kind, parameters, arguments)                        \
    IOTIDE_WRAP(int, name, parameters)                                    \
    {                                                                     \
        if (iotide_is_in_librt(__builtin_return_address(0)))              \
            return IOTIDE_REAL(name) arguments;                           \
        struct iotide_call call;                                          \
        iotide_begin_on(&call, IOTIDE_LAYER_POSIX, fd);                   \
        int result = IOTIDE_REAL(name) arguments;                         \
        iotide_end_on(&call, IOTIDE_KIND_##kind,                          \
                      result > 0 ? result : iotide_error_if(result < 0)); \
        return result;                                                    \
    }

#define WRAP_TRUNCATE(name)                                      \
    IOTIDE_WRAP_ON_PATH(                                         \
        int, name, (const char *path, off_t size), (path, size), \
        iotide_end_at(&call, IOTIDE_KIND_TRUNCATE, AT_FDCWD, path, iotide_error_if(result < 0)))

/* sync() concerns every file system, so it counts for the root directory. */
void iotide_end_sync(struct iotide_call *call)
{
    struct iotide_journal_file *root = iotide_end_at(call, IOTIDE_KIND_SYNCFS, AT_FDCWD, "/", 0);
    if (root)
        iotide_file_describe(root, &(struct iotide_file_facts){.mode = S_IFDIR});
}

IOTIDE_WRAP(void, sync, (void))
{
    struct iotide_call call;
    iotide_begin(&call, IOTIDE_LAYER_POSIX);
    IOTIDE_REAL(sync)();
    iotide_end_sync(&call);
}

/* FICLONE and FICLONERANGE, whose header clashes with libc's. The kernel reads only 32 bits. */
bool iotide_is_reflink_request(unsigned long request)
{
    return (unsigned)request == _IOW(0x94, 9, int) ||
           (unsigned)request == _IOW(0x94, 13, uint64_t[4]);
}

static __attribute__((noinline)) int reflink(int fd, unsigned long request, void *source,
                                             int (*real)(int, unsigned long, void *))
{
    struct iotide_call call;
    iotide_begin_on(&call, IOTIDE_LAYER_POSIX, fd);
    int result = real(fd, request, source);
    iotide_end_on(&call, IOTIDE_KIND_REFLINK, iotide_error_if(result < 0));
    return result;
}

/* The variadic argument is declared, as in open(), so that every other request is a tail call:
 * GPU and network drivers make many. */
IOTIDE_WRAP(int, ioctl, (int fd, unsigned long request, void *argument))
{
    if (iotide_unlikely(iotide_is_reflink_request(request)))
        return reflink(fd, request, argument, IOTIDE_REAL(ioctl));
    return IOTIDE_REAL(ioctl)(fd, request, argument);
}

/* clang-format off */
WRAP_SEEK(lseek) WRAP_SEEK(lseek64) WRAP_SEEK(__lseek) WRAP_SEEK(llseek)
WRAP_TRUNCATE(truncate) WRAP_TRUNCATE(truncate64)

WRAP_ON(fsync, FSYNC, (int fd), (fd))
WRAP_ON(fdatasync, FDATASYNC, (int fd), (fd))
WRAP_ON(sync_file_range, FDATASYNC, (int fd, off_t offset, off_t size, unsigned flags),
        (fd, offset, size, flags))
WRAP_ON(syncfs, SYNCFS, (int fd), (fd))
WRAP_ON(flock, LOCK, (int fd, int operation), (fd, operation))

#define SIZING(name, ...) WRAP_ON(name, __VA_ARGS__) WRAP_ON(name##64, __VA_ARGS__)
SIZING(lockf, LOCK, (int fd, int command, off_t size), (fd, command, size))
SIZING(ftruncate, TRUNCATE, (int fd, off_t size), (fd, size))
SIZING(fallocate, FALLOCATE, (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size))
SIZING(posix_fallocate, FALLOCATE, (int fd, off_t offset, off_t size), (fd, offset, size))
    /* clang-format on */
