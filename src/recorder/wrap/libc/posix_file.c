/* posix_file.c: interposes on the calls that seek, sync, truncate or preallocate a file, counted
 * under POSIX. The wrappers are async-signal-safe.
 */
#include <fcntl.h>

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

/* clang-format off */
WRAP_SEEK(lseek) WRAP_SEEK(lseek64) WRAP_SEEK(__lseek) WRAP_SEEK(llseek)
WRAP_TRUNCATE(truncate) WRAP_TRUNCATE(truncate64)

WRAP_ON(fsync, FSYNC, (int fd), (fd))
WRAP_ON(fdatasync, FDATASYNC, (int fd), (fd))
WRAP_ON(sync_file_range, FDATASYNC, (int fd, off_t offset, off_t size, unsigned flags),
        (fd, offset, size, flags))

#define SIZING(name, ...) WRAP_ON(name, __VA_ARGS__) WRAP_ON(name##64, __VA_ARGS__)
SIZING(ftruncate, TRUNCATE, (int fd, off_t size), (fd, size))
SIZING(fallocate, FALLOCATE, (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size))
SIZING(posix_fallocate, FALLOCATE, (int fd, off_t offset, off_t size), (fd, offset, size))
    /* clang-format on */
