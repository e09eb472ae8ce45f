/* posix_aio.c: interposes on POSIX AIO (aio_read() and its family), counted under POSIX.
 *
 * glibc's worker threads read and write through internal symbols, which reach no wrapper. A request
 * therefore ends when the program learns its result; failing that, when its control block (struct
 * aiocb) is reused, or at exit. The result is read from the control block, since aio_error() takes
 * a lock.
 *
 * The wrappers take the queue's spin lock (track/async_io/queue.h) and never call malloc. A signal
 * handler that interrupts the lock's holder counts nothing, so signals are blocked around the lock
 * once the program has asked for completion signals.
 */
#include <aio.h>
#include <fcntl.h>
#include <signal.h>

#include "base/sys.h"
#include "recorder/sys/readable.h"
#include "recorder/track/async_io/queue.h"

/* Set once a request asks for a completion signal, whose handler is likely to call these wrappers.
 * The variable's address is also the id of the process's one queue. */
static atomic_bool notifies_by_signal;

struct guard {
    struct iotide_queue *queue;
    uint64_t signals;
    bool blocks_signals;
};

static void unlock_queue(const struct guard *guard)
{
    if (guard->queue)
        iotide_queue_unlock(guard->queue);
    if (guard->blocks_signals)
        iotide_sys_restore_signals(guard->signals);
}

static bool lock_queue(struct guard *guard)
{
    guard->blocks_signals = notifies_by_signal && iotide_sys_block_signals(&guard->signals);
    if (!(guard->queue = iotide_queue_open((uintptr_t)&notifies_by_signal)))
        unlock_queue(guard);
    return guard->queue != NULL;
}

static int64_t result_in(const struct aiocb *aiocb)
{
    int error = __atomic_load_n(&aiocb->__error_code, __ATOMIC_ACQUIRE);
    return error ? -(int64_t)error : aiocb->__return_value;
}

/* Whether `result` is plausible for the request: the program may have reused the control block. */
static bool is_plausible(const struct iotide_request *request, int64_t result)
{
    enum { MAX_ERRNO = 4095 };
    return result != -EINPROGRESS && result >= -MAX_ERRNO && result <= (int64_t)request->asked;
}

static bool still_describes(const struct aiocb *aiocb, const struct iotide_request *request)
{
    return iotide_is_readable_now((uintptr_t)aiocb, sizeof *aiocb) &&
           aiocb->aio_fildes == request->fd &&
           (!iotide_kind_moves_data(request->kind) ||
            ((uintptr_t)aiocb->aio_buf == request->address && aiocb->aio_nbytes == request->asked));
}

/* Polls only at the end. Earlier, a control block that another thread is submitting might still
 * hold its previous result. */
static void poll_completions(struct iotide_queue *queue, enum iotide_poll_mode mode)
{
    struct iotide_request *request = NULL;
    while (mode == IOTIDE_POLL_FINAL && (request = iotide_queue_each(queue, request))) {
        const struct aiocb *aiocb = (const struct aiocb *)request->key;
        if (still_describes(aiocb, request) && is_plausible(request, result_in(aiocb)))
            iotide_queue_end(queue, request, result_in(aiocb));
    }
}

/* Ends the previous request of a control block that is being reused. A zeroed control block looks
 * like a read at the end of the file, so a result of 0 is not trusted. */
static void end_previous_request(struct iotide_queue *queue, const struct aiocb *aiocb)
{
    struct iotide_request *request = iotide_queue_newest(queue, (uintptr_t)aiocb);
    if (!request)
        return;
    int64_t result = result_in(aiocb);
    if (is_plausible(request, result) && (result || !request->asked))
        iotide_queue_end(queue, request, result);
    else
        iotide_queue_abandon(queue, request);
}

static void note_signal(const struct sigevent *event)
{
    if (event && event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo)
        notifies_by_signal = true;
}

static bool notifies(const struct sigevent *event)
{
    return event && event->sigev_notify != SIGEV_NONE &&
           (event->sigev_notify != SIGEV_SIGNAL || event->sigev_signo);
}

static void submitting(const struct aiocb *aiocb, enum iotide_kind kind)
{
    struct guard guard;
    note_signal(&aiocb->aio_sigevent);
    if (!lock_queue(&guard))
        return;
    guard.queue->poll_completions = poll_completions;
    guard.queue->kernel_counts_bytes = true;
    end_previous_request(guard.queue, aiocb);
    struct iotide_request *request = iotide_queue_add(guard.queue, (uintptr_t)aiocb);
    if (request) {
        request->kind = kind;
        if (iotide_kind_moves_data(kind)) {
            request->offset = aiocb->aio_offset & INT64_MAX;
            request->asked = aiocb->aio_nbytes;
            request->address = (uintptr_t)aiocb->aio_buf;
        }
        iotide_queue_begin(guard.queue, request, iotide_request_on(request, aiocb->aio_fildes));
    }
    unlock_queue(&guard);
}

/* Ends the requests that have completed or, given an `error`, all of them. A control block is read
 * only while its request is in the queue: another thread may have learnt the result and freed it.
 */
static void end_completed(const struct aiocb *const *aiocbs, int count, int error)
{
    struct guard guard;
    if (!lock_queue(&guard))
        return;
    for (int i = 0; i < count; i++) {
        struct iotide_request *request = iotide_queue_newest(guard.queue, (uintptr_t)aiocbs[i]);
        int64_t result = !request ? -EINPROGRESS : error ? -error : result_in(aiocbs[i]);
        if (result != -EINPROGRESS)
            iotide_queue_end(guard.queue, request, result);
    }
    unlock_queue(&guard);
}

static int submitted(const struct aiocb *aiocb, int result)
{
    if (result < 0)
        end_completed(&aiocb, 1, iotide_error_if(true));
    return result;
}

typedef int list_call(int mode, struct aiocb *const *aiocbs, int count, struct sigevent *event);

static int submit_list(int mode, struct aiocb *const *aiocbs, int count, struct sigevent *event,
                       list_call *real)
{
    if (mode != LIO_WAIT && mode != LIO_NOWAIT)
        return real(mode, aiocbs, count, event);
    note_signal(mode == LIO_NOWAIT ? event : NULL);
    bool is_notified = mode == LIO_NOWAIT && notifies(event);
    for (int i = 0; i < count; i++) {
        int operation = aiocbs[i] ? aiocbs[i]->aio_lio_opcode : LIO_NOP;
        if (operation != LIO_READ && operation != LIO_WRITE)
            continue;
        is_notified |= notifies(&aiocbs[i]->aio_sigevent);
        submitting(aiocbs[i], operation == LIO_READ ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE);
    }
    int result = real(mode, aiocbs, count, event);
    /* Without LIO_WAIT, a notification may already have freed the control blocks and their list. */
    if (mode == LIO_WAIT || (result < 0 && !is_notified))
        end_completed((const struct aiocb *const *)aiocbs, count, 0);
    return result;
}

#define WRAP_TRANSFER(name, kind)                          \
    IOTIDE_WRAP(int, name, (struct aiocb * aiocb))         \
    {                                                      \
        submitting(aiocb, IOTIDE_KIND_##kind);             \
        return submitted(aiocb, IOTIDE_REAL(name)(aiocb)); \
    }

#define WRAP_SYNC(name)                                                               \
    IOTIDE_WRAP(int, name, (int how, struct aiocb *aiocb))                            \
    {                                                                                 \
        if (how != O_SYNC && how != O_DSYNC)                                          \
            return IOTIDE_REAL(name)(how, aiocb);                                     \
        submitting(aiocb, how == O_SYNC ? IOTIDE_KIND_FSYNC : IOTIDE_KIND_FDATASYNC); \
        return submitted(aiocb, IOTIDE_REAL(name)(how, aiocb));                       \
    }

#define WRAP_LIST(name)                                                                     \
    IOTIDE_WRAP(int, name,                                                                  \
                (int mode, struct aiocb *const *aiocbs, int count, struct sigevent *event)) \
    {                                                                                       \
        return submit_list(mode, aiocbs, count, event, IOTIDE_REAL(name));                  \
    }

#define WRAP_ERROR(name)                                \
    IOTIDE_WRAP(int, name, (const struct aiocb *aiocb)) \
    {                                                   \
        int status = IOTIDE_REAL(name)(aiocb);          \
        if (status != EINPROGRESS)                      \
            end_completed(&aiocb, 1, 0);                \
        return status;                                  \
    }

#define WRAP_RETURN(name)                                   \
    IOTIDE_WRAP(ssize_t, name, (const struct aiocb *aiocb)) \
    {                                                       \
        end_completed(&aiocb, 1, 0);                        \
        return IOTIDE_REAL(name)(aiocb);                    \
    }

#define WRAP_SUSPEND(name)                                                                   \
    IOTIDE_WRAP(int, name, (const struct aiocb *const *aiocbs, int count, const void *time)) \
    {                                                                                        \
        int result = IOTIDE_REAL(name)(aiocbs, count, time);                                 \
        if (result == 0)                                                                     \
            end_completed(aiocbs, count, 0);                                                 \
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
