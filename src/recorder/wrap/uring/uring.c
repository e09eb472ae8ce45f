/* uring.c: GOT hooks for the calls that liburing and liburing-ffi export.
 *
 * Around each call, uring_requests.c reads the ring's new entries and completions, which count
 * under POSIX. A ring is "followed" if it can be read that way. The hooks take the queue's spin
 * lock, and the table of fixed files is on the heap, so they are not async-signal-safe.
 */
#include "recorder/wrap/uring/uring.h"

#include <stdlib.h>

#include "recorder/sys/readable.h"
#include "recorder/track/async_io/unfollowed_rings.h"
#include "recorder/track/got/hook.h"

IOTIDE_FAMILY(liburing, "io_uring_queue_init_params");

/* IORING_SETUP_ flags. Those from LATER up allow entries of mixed sizes or in another order. */
enum { KERNEL_POLLS = 1 << 1, BIG_ENTRIES = 1 << 10, BIG_COMPLETIONS = 1 << 11, LATER = 1 << 18 };
enum { WAITS_TAKE_TIMEOUTS = 1 << 8 }; /* IORING_FEAT_EXT_ARG, from Linux 5.11 */

static void poll_completions(struct iotide_queue *queue, enum iotide_poll_mode mode)
{
    const struct iotide_uring_state *state = iotide_uring_state(queue);
    (void)mode;
    if (state->is_followed && iotide_is_readable_now((uintptr_t)state->tail, sizeof *state->tail))
        iotide_uring_read_completions(queue);
}

static void point_at(struct iotide_uring_state *state, const struct iotide_uring *ring)
{
    state->taken = ring->submissions.head;
    state->entries = ring->submissions.entries;
    state->entry_mask = *ring->submissions.mask;
    state->tail = ring->completions.tail;
    state->completions = ring->completions.entries;
    state->completion_mask = *ring->completions.mask;
}

static __attribute__((noinline)) void adopt(struct iotide_queue *queue,
                                            const struct iotide_uring *ring)
{
    struct iotide_uring_state *state = iotide_uring_state(queue);
    point_at(state, ring);
    state->entry_shift = (ring->flags & BIG_ENTRIES) != 0;
    state->completion_shift = (ring->flags & BIG_COMPLETIONS) != 0;
    state->entry_cursor = *state->taken;
    state->completion_cursor = *state->tail;
    state->is_followed = !(ring->flags & KERNEL_POLLS) && ring->flags < LATER;
    queue->poll_completions = poll_completions;
    iotide_ring_adopted(ring->fd, state->is_followed ? NULL : state->tail);
}

static uintptr_t id_of(const struct iotide_uring *ring)
{
    return ring ? (uintptr_t)ring->completions.tail : 0;
}

/* The ring's queue, locked and up to date; NULL if it is not followed. */
static struct iotide_queue *catch_up(const struct iotide_uring *ring)
{
    struct iotide_queue *queue = iotide_queue_open(id_of(ring));
    if (!queue)
        return NULL;
    if (iotide_unlikely(!queue->poll_completions))
        adopt(queue, ring);
    if (!iotide_uring_state(queue)->is_followed) {
        iotide_queue_unlock(queue);
        return NULL;
    }
    iotide_uring_read_completions(queue);
    return queue;
}

static void scan(const struct iotide_uring *ring, bool submits)
{
    struct iotide_queue *queue = catch_up(ring);
    if (!queue)
        return;
    if (submits)
        iotide_uring_read_entries(queue, ring->submissions.prepared);
    iotide_queue_unlock(queue);
}

/* After the ring, each call takes at most five arguments, all integers or pointers. */
#define REST long a, long b, long c, long d, long e
typedef int ring_call(struct iotide_uring *ring, REST);

static int call_with_scans(struct iotide_uring *ring, bool submits, const long *rest)
{
    ring_call *real = (ring_call *)iotide_import().real;
    scan(ring, submits);
    int result = real(ring, rest[0], rest[1], rest[2], rest[3], rest[4]);
    scan(ring, false);
    return result;
}

#define WRAP_ENTER(name, submits)                                            \
    IOTIDE_GOT_HOOK(liburing, int, name, (struct iotide_uring * ring, REST)) \
    {                                                                        \
        return call_with_scans(ring, submits, (long[]){a, b, c, d, e});      \
    }

WRAP_ENTER(io_uring_submit, true)
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_submit_and_wait, io_uring_submit);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_submit_and_wait_timeout, io_uring_submit);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_submit_and_wait_min_timeout, io_uring_submit);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_submit_and_wait_reg, io_uring_submit);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_submit_and_get_events, io_uring_submit);

WRAP_ENTER(__io_uring_get_cqe, false)
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_get_events, __io_uring_get_cqe);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_peek_batch_cqe, __io_uring_get_cqe);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_wait_cqes_min_timeout, __io_uring_get_cqe);
/* The calls below are inline in liburing, and exported only by liburing-ffi. */
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_wait_cqe, __io_uring_get_cqe);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_wait_cqe_nr, __io_uring_get_cqe);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_peek_cqe, __io_uring_get_cqe);

/* Before Linux 5.11, liburing submits a timeout as one more entry, and with it all prepared ones.
 */
static bool submits_timeout(const struct iotide_uring *ring, long timeout)
{
    return timeout && ring && !(ring->features & WAITS_TAKE_TIMEOUTS);
}

WRAP_ENTER(io_uring_wait_cqes, submits_timeout(ring, c))
WRAP_ENTER(io_uring_wait_cqe_timeout, submits_timeout(ring, b))

static void forget(uintptr_t id)
{
    struct iotide_queue *queue = iotide_queue_find(id);
    if (!iotide_queue_lock(queue))
        return;
    free(iotide_uring_state(queue)->files);
    iotide_queue_close(queue);
}

/* Also serves the _params and _mem forms, whose first two parameters are the same. */
IOTIDE_GOT_HOOK(liburing, int, io_uring_queue_init,
                (unsigned size, struct iotide_uring *ring, long a, long b, long c))
{
    struct iotide_import import = iotide_import();
    int result = IOTIDE_IMPORTED(import, io_uring_queue_init)(size, ring, a, b, c);
    if (result >= 0) {
        forget(id_of(ring)); /* an earlier ring here may have been unmapped unseen */
        scan(ring, false);
    }
    return result;
}
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_queue_init_params, io_uring_queue_init);
IOTIDE_GOT_HOOK_ALIAS(liburing, io_uring_queue_init_mem, io_uring_queue_init);

IOTIDE_GOT_HOOK(liburing, void, io_uring_queue_exit, (struct iotide_uring * ring))
{
    struct iotide_import import = iotide_import();
    /* The program may pass a ring that failed to start, or that has already been closed. */
    if (iotide_queue_find(id_of(ring))) {
        scan(ring, false);
        iotide_rings_unmapping(ring->completions.tail, 1);
        forget(id_of(ring));
    }
    IOTIDE_IMPORTED(import, io_uring_queue_exit)(ring);
}

/* liburing creates and closes a ring for the probe, which must not be reported as unfollowed. */
IOTIDE_GOT_HOOK(liburing, void *, io_uring_get_probe, (void))
{
    struct iotide_import import = iotide_import();
    iotide_rings_mark_seen();
    return IOTIDE_IMPORTED(import, io_uring_get_probe)();
}

/* Unlocks the queue of a ring that is about to move. Until resume(), polls skip it, and its id is
 * its own address: another thread's new ring may be mapped where this one was. */
static void suspend(struct iotide_queue *queue)
{
    iotide_uring_state(queue)->is_followed = false;
    queue->id = (uintptr_t)queue;
    iotide_queue_unlock(queue);
}

/* The kernel copies the rings' contents and keeps their heads and tails, so the cursors stay valid.
 */
static void resume(struct iotide_queue *queue, const struct iotide_uring *ring)
{
    forget(id_of(ring)); /* an earlier ring here may have been unmapped unseen */
    if (!iotide_queue_lock(queue))
        return;
    point_at(iotide_uring_state(queue), ring);
    iotide_uring_state(queue)->is_followed = true;
    queue->id = id_of(ring);
    iotide_queue_unlock(queue);
}

IOTIDE_GOT_HOOK(liburing, int, io_uring_resize_rings,
                (struct iotide_uring * ring, void *parameters))
{
    struct iotide_import import = iotide_import();
    struct iotide_queue *queue = catch_up(ring);
    if (queue) {
        suspend(queue);
    } else {
        iotide_rings_unmapping(ring->completions.tail, 1);
        forget(id_of(ring));
    }
    int result = IOTIDE_IMPORTED(import, io_uring_resize_rings)(ring, parameters);
    if (queue)
        resume(queue, ring);
    return result;
}

static int note_fixed_files(const struct iotide_uring *ring, uint32_t first, const int *fds,
                            uint32_t count, int result)
{
    struct iotide_queue *queue = result < 0 ? NULL : catch_up(ring);
    if (!queue)
        return result;
    iotide_uring_fix_files(queue, first, fds, fds ? count : iotide_uring_state(queue)->file_count);
    iotide_queue_unlock(queue);
    return result;
}

IOTIDE_GOT_HOOK(liburing, int, io_uring_register_files,
                (struct iotide_uring * ring, const int *fds, unsigned count))
{
    struct iotide_import import = iotide_import();
    return note_fixed_files(ring, 0, fds, count,
                            IOTIDE_IMPORTED(import, io_uring_register_files)(ring, fds, count));
}

IOTIDE_GOT_HOOK(liburing, int, io_uring_register_files_tags,
                (struct iotide_uring * ring, const int *fds, const void *tags, unsigned count))
{
    struct iotide_import import = iotide_import();
    return note_fixed_files(
        ring, 0, fds, count,
        IOTIDE_IMPORTED(import, io_uring_register_files_tags)(ring, fds, tags, count));
}

/* An update returns how many slots of the fixed-file table it changed. */
IOTIDE_GOT_HOOK(liburing, int, io_uring_register_files_update,
                (struct iotide_uring * ring, unsigned first, const int *fds, unsigned count))
{
    struct iotide_import import = iotide_import();
    int changed = IOTIDE_IMPORTED(import, io_uring_register_files_update)(ring, first, fds, count);
    return note_fixed_files(ring, first, fds, (uint32_t)changed, changed);
}

IOTIDE_GOT_HOOK(liburing, int, io_uring_register_files_update_tag,
                (struct iotide_uring * ring, unsigned first, const int *fds, const void *tags,
                 unsigned count))
{
    struct iotide_import import = iotide_import();
    int changed =
        IOTIDE_IMPORTED(import, io_uring_register_files_update_tag)(ring, first, fds, tags, count);
    return note_fixed_files(ring, first, fds, (uint32_t)changed, changed);
}

IOTIDE_GOT_HOOK(liburing, int, io_uring_unregister_files, (struct iotide_uring * ring))
{
    struct iotide_import import = iotide_import();
    return note_fixed_files(ring, 0, NULL, 0,
                            IOTIDE_IMPORTED(import, io_uring_unregister_files)(ring));
}
