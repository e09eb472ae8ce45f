/* posix_transfer.c: every read and write. */
#include <sys/uio.h>

#include "recorder/transfer.h"

IOTIDE_INLINE ssize_t end_vector(struct iotide_call *call, enum iotide_kind direction,
                                 int64_t offset, const struct iovec *parts, int count,
                                 ssize_t result)
{
    size_t asked = 0;
    uintptr_t addresses = 0;
    /* After some failures the vector may not be readable. */
    bool readable =
        result >= 0 || (errno != EFAULT && errno != EINVAL && errno != EBADF && errno != ESPIPE);
    for (int i = 0; call->slot && readable && i < count; i++) {
        asked += parts[i].iov_len;
        addresses |= (uintptr_t)parts[i].iov_base;
    }
    return iotide_end_moving(call, direction, offset, (const void *)addresses, asked, result);
}

#define WRAP(end, name, direction, parameters, arguments, offset)                \
    IOTIDE_WRAP(ssize_t, name, parameters)                                       \
    {                                                                            \
        struct iotide_call call;                                                 \
        iotide_begin_on(&call, IOTIDE_LAYER_POSIX, fd);                          \
        ssize_t result = IOTIDE_REAL(name) arguments;                            \
        return end(&call, IOTIDE_KIND_##direction, offset, data, count, result); \
    }

/* clang-format off */
#define PLAIN(name, direction) \
    WRAP(iotide_end_moving, name, direction, (int fd, void *data, size_t count), \
         (fd, data, count), IOTIDE_AT_POSITION)
PLAIN(read, READ) PLAIN(__read, READ) PLAIN(write, WRITE) PLAIN(__write, WRITE)

#define PLACED(name, direction) \
    WRAP(iotide_end_moving, name, direction, (int fd, void *data, size_t count, off_t offset), \
         (fd, data, count, offset), offset)
PLACED(pread, READ) PLACED(pread64, READ) PLACED(__pread64, READ)
PLACED(pwrite, WRITE) PLACED(pwrite64, WRITE) PLACED(__pwrite64, WRITE)

WRAP(iotide_end_moving, __read_chk, READ, (int fd, void *data, size_t count, size_t room),
     (fd, data, count, room), IOTIDE_AT_POSITION)

#define CHECKED_PLACED(name) \
    WRAP(iotide_end_moving, name, READ, (int fd, void *data, size_t count, off_t offset, size_t room), \
         (fd, data, count, offset, room), offset)
CHECKED_PLACED(__pread_chk) CHECKED_PLACED(__pread64_chk)

#define VECTOR(name, direction) \
    WRAP(end_vector, name, direction, (int fd, const struct iovec *data, int count), \
         (fd, data, count), IOTIDE_AT_POSITION)
VECTOR(readv, READ) VECTOR(writev, WRITE)

#define PLACED_VECTOR(name, direction) \
    WRAP(end_vector, name, direction, (int fd, const struct iovec *data, int count, off_t offset), \
         (fd, data, count, offset), offset)
PLACED_VECTOR(preadv, READ) PLACED_VECTOR(preadv64, READ)
PLACED_VECTOR(pwritev, WRITE) PLACED_VECTOR(pwritev64, WRITE)

/* Here too an offset of -1 means the descriptor's position. */
#define FLAGGED_VECTOR(name, direction) \
    WRAP(end_vector, name, direction, \
         (int fd, const struct iovec *data, int count, off_t offset, int flags), \
         (fd, data, count, offset, flags), offset)
FLAGGED_VECTOR(preadv2, READ) FLAGGED_VECTOR(preadv64v2, READ)
FLAGGED_VECTOR(pwritev2, WRITE) FLAGGED_VECTOR(pwritev64v2, WRITE)
    /* clang-format on */
