/* posix_directory.c: interposes on the calls that list a directory, counted under POSIX, and on
 * those that change the working directory, which invalidate the recorder's cached copy of it. The
 * wrappers add no lock or allocation to libc's own.
 */
#include <dirent.h>
#include <fcntl.h>

#include "recorder/state/paths.h"
#include "recorder/wrap/libc/wrapper.h"

static int descriptor_of(DIR *dir)
{
    return dir ? dirfd(dir) : -1;
}

/* readdir() returns NULL both on failure and at the end of the directory; only errno differs. */
IOTIDE_INLINE void *next_entry(void *(*real)(DIR *), DIR *dir)
{
    struct iotide_call call;
    iotide_begin_on(&call, IOTIDE_LAYER_POSIX, descriptor_of(dir));
    int before = errno;
    errno = 0;
    void *entry = real(dir);
    int error = errno;
    iotide_end_on(&call, IOTIDE_KIND_READDIR, entry ? 0 : error);
    errno = error ? error : before;
    return entry;
}

#define WRAP_NEXT(name)                            \
    IOTIDE_WRAP(void *, name, (DIR * dir))         \
    {                                              \
        return next_entry(IOTIDE_REAL(name), dir); \
    }

#define WRAP_LIST(type, name, parameters, arguments, fd, error) \
    IOTIDE_WRAP_ON_FD(type, name, parameters, arguments, fd,    \
                      iotide_end_on(&call, IOTIDE_KIND_READDIR, error))

#define WRAP_CHDIR(name, parameters, arguments) \
    IOTIDE_WRAP_THEN(int, name, parameters, arguments, iotide_forget_directory(iotide_recorder()))

/* clang-format off */
IOTIDE_WRAP_ON_PATH(DIR *, opendir, (const char *path), (path),
    iotide_end_open(&call, &(struct iotide_opening){AT_FDCWD, path, 0, 0}, descriptor_of(result)))
IOTIDE_WRAP_TIMED(int, closedir, (DIR *dir), (dir),
    iotide_begin_close(&call, IOTIDE_LAYER_POSIX, descriptor_of(dir)),
    iotide_end_on(&call, IOTIDE_KIND_CLOSE, iotide_error_if(result < 0)))

WRAP_NEXT(readdir) WRAP_NEXT(readdir64)

#define NEXT_INTO(name) \
    WRAP_LIST(int, name, (DIR *dir, void *entry, void *found), (dir, entry, found), \
              descriptor_of(dir), result)
NEXT_INTO(readdir_r) NEXT_INTO(readdir64_r)

#define ENTRIES(name) \
    WRAP_LIST(ssize_t, name, (int fd, void *buffer, size_t size, off_t *base), \
              (fd, buffer, size, base), fd, iotide_error_if(result < 0))
ENTRIES(getdirentries) ENTRIES(getdirentries64)
WRAP_LIST(ssize_t, getdents64, (int fd, void *buffer, size_t size), (fd, buffer, size), fd,
          iotide_error_if(result < 0))

WRAP_CHDIR(chdir, (const char *path), (path))
WRAP_CHDIR(fchdir, (int fd), (fd))
WRAP_CHDIR(chroot, (const char *path), (path))
WRAP_CHDIR(setns, (int fd, int type), (fd, type))
    /* clang-format on */
