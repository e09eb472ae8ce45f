/* posix_transfer.c: every read and write. */
#include <sys/uio.h>

#include "recorder/plain_call.h"
#include "recorder/transfer_count.h"

typedef ssize_t unplaced_call(int fd, void *data, size_t count);
typedef ssize_t placed_call(int fd, void *data, size_t count, off_t offset);

IOTIDE_INLINE ssize_t really_move(int fd, void *data, size_t count, off_t offset, bool is_placed,
                                  iotide_function *real)
{
    return is_placed ? ((placed_call *)real)(fd, data, count, offset)
                     : ((unplaced_call *)real)(fd, data, count);
}

IOTIDE_INLINE void end_move(struct iotide_call *call, enum iotide_kind direction, void *data,
                            size_t count, int64_t offset, ssize_t result)
{
    uint64_t moved = result < 0 ? 0 : (uint64_t)result;
    if (!iotide_call_stop(call)) {
        iotide_count_other(call->recorder, call->descriptor, direction, moved);
        return;
    }
    struct iotide_journal_record *record =
        call->is_surely_watched
            ? NULL
            : iotide_record(call->recorder, call->slot, call->file, call->layer);
    iotide_count_transfer_in(call, record,
                             &(struct iotide_transfer){direction, iotide_error_if(result < 0),
                                                       offset, count, moved, (uintptr_t)data});
    iotide_call_finish(call);
}

IOTIDE_INLINE int64_t place_of(off_t offset, bool is_placed)
{
    return is_placed ? offset & INT64_MAX : IOTIDE_AT_POSITION;
}

/* Each of these has all of a call in one function. */
#define MOVER(name, body, is_placed)                                                              \
    static __attribute__((noinline)) ssize_t name(int fd, void *data, size_t count, off_t offset, \
                                                  iotide_function *real,                          \
                                                  enum iotide_kind direction)                     \
    {                                                                                             \
        return body(direction, fd, data, count, offset, is_placed, real);                         \
    }

IOTIDE_INLINE ssize_t move_generally(enum iotide_kind direction, int fd, void *data, size_t count,
                                     off_t offset, bool is_placed, iotide_function *real)
{
    struct iotide_call call;
    iotide_begin_on_inline(&call, IOTIDE_LAYER_POSIX, fd);
    iotide_call_tell_watches(&call);
    ssize_t result = really_move(fd, data, count, offset, is_placed, real);
    end_move(&call, direction, data, count, place_of(offset, is_placed), result);
    return result;
}

MOVER(move_on, move_generally, false)
MOVER(move_at, move_generally, true)

IOTIDE_INLINE ssize_t move_plainly(bool for_monitors, enum iotide_kind direction, int fd,
                                   void *data, size_t count, off_t offset, bool is_placed,
                                   iotide_function *real)
{
    struct iotide_call call;
    if (!iotide_plain_prepare_on(&call, fd))
        return (is_placed ? move_at : move_on)(fd, data, count, offset, real, direction);
    call.is_surely_watched = for_monitors;
    iotide_plain_start(&call);
    iotide_call_tell_watches(&call);
    ssize_t result = really_move(fd, data, count, offset, is_placed, real);
    if (iotide_is_still_plain(&call, result < 0) &&
        iotide_likely(for_monitors || !call.recorder->watched)) {
        end_move(&call, direction, data, count, place_of(offset, is_placed), result);
        return result;
    }
    struct iotide_call general = iotide_plain_give_up(&call);
    return iotide_end_moving(&general, direction, place_of(offset, is_placed), data, count, result);
}

/* A process that has monitors and keeps no records gets a layout of its own. */
IOTIDE_INLINE ssize_t move_watched(enum iotide_kind direction, int fd, void *data, size_t count,
                                   off_t offset, bool is_placed, iotide_function *real)
{
    if (iotide_unlikely(iotide_process_recorder.keeps_records))
        return (is_placed ? move_at : move_on)(fd, data, count, offset, real, direction);
    return move_plainly(true, direction, fd, data, count, offset, is_placed, real);
}

MOVER(move_on_watched, move_watched, false)
MOVER(move_at_watched, move_watched, true)

IOTIDE_INLINE ssize_t move(enum iotide_kind direction, int fd, void *data, size_t count,
                           off_t offset, bool is_placed, iotide_function *real)
{
    if (iotide_unlikely(iotide_process_recorder.watched))
        return (is_placed ? move_at_watched : move_on_watched)(fd, data, count, offset, real,
                                                               direction);
    return move_plainly(false, direction, fd, data, count, offset, is_placed, real);
}

static __attribute__((noinline)) ssize_t read_on(int fd, void *data, size_t count,
                                                 unplaced_call *real)
{
    return move(IOTIDE_KIND_READ, fd, data, count, 0, false, (iotide_function *)real);
}

static __attribute__((noinline)) ssize_t write_on(int fd, void *data, size_t count,
                                                  unplaced_call *real)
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
