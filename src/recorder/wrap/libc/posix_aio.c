/* posix_aio.c: aio_read() and its kin.
 *
 * glibc's worker threads read and write through its inner names, which reach no wrapper. So a
 * request ends when the program learns its result; failing that, when its control block is used
 * again, or at the exit. The result is read from the block, since aio_error() takes a lock.
 */
#include <aio.h>
#include <fcntl.h>
#include <signal.h>

#include "base/sys.h"
#include "recorder/sys/readable.h"
#include "recorder/track/async_io/queue.h"

/* Its address names the process's one queue. Once set, handlers are likely to call in here. */
static atomic_bool notifies_by_signal;

struct hold {
    struct iotide_queue *queue;
    uint64_t signals;
    bool blocks_signals;
};

static void let_go(const struct hold *hold)
{
    if (hold->queue)
        iotide_queue_unlock(hold->queue);
    if (hold->blocks_signals)
        iotide_sys_restore_signals(hold->signals);
}

static bool take_hold(struct hold *hold)
{
    hold->blocks_signals = notifies_by_signal && iotide_sys_block_signals(&hold->signals);
    if (!(hold->queue = iotide_queue_open((uintptr_t)&notifies_by_signal)))
        let_go(hold);
    return hold->queue != NULL;
}

static int64_t result_in(const struct aiocb *block)
{
    int error = __atomic_load_n(&block->__error_code, __ATOMIC_ACQUIRE);
    return error ? -(int64_t)error : block->__return_value;
}

/* For a block that the program may have put to another use. */
static bool is_possible(const struct iotide_request *request, int64_t result)
{
    enum { MOST_ERRNO = 4095 };
    return result != -EINPROGRESS && result >= -MOST_ERRNO && result <= (int64_t)request->asked;
}

static bool still_holds(const struct aiocb *block, const struct iotide_request *request)
{
    return iotide_is_readable_now((uintptr_t)block, sizeof *block) &&
           block->aio_fildes == request->fd &&
           (!iotide_kind_moves_data(request->kind) ||
            ((uintptr_t)block->aio_buf == request->address && block->aio_nbytes == request->asked));
}

/* Any sooner, a block that another thread is submitting might still hold its last result. */
static void poll_completions(struct iotide_queue *queue, enum iotide_poll_mode mode)
{
    struct iotide_request *request = NULL;
    while (mode == IOTIDE_POLL_FINAL && (request = iotide_queue_each(queue, request))) {
        const struct aiocb *block = (const struct aiocb *)request->key;
        if (still_holds(block, request) && is_possible(request, result_in(block)))
            iotide_queue_end(queue, request, result_in(block));
    }
}

/* A block that was cleared looks like a read at the end of the file. */
static void end_last_use(struct iotide_queue *queue, const struct aiocb *block)
{
    struct iotide_request *request = iotide_queue_newest(queue, (uintptr_t)block);
    if (!request)
        return;
    int64_t result = result_in(block);
    if (is_possible(request, result) && (result || !request->asked))
        iotide_queue_end(queue, request, result);
    else
        iotide_queue_abandon(queue, request);
}

static void note_signal(const struct sigevent *event)
{
    if (event && event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo)
        notifies_by_signal = true;
}

static void submitting(const struct aiocb *block, enum iotide_kind kind)
{
    struct hold hold;
    note_signal(&block->aio_sigevent);
    if (!take_hold(&hold))
        return;
    hold.queue->poll_completions = poll_completions;
    hold.queue->kernel_counts_bytes = true;
    end_last_use(hold.queue, block);
    struct iotide_request *request = iotide_queue_add(hold.queue, (uintptr_t)block);
    if (request) {
        request->kind = kind;
        if (iotide_kind_moves_data(kind)) {
            request->offset = block->aio_offset & INT64_MAX;
            request->asked = block->aio_nbytes;
            request->address = (uintptr_t)block->aio_buf;
        }
        iotide_queue_begin(hold.queue, request, iotide_request_on(request, block->aio_fildes));
    }
    let_go(&hold);
}

/* Ends those that are complete; or with an error, all of them. A block is read only while it is in
 * flight, since another thread may have learnt its result and freed it. */
static void learn(const struct aiocb *const *blocks, int count, int error)
{
    struct hold hold;
    if (!take_hold(&hold))
        return;
    for (int i = 0; i < count; i++) {
        struct iotide_request *request = iotide_queue_newest(hold.queue, (uintptr_t)blocks[i]);
        int64_t result = !request ? -EINPROGRESS : error ? -error : result_in(blocks[i]);
        if (result != -EINPROGRESS)
            iotide_queue_end(hold.queue, request, result);
    }
    let_go(&hold);
}

static int submitted(const struct aiocb *block, int result)
{
    if (result < 0)
        learn(&block, 1, iotide_error_if(true));
    return result;
}

typedef int list_call(int mode, struct aiocb *const *blocks, int count, struct sigevent *event);

static int submit_list(int mode, struct aiocb *const *blocks, int count, struct sigevent *event,
                       list_call *real)
{
    if (mode != LIO_WAIT && mode != LIO_NOWAIT)
        return real(mode, blocks, count, event);
    note_signal(mode == LIO_NOWAIT ? event : NULL);
    for (int i = 0; i < count; i++) {
        int operation = blocks[i] ? blocks[i]->aio_lio_opcode : LIO_NOP;
        if (operation == LIO_READ || operation == LIO_WRITE)
            submitting(blocks[i], operation == LIO_READ ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE);
    }
    int result = real(mode, blocks, count, event);
    if (mode == LIO_WAIT || result < 0)
        learn((const struct aiocb *const *)blocks, count, 0);
    return result;
}

#define WRAP_TRANSFER(name, kind)                          \
    IOTIDE_WRAP(int, name, (struct aiocb * block))         \
    {                                                      \
        submitting(block, IOTIDE_KIND_##kind);             \
        return submitted(block, IOTIDE_REAL(name)(block)); \
    }

#define WRAP_SYNC(name)                                                               \
    IOTIDE_WRAP(int, name, (int how, struct aiocb *block))                            \
    {                                                                                 \
        if (how != O_SYNC && how != O_DSYNC)                                          \
            return IOTIDE_REAL(name)(how, block);                                     \
        submitting(block, how == O_SYNC ? IOTIDE_KIND_FSYNC : IOTIDE_KIND_FDATASYNC); \
        return submitted(block, IOTIDE_REAL(name)(how, block));                       \
    }

#define WRAP_LIST(name)                                                                     \
    IOTIDE_WRAP(int, name,                                                                  \
                (int mode, struct aiocb *const *blocks, int count, struct sigevent *event)) \
    {                                                                                       \
        return submit_list(mode, blocks, count, event, IOTIDE_REAL(name));                  \
    }

#define WRAP_ERROR(name)                                \
    IOTIDE_WRAP(int, name, (const struct aiocb *block)) \
    {                                                   \
        int status = IOTIDE_REAL(name)(block);          \
        if (status != EINPROGRESS)                      \
            learn(&block, 1, 0);                        \
        return status;                                  \
    }

#define WRAP_RETURN(name)                                   \
    IOTIDE_WRAP(ssize_t, name, (const struct aiocb *block)) \
    {                                                       \
        learn(&block, 1, 0);                                \
        return IOTIDE_REAL(name)(block);                    \
    }

#define WRAP_SUSPEND(name)                                                                   \
    IOTIDE_WRAP(int, name, (const struct aiocb *const *blocks, int count, const void *time)) \
    {                                                                                        \
        int result = IOTIDE_REAL(name)(blocks, count, time);                                 \
        if (result == 0)                                                                     \
            learn(blocks, count, 0);                                                         \
        return result;                                                                       \
    }

/* clang-format off */
WRAP_TRANSFER(aio_read, READ) WRAP_TRANSFER(aio_read64, READ)
WRAP_TRANSFER(aio_write, WRITE) WRAP_TRANSFER(aio_write64, WRITE)
WRAP_SYNC(aio_fsync) WRAP_SYNC(aio_fsync64)
WRAP_LIST(lio_listio) WRAP_LIST(lio_listio64)
WRAP_ERROR(aio_error) WRAP_ERROR(aio_error64)
WRAP_RETURN(aio_return) WRAP_RETURN(aio_return64)
WRAP_SUSPEND(aio_suspend) WRAP_SUSPEND(aio_suspend64)
    /* clang-format on */
