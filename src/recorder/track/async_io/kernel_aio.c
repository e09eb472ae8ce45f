/* kernel_aio.c: decodes iocbs into requests, and reads completions from the kernel's ring. */
#include "recorder/track/async_io/kernel_aio.h"

#include "recorder/sys/readable.h"
#include "recorder/track/async_io/queue.h"

#define RING_MAGIC 0xa10a10a1u

/* The kernel's layout, from fs/aio.c. */
struct aio_ring {
    uint32_t id, size, head;
    _Atomic uint32_t tail;
    uint32_t magic, compatible, incompatible, header_size;
    struct io_event events[];
};

struct context {
    const struct aio_ring *ring; /* NULL if the kernel does not map the ring */
    uint32_t cursor;
};

static struct context *context_of(struct iotide_queue *queue)
{
    return (struct context *)queue->state;
}

/* The kernel copies an iocb, so a program may reuse one that is still in flight. The key therefore
 * mixes the iocb's address with its user data. */
static uint64_t key_of(uint64_t iocb, uint64_t data)
{
    return iocb + data * UINT64_C(0xd6e8feb86659fd93);
}

IOTIDE_INLINE void complete(struct iotide_queue *queue, const struct io_event *event)
{
    iotide_queue_complete(queue, key_of(event->obj, event->data), event->res);
}

/* Ends the requests whose events lie between the cursor and the tail. The acquire load pairs with
 * the kernel's store of the tail. This runs before every submission, and the kernel accepts no more
 * requests than the ring holds, so the tail never laps the cursor. */
IOTIDE_INLINE void read_events(struct iotide_queue *queue)
{
    struct context *context = context_of(queue);
    const struct aio_ring *ring = context->ring;
    if (iotide_unlikely(!ring))
        return;
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
    while (context->cursor != tail && tail < ring->size) {
        complete(queue, &ring->events[context->cursor]);
        context->cursor = context->cursor + 1 < ring->size ? context->cursor + 1 : 0;
    }
}

static bool is_ring(uintptr_t address)
{
    const struct aio_ring *ring = (const struct aio_ring *)address;
    return iotide_is_readable_now(address, sizeof *ring) && ring->magic == RING_MAGIC &&
           !ring->incompatible && ring->header_size == sizeof *ring;
}

static void poll_completions(struct iotide_queue *queue, enum iotide_poll_mode mode)
{
    (void)mode;
    if (is_ring(queue->id))
        read_events(queue);
}

IOTIDE_INLINE enum iotide_kind kind_of(const struct iocb *iocb)
{
    switch (iocb->aio_lio_opcode) {
    case IOCB_CMD_PREAD:
    case IOCB_CMD_PREADV:
        return IOTIDE_KIND_READ;
    case IOCB_CMD_PWRITE:
    case IOCB_CMD_PWRITEV:
        return IOTIDE_KIND_WRITE;
    case IOCB_CMD_FSYNC:
        return IOTIDE_KIND_FSYNC;
    case IOCB_CMD_FDSYNC:
        return IOTIDE_KIND_FDATASYNC;
    default:
        return IOTIDE_NOT_COUNTED;
    }
}

static bool note_iocb(struct iotide_queue *queue, struct iocb *const *entry)
{
    if (!iotide_is_readable((uintptr_t)entry, sizeof(void *)) ||
        !iotide_is_readable((uintptr_t)*entry, sizeof **entry))
        return false;
    const struct iocb *iocb = *entry;
    struct iotide_request *request =
        iotide_queue_add(queue, key_of((uintptr_t)iocb, iocb->aio_data));
    if (!request)
        return false;
    request->kind = kind_of(iocb);
    request->offset = iocb->aio_offset & INT64_MAX;
    request->asked = iocb->aio_nbytes;
    request->address = iocb->aio_buf;
    if (iotide_unlikely(iocb->aio_lio_opcode == IOCB_CMD_PREADV ||
                        iocb->aio_lio_opcode == IOCB_CMD_PWRITEV))
        iotide_request_of_vector(request, iocb->aio_buf, iocb->aio_nbytes);
    iotide_queue_begin(queue, request, iotide_request_on(request, (int)iocb->aio_fildes));
    return true;
}

long iotide_aio_submitting(uintptr_t context, long count, struct iocb *const *iocbs)
{
    struct iotide_queue *queue = iotide_queue_open(context);
    if (!queue)
        return 0;
    if (iotide_unlikely(!queue->poll_completions)) {
        const struct aio_ring *ring = is_ring(context) ? (const struct aio_ring *)context : NULL;
        *context_of(queue) = (struct context){ring, ring ? ring->tail : 0};
        queue->poll_completions = poll_completions;
    }
    read_events(queue);
    long noted = 0;
    while (noted < count && note_iocb(queue, &iocbs[noted]))
        noted++;
    iotide_queue_unlock(queue);
    return noted;
}

void iotide_aio_submitted(uintptr_t context, long noted, struct iocb *const *iocbs, long result)
{
    struct iotide_queue *queue = noted ? iotide_queue_find(context) : NULL;
    if (!iotide_queue_lock(queue))
        return;
    /* io_submit() fails only for its first iocb. EAGAIN is not counted as an error, because the
     * program will submit again. */
    for (long i = noted - 1; iotide_unlikely(i >= result) && i >= 0; i--) {
        struct iotide_request *request =
            iotide_queue_newest(queue, key_of((uintptr_t)iocbs[i], iocbs[i]->aio_data));
        if (request && i == 0 && result < 0 && result != -EAGAIN)
            iotide_queue_end(queue, request, result);
        else if (request)
            iotide_queue_withdraw(queue, request);
    }
    read_events(queue);
    /* The program may have passed an invalid context, whose address could later become a valid one.
     * Keep no queue for it. */
    if (iotide_unlikely(result < 0) && !context_of(queue)->ring && !queue->count)
        iotide_queue_close(queue);
    else
        iotide_queue_unlock(queue);
}

void iotide_aio_reaped(uintptr_t context, const struct io_event *events, long count)
{
    struct iotide_queue *queue = count >= 0 ? iotide_queue_find(context) : NULL;
    if (!queue || !queue->count || !iotide_queue_lock(queue))
        return;
    read_events(queue);
    for (long i = 0; !context_of(queue)->ring && i < count; i++)
        complete(queue, &events[i]);
    iotide_queue_unlock(queue);
}

void iotide_aio_destroying(uintptr_t context)
{
    struct iotide_queue *queue = iotide_queue_find(context);
    if (!iotide_queue_lock(queue))
        return;
    read_events(queue);
    iotide_queue_close(queue);
}
