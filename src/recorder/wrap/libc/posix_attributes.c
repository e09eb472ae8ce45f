/* posix_attributes.c: interposes on the calls that read a link, change a file's mode, owner or
 * times, use its extended attributes, or describe its file system. All are counted under POSIX.
 * The wrappers add no lock or allocation to libc's own.
 *
 * libc's calls of its own functions reach no wrapper, so realpath() is one operation however many
 * links it reads. cmake/StaticLinkFlags.cmake has the exceptions in a static program.
 */
#include "recorder/state/paths.h"
#include "recorder/sys/readable.h"
#include "recorder/wrap/libc/posix_calls.h"
#include "recorder/wrap/libc/wrapper.h"

static bool may_overlap(const char *path, const char *buffer, size_t size)
{
    uintptr_t text = (uintptr_t)path, start = (uintptr_t)buffer;
    return text >= start ? text - start < size : start - text < IOTIDE_PATH_SIZE;
}

void iotide_begin_readlink(struct iotide_call *call, int directory, const char *path,
                           const char *buffer, size_t size)
{
    iotide_begin(call, IOTIDE_LAYER_POSIX);
    if (call->slot && may_overlap(path, buffer, size) && iotide_is_readable_text(path) && *path)
        iotide_call_names(call, directory, path, 0);
}

void iotide_end_readlink(struct iotide_call *call, int directory, const char *path, long result)
{
    if (call->file)
        iotide_end_on(call, IOTIDE_KIND_READLINK, iotide_error_if(result < 0));
    else
        iotide_end_at(call, IOTIDE_KIND_READLINK, directory, path, iotide_error_if(result < 0));
}

#define WRAP_READLINK(name, parameters, arguments, directory)                      \
    IOTIDE_WRAP_TIMED(ssize_t, name, parameters, arguments,                        \
                      iotide_begin_readlink(&call, directory, path, buffer, size), \
                      iotide_end_readlink(&call, directory, path, result))

#define WRAP_REALPATH(name, parameters, arguments, buffer)                                    \
    IOTIDE_WRAP_TIMED(char *, name, parameters, arguments,                                    \
                      iotide_begin_readlink(&call, AT_FDCWD, path, buffer, IOTIDE_PATH_SIZE), \
                      iotide_end_readlink(&call, AT_FDCWD, path, result ? 0 : -1))

#define WRAP_AT(type, name, kind, parameters, arguments, directory, path, flags)                \
    IOTIDE_WRAP(type, name, parameters)                                                         \
    {                                                                                           \
        struct iotide_call call;                                                                \
        bool on_descriptor = iotide_begin_at(&call, directory, path, flags);                    \
        type result = IOTIDE_REAL(name) arguments;                                              \
        iotide_end_on_or_at(&call, IOTIDE_KIND_##kind, on_descriptor, directory, path, result); \
        return result;                                                                          \
    }

/* clang-format off */
#define ON_PATH(type, name, kind, parameters, arguments) \
    IOTIDE_WRAP_ON_PATH(type, name, parameters, arguments, \
        iotide_end_at(&call, IOTIDE_KIND_##kind, AT_FDCWD, path, iotide_error_if(result < 0)))
#define ON_FD(type, name, kind, parameters, arguments) \
    IOTIDE_WRAP_ON_FD(type, name, parameters, arguments, fd, \
        iotide_end_on(&call, IOTIDE_KIND_##kind, iotide_error_if(result < 0)))

WRAP_READLINK(readlink, (const char *path, char *buffer, size_t size), (path, buffer, size), AT_FDCWD)
WRAP_READLINK(__readlink_chk, (const char *path, char *buffer, size_t size, size_t room),
              (path, buffer, size, room), AT_FDCWD)
WRAP_READLINK(readlinkat, (int at, const char *path, char *buffer, size_t size),
              (at, path, buffer, size), at)
WRAP_READLINK(__readlinkat_chk, (int at, const char *path, char *buffer, size_t size, size_t room),
              (at, path, buffer, size, room), at)
WRAP_REALPATH(realpath, (const char *path, char *buffer), (path, buffer), buffer)
WRAP_REALPATH(__realpath_chk, (const char *path, char *buffer, size_t room), (path, buffer, room), buffer)
WRAP_REALPATH(canonicalize_file_name, (const char *path), (path), NULL)

#define CHMOD(name) ON_PATH(int, name, SETATTR, (const char *path, mode_t mode), (path, mode))
CHMOD(chmod) CHMOD(lchmod)
ON_FD(int, fchmod, SETATTR, (int fd, mode_t mode), (fd, mode))
WRAP_AT(int, fchmodat, SETATTR, (int at, const char *path, mode_t mode, int flags),
        (at, path, mode, flags), at, path, flags)

#define CHOWN(name) \
    ON_PATH(int, name, SETATTR, (const char *path, uid_t user, gid_t group), (path, user, group))
CHOWN(chown) CHOWN(lchown)
ON_FD(int, fchown, SETATTR, (int fd, uid_t user, gid_t group), (fd, user, group))
WRAP_AT(int, fchownat, SETATTR, (int at, const char *path, uid_t user, gid_t group, int flags),
        (at, path, user, group, flags), at, path, flags)

#define UTIME(name) ON_PATH(int, name, SETATTR, (const char *path, const void *times), (path, times))
UTIME(utime) UTIME(utimes) UTIME(lutimes)
#define FUTIME(name) ON_FD(int, name, SETATTR, (int fd, const void *times), (fd, times))
FUTIME(futimes) FUTIME(futimens)
WRAP_AT(int, futimesat, SETATTR, (int at, const char *path, const void *times), (at, path, times),
        at, path, path ? 0 : AT_EMPTY_PATH)
WRAP_AT(int, utimensat, SETATTR, (int at, const char *path, const void *times, int flags),
        (at, path, times, flags), at, path, flags)

#define LIST(...) __VA_ARGS__
#define XATTR(type, name, parameters, arguments) \
    ON_PATH(type, name, XATTR, (const char *path, LIST parameters), (path, LIST arguments)) \
    ON_PATH(type, l##name, XATTR, (const char *path, LIST parameters), (path, LIST arguments)) \
    ON_FD(type, f##name, XATTR, (int fd, LIST parameters), (fd, LIST arguments))
XATTR(ssize_t, getxattr, (const char *key, void *value, size_t size), (key, value, size))
XATTR(ssize_t, listxattr, (char *keys, size_t size), (keys, size))
XATTR(int, setxattr, (const char *key, const void *value, size_t size, int flags),
      (key, value, size, flags))
XATTR(int, removexattr, (const char *key), (key))

#define STATFS(name) ON_PATH(int, name, STATFS, (const char *path, void *status), (path, status))
STATFS(statfs) STATFS(statfs64) STATFS(__statfs) STATFS(statvfs) STATFS(statvfs64)
#define FSTATFS(name) ON_FD(int, name, STATFS, (int fd, void *status), (fd, status))
FSTATFS(fstatfs) FSTATFS(fstatfs64) FSTATFS(fstatvfs) FSTATFS(fstatvfs64)

WRAP_AT(int, name_to_handle_at, STAT, (int at, const char *path, void *handle, int *mount, int flags),
        (at, path, handle, mount, flags), at, path, flags)
    /* clang-format on */
