/* queue.h: the requests in flight in one io_uring or AIO context, found by their completion key.
 *
 * One thread may submit while another reaps, so each queue has a spin lock, `holder`: taken by a
 * sequentially consistent compare-and-swap and dropped by a release store. The lock is held only
 * while counting, never across a real call. A signal handler that interrupts the holder fails to
 * get the lock instead of waiting. Every function that takes a request or a key needs the lock.
 *
 * Finding a queue is lock-free. Queues form an insert-only list with a sequentially consistent
 * head, behind a direct-mapped cache. They come from mmap(), not the heap, and are reused but never
 * freed, so a stale pointer still reads valid memory.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_QUEUE_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_QUEUE_H

#include "recorder/track/async_io/request.h"
#include "recorder/track/track.h"

struct iotide_queue;
/* Ends the requests that have completed. The program may have unmapped the ring, so a poller must
 * check that the ring is readable. */
typedef void iotide_queue_poller(struct iotide_queue *queue, enum iotide_poll_mode mode);

struct iotide_queue {
    _Atomic uintptr_t id; /* an address chosen by the queue's user; 0 if unused */
    const void *_Atomic holder;
    _Atomic uint32_t count; /* requests in the queue */
    uint32_t depth;         /* those of them that are on recorded storage */
    struct iotide_journal_queue *published;
    uint32_t capacity, used, first_free;
    bool kernel_counts_bytes; /* /proc/PID/io includes this queue's transfers */
    bool is_stuck;
    struct iotide_request *requests;
    struct iotide_bucket {
        uint32_t oldest, newest; /* indexes into `requests`, plus one */
    } * buckets;
    struct iotide_queue *next;
    iotide_queue_poller *poll_completions; /* NULL until `state` is filled in */
    _Alignas(16) char state[128];          /* private to the queue's user; zero at first */
};

enum { IOTIDE_RECENT_QUEUES = 256 };
extern struct iotide_queue *_Atomic iotide_recent_queues[IOTIDE_RECENT_QUEUES];

/* The slow paths of iotide_queue_find(), iotide_queue_open() and iotide_queue_lock(). */
struct iotide_queue *iotide_queue_search(uintptr_t id);
struct iotide_queue *iotide_queue_make(uintptr_t id);
bool iotide_queue_wait(struct iotide_queue *queue);

IOTIDE_INLINE uint32_t iotide_queue_hash(uint64_t key)
{
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Returns NULL if no queue has this id, or if the process is not recorded. */
IOTIDE_INLINE struct iotide_queue *iotide_queue_find(uintptr_t id)
{
    if (iotide_unlikely(!id || iotide_recorder() != &iotide_process_recorder))
        return NULL;
    struct iotide_queue *queue = iotide_recent_queues[iotide_queue_hash(id) % IOTIDE_RECENT_QUEUES];
    return iotide_likely(queue && queue->id == id) ? queue : iotide_queue_search(id);
}

/* Returns false for a NULL queue, for a stuck one, and in a signal handler that interrupted the
 * holder. */
IOTIDE_INLINE bool iotide_queue_lock(struct iotide_queue *queue)
{
    const void *nobody = NULL;
    /* With one thread only a signal handler can contend, and a handler finishes before the thread
     * resumes, so no compare-and-swap is needed. */
    if (iotide_likely(queue && iotide_is_single_threaded() && !queue->holder)) {
        atomic_store_explicit(&queue->holder, &iotide_thread, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        return true;
    }
    return iotide_likely(queue) && (iotide_likely(atomic_compare_exchange_strong(
                                        &queue->holder, &nobody, &iotide_thread)) ||
                                    iotide_queue_wait(queue));
}

/* Finds or creates the queue and locks it. Returns NULL on failure. */
IOTIDE_INLINE struct iotide_queue *iotide_queue_open(uintptr_t id)
{
    struct iotide_queue *queue = iotide_queue_find(id);
    if (iotide_unlikely(!queue))
        queue = iotide_queue_make(id);
    return iotide_queue_lock(queue) ? queue : NULL;
}

IOTIDE_INLINE void iotide_queue_unlock(struct iotide_queue *queue)
{
    atomic_store_explicit(&queue->holder, NULL, memory_order_release);
}

/* Abandons the requests in flight, frees the queue for reuse, and unlocks it. */
void iotide_queue_close(struct iotide_queue *queue);

/* Adds a blank request. The pointer is valid until the next add, which may move the array. Returns
 * NULL, and counts a lost operation, if there is no memory. */
struct iotide_request *iotide_queue_add(struct iotide_queue *queue, uint64_t key);
/* Starts timing a request. `ends` is the descriptor's `submitted_ends`, or NULL. */
void iotide_queue_begin(struct iotide_queue *queue, struct iotide_request *request, uint64_t *ends);

/* Finds the request behind a completion, or NULL. If several have the key, prefers the oldest that
 * asked for exactly `result` bytes, then the oldest that could give this result. */
struct iotide_request *iotide_queue_match(const struct iotide_queue *queue, uint64_t key,
                                          int64_t result);
struct iotide_request *iotide_queue_newest(const struct iotide_queue *queue, uint64_t key);
/* Iterates in no particular order. `after` is NULL at first, and may have been removed since. */
struct iotide_request *iotide_queue_each(const struct iotide_queue *queue,
                                         struct iotide_request *after);

/* The next four remove the request from the queue. `result` is bytes, or a negated errno. */
void iotide_queue_end(struct iotide_queue *queue, struct iotide_request *request, int64_t result);
/* iotide_queue_match(), then iotide_queue_end(). */
void iotide_queue_complete(struct iotide_queue *queue, uint64_t key, int64_t result);
/* For a request that the kernel did not accept: nothing is counted. Withdraw the newest first. */
void iotide_queue_withdraw(struct iotide_queue *queue, struct iotide_request *request);
/* For a request whose result will never be known: it counts as interrupted. */
void iotide_queue_abandon(struct iotide_queue *queue, struct iotide_request *request);

void iotide_queues_poll(enum iotide_poll_mode mode);
/* For the child of a fork: drops every queue, since their requests belong to the parent. */
void iotide_queues_forget(void);

#endif
