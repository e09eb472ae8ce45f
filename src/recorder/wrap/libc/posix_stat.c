/* posix_stat.c: interposes on the stat and access families, counted under POSIX. A successful stat
 * of a path also records the file's type and device. The wrappers are async-signal-safe.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "recorder/state/paths.h"
#include "recorder/wrap/libc/posix_calls.h"
#include "recorder/wrap/libc/wrapper.h"

#define WRAP_STAT(name, parameters, arguments, directory, path, flags)                            \
    IOTIDE_WRAP(int, name, parameters)                                                            \
    {                                                                                             \
        struct iotide_call call;                                                                  \
        bool on_descriptor = iotide_begin_at(&call, directory, path, flags);                      \
        int result = IOTIDE_REAL(name) arguments;                                                 \
        struct iotide_journal_file *file =                                                        \
            iotide_end_on_or_at(&call, IOTIDE_KIND_STAT, on_descriptor, directory, path, result); \
        if (file)                                                                                 \
            iotide_file_describe(                                                                 \
                file, &(struct iotide_file_facts){status->st_mode, (uint32_t)status->st_blksize,  \
                                                  iotide_device_of(status->st_dev)});             \
        return result;                                                                            \
    }

#define WRAP_ACCESS(name, parameters, arguments, directory) \
    IOTIDE_WRAP_ON_PATH(                                    \
        int, name, parameters, arguments,                   \
        iotide_end_at(&call, IOTIDE_KIND_ACCESS, directory, path, iotide_error_if(result < 0)))

IOTIDE_WRAP(int, statx, (int at, const char *path, int flags, unsigned mask, struct statx *status))
{
    struct iotide_call call;
    bool on_descriptor = iotide_begin_at(&call, at, path, flags);
    int result = IOTIDE_REAL(statx)(at, path, flags, mask, status);
    struct iotide_journal_file *file =
        iotide_end_on_or_at(&call, IOTIDE_KIND_STAT, on_descriptor, at, path, result);
    if (file && status->stx_mask & STATX_TYPE)
        iotide_file_describe(file,
                             &(struct iotide_file_facts){
                                 status->stx_mode, status->stx_blksize,
                                 iotide_device(status->stx_dev_major, status->stx_dev_minor)});
    return result;
}

/* clang-format off */
#define STAT(name, ...) WRAP_STAT(name, __VA_ARGS__) WRAP_STAT(name##64, __VA_ARGS__)
STAT(stat, (const char *path, struct stat *status), (path, status), AT_FDCWD, path, 0)
STAT(lstat, (const char *path, struct stat *status), (path, status), AT_FDCWD, path, 0)
STAT(fstat, (int fd, struct stat *status), (fd, status), fd, NULL, AT_EMPTY_PATH)
STAT(fstatat, (int at, const char *path, struct stat *status, int flags),
     (at, path, status, flags), at, path, flags)

/* Programs built against glibc before 2.33 call these instead. */
STAT(__xstat, (int abi, const char *path, struct stat *status), (abi, path, status), AT_FDCWD, path, 0)
STAT(__lxstat, (int abi, const char *path, struct stat *status), (abi, path, status), AT_FDCWD, path, 0)
STAT(__fxstat, (int abi, int fd, struct stat *status), (abi, fd, status), fd, NULL, AT_EMPTY_PATH)
STAT(__fxstatat, (int abi, int at, const char *path, struct stat *status, int flags),
     (abi, at, path, status, flags), at, path, flags)

#define ACCESS(name) WRAP_ACCESS(name, (const char *path, int mode), (path, mode), AT_FDCWD)
ACCESS(access) ACCESS(eaccess) ACCESS(euidaccess)
WRAP_ACCESS(faccessat, (int at, const char *path, int mode, int flags), (at, path, mode, flags), at)
    /* clang-format on */
