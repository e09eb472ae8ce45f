/* posix_open.c: interposes on the open, creat and mkstemp families, counted under POSIX. open() and
 * openat() have a fast path (count/fast_path.h). The wrappers are async-signal-safe.
 */
#include <fcntl.h>
#include <unistd.h>

#include "recorder/count/fast_path.h"
#include "recorder/count/metadata_inline.h"
#include "recorder/wrap/libc/posix_calls.h"
#include "recorder/wrap/libc/wrapper.h"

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

#define WRAP_OPENING(name, parameters, arguments, directory, path, flags, mode) \
    IOTIDE_WRAP_ON_PATH(int, name, parameters, arguments,                       \
                        opened(&call, directory, path, flags, mode, result))

/* `real` is openat() if `is_at`, else open(). */
IOTIDE_INLINE int call_real(int at, const char *path, int flags, mode_t mode, bool is_at,
                            iotide_function *real)
{
    return is_at ? ((__typeof__(&openat))real)(at, path, flags, mode)
                 : ((__typeof__(&open))real)(path, flags, mode);
}

static __attribute__((noinline)) int open_slow_path(int at, const char *path, int flags,
                                                    mode_t mode, bool is_at, iotide_function *real)
{
    struct iotide_call call;
    iotide_begin(&call, IOTIDE_LAYER_POSIX);
    int fd = call_real(at, path, flags, mode, is_at, real);
    return opened(&call, at, path, flags, mode, fd);
}

IOTIDE_INLINE int open_file(int at, const char *path, int flags, mode_t mode, bool is_at,
                            iotide_function *real)
{
    struct iotide_call call;
    if (!iotide_fast_path_prepare(&call))
        return open_slow_path(at, path, flags, mode, is_at, real);
    iotide_fast_path_start(&call);
    int fd = call_real(at, path, flags, mode, is_at, real);
    if (iotide_fast_path_holds(&call, (unsigned)fd >= IOTIDE_DESCRIPTOR_PAGE)) {
        iotide_end_open_inline(&call, &(struct iotide_opening){at, path, flags, mode}, fd);
        return fd;
    }
    struct iotide_call general = iotide_fast_path_leave(&call);
    return opened(&general, at, path, flags, mode, fd);
}

static __attribute__((noinline)) int open_in_cwd(const char *path, int flags, mode_t mode,
                                                 iotide_function *real)
{
    return open_file(AT_FDCWD, path, flags, mode, false, real);
}

static __attribute__((noinline)) int open_at(int at, const char *path, int flags, mode_t mode,
                                             iotide_function *real)
{
    return open_file(at, path, flags, mode, true, real);
}

void iotide_end_openat2(struct iotide_call *call, int directory, const char *path, const void *how,
                        int fd)
{
    enum { RESOLVES_IN_ROOT = 0x10 }; /* then "/" and ".." mean `directory` */
    struct {
        uint64_t flags, mode, resolve;
    } asked = {0};
    if (fd >= 0)
        memcpy(&asked, how, sizeof asked);
    bool is_named = fd >= 0 ? !(asked.resolve & RESOLVES_IN_ROOT)
                            : errno != ENOSYS && errno != EINVAL && errno != E2BIG;
    opened(call, directory, is_named ? path : NULL, (int)asked.flags, (mode_t)asked.mode, fd);
}

/* Only glibc 2.43 and later has openat2(). With an older one, a program that looks the name up
 * finds this wrapper, which must then work. */
IOTIDE_WRAP(int, openat2, (int at, const char *path, const void *how, size_t size))
{
    enum { OPENAT2 = 437 };
    __typeof__(&wrap_openat2) real = IOTIDE_REAL(openat2);
    if (iotide_is_missing((iotide_function *)real))
        return (int)syscall(OPENAT2, at, path, how, size); /* our own, which counts it */
    if (!iotide_is_in_libc((const void *)real))
        return real(at, path, how, size); /* a library's stand-in, whose arguments may differ */
    struct iotide_call call;
    iotide_begin(&call, IOTIDE_LAYER_POSIX);
    int fd = real(at, path, how, size);
    iotide_end_openat2(&call, at, path, how, fd);
    return fd;
}

/* `mode` is declared as a named parameter, which Linux's calling conventions allow for a variadic
 * function. With a va_list the wrapper could not be a tail call. */
#define WRAP_OPEN(name, parameters, function, ...)                        \
    IOTIDE_WRAP(int, name, parameters)                                    \
    {                                                                     \
        return function(__VA_ARGS__, flags, takes_mode(flags) ? mode : 0, \
                        (iotide_function *)IOTIDE_REAL(name));            \
    }

/* clang-format off */
#define OPEN(name) WRAP_OPEN(name, (const char *path, int flags, mode_t mode), open_in_cwd, path)
OPEN(open) OPEN(open64) OPEN(__open) OPEN(__open64)

#define OPEN_AT(name) \
    WRAP_OPEN(name, (int at, const char *path, int flags, mode_t mode), open_at, at, path)
OPEN_AT(openat) OPEN_AT(openat64)

#define CHECKED_OPEN(name) \
    WRAP_OPENING(name, (const char *path, int flags), (path, flags), AT_FDCWD, path, flags, 0)
CHECKED_OPEN(__open_2) CHECKED_OPEN(__open64_2)

#define CHECKED_OPEN_AT(name) \
    WRAP_OPENING(name, (int at, const char *path, int flags), (at, path, flags), at, path, flags, 0)
CHECKED_OPEN_AT(__openat_2) CHECKED_OPEN_AT(__openat64_2)

#define CREAT(name) \
    WRAP_OPENING(name, (const char *path, mode_t mode), (path, mode), AT_FDCWD, path, O_TRUNC, mode)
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

IOTIDE_WRAP(int, shm_open, (const char *name, int flags, mode_t mode))
/* clang-format on */
{
    __typeof__(&wrap_shm_open) real = IOTIDE_REAL(shm_open);
    if (iotide_is_in_librt((const void *)real))
        return real(name, flags, mode); /* librt calls open(), which counts it */
    struct iotide_call call;
    iotide_begin(&call, IOTIDE_LAYER_POSIX);
    return opened(&call, AT_FDCWD, NULL, flags, flags & O_CREAT ? mode : 0,
                  real(name, flags, mode));
}
