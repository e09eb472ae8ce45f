/* posix_transfer.c: every read and write. */
#include <sys/uio.h>

#include "recorder/transfer_count.h"

typedef ssize_t plain_call(int fd, void *data, size_t count);
typedef ssize_t placed_call(int fd, void *data, size_t count, off_t offset);

/* The four commonest calls each get all of this in one function. */
IOTIDE_INLINE ssize_t move_as(bool for_monitors, enum iotide_kind direction, int fd, void *data,
                              size_t count, off_t offset, bool is_placed, iotide_function *real)
{
    struct iotide_call call;
    iotide_begin_transfer_inline(&call, IOTIDE_LAYER_POSIX, fd, for_monitors);
    ssize_t result = is_placed ? ((placed_call *)real)(fd, data, count, offset)
                               : ((plain_call *)real)(fd, data, count);
    uint64_t moved = result < 0 ? 0 : (uint64_t)result;
    if (!iotide_call_stop(&call)) {
        iotide_count_other(call.recorder, call.descriptor, direction, moved);
        return result;
    }
    iotide_count_transfer_in(
        &call, for_monitors ? NULL : iotide_record(call.recorder, call.slot, call.file, call.layer),
        &(struct iotide_transfer){direction, iotide_error_if(result < 0),
                                  is_placed ? offset & INT64_MAX : IOTIDE_AT_POSITION, count, moved,
                                  (uintptr_t)data});
    iotide_call_finish(&call);
    return result;
}

/* The same again, laid out for a process that has monitors and keeps no records. */
static __attribute__((noinline)) ssize_t move_at_for_monitors(enum iotide_kind direction, int fd,
                                                              void *data, size_t count,
                                                              off_t offset, iotide_function *real)
{
    return move_as(true, direction, fd, data, count, offset, true, real);
}

static __attribute__((noinline)) ssize_t move_on_for_monitors(enum iotide_kind direction, int fd,
                                                              void *data, size_t count,
                                                              iotide_function *real)
{
    return move_as(true, direction, fd, data, count, 0, false, real);
}

IOTIDE_INLINE ssize_t move(enum iotide_kind direction, int fd, void *data, size_t count,
                           off_t offset, bool is_placed, iotide_function *real)
{
    if (iotide_likely(iotide_process_recorder.keeps_records | !iotide_process_recorder.watched))
        return move_as(false, direction, fd, data, count, offset, is_placed, real);
    return is_placed ? move_at_for_monitors(direction, fd, data, count, offset, real)
                     : move_on_for_monitors(direction, fd, data, count, real);
}

static __attribute__((noinline)) ssize_t read_on(int fd, void *data, size_t count, plain_call *real)
{
    return move(IOTIDE_KIND_READ, fd, data, count, 0, false, (iotide_function *)real);
}

static __attribute__((noinline)) ssize_t write_on(int fd, void *data, size_t count,
                                                  plain_call *real)
{
    return move(IOTIDE_KIND_WRITE, fd, data, count, 0, false, (iotide_function *)real);
}

static __attribute__((noinline)) ssize_t read_at(int fd, void *data, size_t count, off_t offset,
                                                 placed_call *real)
{
    return move(IOTIDE_KIND_READ, fd, data, count, offset, true, (iotide_function *)real);
}

static __attribute__((noinline)) ssize_t write_at(int fd, void *data, size_t count, off_t offset,
                                                  placed_call *real)
{
    return move(IOTIDE_KIND_WRITE, fd, data, count, offset, true, (iotide_function *)real);
}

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
        iotide_begin_transfer(&call, IOTIDE_LAYER_POSIX, fd);                    \
        ssize_t result = IOTIDE_REAL(name) arguments;                            \
        return end(&call, IOTIDE_KIND_##direction, offset, data, count, result); \
    }

/* clang-format off */
#define PLAIN(name, function) \
    IOTIDE_WRAP(ssize_t, name, (int fd, void *data, size_t count)) \
    { return function(fd, data, count, IOTIDE_REAL(name)); }
PLAIN(read, read_on) PLAIN(__read, read_on) PLAIN(write, write_on) PLAIN(__write, write_on)

#define PLACED(name, function) \
    IOTIDE_WRAP(ssize_t, name, (int fd, void *data, size_t count, off_t offset)) \
    { return function(fd, data, count, offset, IOTIDE_REAL(name)); }
PLACED(pread, read_at) PLACED(pread64, read_at) PLACED(__pread64, read_at)
PLACED(pwrite, write_at) PLACED(pwrite64, write_at) PLACED(__pwrite64, write_at)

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
