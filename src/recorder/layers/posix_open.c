/* posix_open.c: the open, creat and mkstemp families. */
#include <fcntl.h>
#include <stdarg.h>

#include "recorder/metadata.h"

static bool takes_mode(int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

IOTIDE_INLINE int opened(struct iotide_call *call, int directory, const char *path, int flags,
                         mode_t mode, int fd)
{
    iotide_end_open(call, &(struct iotide_opening){directory, path, flags, mode}, fd);
    return fd;
}

#define WRAP_OPENING(name, parameters, arguments, directory, path, flags, mode)          \
    IOTIDE_WRAP(int, name, parameters)                                                   \
    {                                                                                    \
        struct iotide_call call;                                                         \
        iotide_begin(&call, IOTIDE_LAYER_POSIX);                                         \
        return opened(&call, directory, path, flags, mode, IOTIDE_REAL(name) arguments); \
    }

#define WRAP_VARIADIC(name, parameters, arguments, directory)                            \
    IOTIDE_WRAP(int, name, parameters)                                                   \
    {                                                                                    \
        va_list rest;                                                                    \
        va_start(rest, flags);                                                           \
        mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;                      \
        va_end(rest);                                                                    \
        struct iotide_call call;                                                         \
        iotide_begin(&call, IOTIDE_LAYER_POSIX);                                         \
        return opened(&call, directory, path, flags, mode, IOTIDE_REAL(name) arguments); \
    }

/* clang-format off */
#define OPEN(name) \
    WRAP_VARIADIC(name, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD)
OPEN(open) OPEN(open64) OPEN(__open) OPEN(__open64)

#define OPEN_AT(name) \
    WRAP_VARIADIC(name, (int at, const char *path, int flags, ...), (at, path, flags, mode), at)
OPEN_AT(openat) OPEN_AT(openat64)

#define CHECKED_OPEN(name) \
    WRAP_OPENING(name, (const char *path, int flags), (path, flags), AT_FDCWD, path, flags, 0)
CHECKED_OPEN(__open_2) CHECKED_OPEN(__open64_2)

#define CHECKED_OPEN_AT(name) \
    WRAP_OPENING(name, (int at, const char *path, int flags), (at, path, flags), at, path, flags, 0)
CHECKED_OPEN_AT(__openat_2) CHECKED_OPEN_AT(__openat64_2)

#define CREAT(name) \
    WRAP_OPENING(name, (const char *path, mode_t mode), (path, mode), AT_FDCWD, path, 0, mode)
CREAT(creat) CREAT(creat64)

#define TEMPORARY(name, parameters, arguments, flags) \
    WRAP_OPENING(name, parameters, arguments, AT_FDCWD, path, flags, 0600) \
    WRAP_OPENING(name##64, parameters, arguments, AT_FDCWD, path, flags, 0600)
TEMPORARY(mkstemp, (char *path), (path), 0)
TEMPORARY(mkostemp, (char *path, int flags), (path, flags), flags)
TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix), 0)
TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags), flags)

WRAP_OPENING(open_by_handle_at, (int mount, void *handle, int flags), (mount, handle, flags),
             AT_FDCWD, NULL, flags, 0)
WRAP_OPENING(shm_open, (const char *name, int flags, mode_t mode), (name, flags, mode),
             AT_FDCWD, NULL, flags, flags & O_CREAT ? mode : 0)
    /* clang-format on */
