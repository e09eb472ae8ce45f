/* queue.h: the requests in flight in one ring or context, found by the key that completions carry.
 *
 * One thread may submit while another reaps, so a queue has a lock. It is held only while counting,
 * never across a real call. No heap is used, and a queue's own memory is never freed but reused.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_QUEUE_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_QUEUE_H

#include "recorder/track/async_io/request.h"
#include "recorder/track/track.h"

struct iotide_queue;
/* Ends the requests that are found to be complete. What it reads may have been unmapped. */
typedef void iotide_queue_poller(struct iotide_queue *queue, enum iotide_poll_mode mode);

struct iotide_queue {
    _Atomic uintptr_t id; /* an address that the route chooses; 0 while it is spare */
    const void *_Atomic holder;
    _Atomic uint32_t count; /* of requests */
    uint32_t depth;         /* of those that are on storage */
    struct iotide_journal_queue *published;
    uint32_t capacity, used, first_free;
    bool kernel_counts_bytes; /* in /proc/PID/io */
    bool is_stuck;
    struct iotide_request *requests;
    struct iotide_bucket {
        uint32_t oldest, newest; /* plus one */
    } * buckets;
    struct iotide_queue *next;
    iotide_queue_poller *poll_completions; /* NULL until the route has filled in its state */
    _Alignas(16) char state[128];          /* the route's own, zero at first */
};

enum { IOTIDE_RECENT_QUEUES = 256 };
extern struct iotide_queue *_Atomic iotide_recent_queues[IOTIDE_RECENT_QUEUES];

struct iotide_queue *iotide_queue_search(uintptr_t id);
struct iotide_queue *iotide_queue_make(uintptr_t id);
bool iotide_queue_wait(struct iotide_queue *queue);

IOTIDE_INLINE uint32_t iotide_queue_hash(uint64_t key)
{
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* NULL if there is none, or if the process is not recorded. */
IOTIDE_INLINE struct iotide_queue *iotide_queue_find(uintptr_t id)
{
    if (iotide_unlikely(!id || iotide_recorder() != &iotide_process_recorder))
        return NULL;
    struct iotide_queue *queue = iotide_recent_queues[iotide_queue_hash(id) % IOTIDE_RECENT_QUEUES];
    return iotide_likely(queue && queue->id == id) ? queue : iotide_queue_search(id);
}

/* Takes NULL. False in a signal handler that interrupted the holder. */
IOTIDE_INLINE bool iotide_queue_lock(struct iotide_queue *queue)
{
    const void *nobody = NULL;
    /* A lone thread's only rival is a signal handler, which is over before it goes on. */
    if (iotide_likely(queue && iotide_is_single_threaded() && !queue->holder)) {
        atomic_store_explicit(&queue->holder, &iotide_thread, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
        return true;
    }
    return iotide_likely(queue) && (iotide_likely(atomic_compare_exchange_strong(
                                        &queue->holder, &nobody, &iotide_thread)) ||
                                    iotide_queue_wait(queue));
}

/* Finds it or makes it, and locks it; or NULL. */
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

/* Abandons what is in flight, and unlocks it. */
void iotide_queue_close(struct iotide_queue *queue);

/* A blank request, which lasts until the next is added; or NULL, which is counted as a loss. */
struct iotide_request *iotide_queue_add(struct iotide_queue *queue, uint64_t key);
/* `ends`, which may be NULL, are the open file's `previous_end` for each direction. */
void iotide_queue_begin(struct iotide_queue *queue, struct iotide_request *request, uint64_t *ends);

/* Of several with the key: the oldest that asked for just this much, else the oldest that might
 * give this result. NULL if there is none. */
struct iotide_request *iotide_queue_match(const struct iotide_queue *queue, uint64_t key,
                                          int64_t result);
struct iotide_request *iotide_queue_newest(const struct iotide_queue *queue, uint64_t key);
/* In no order. `after` is NULL at first, and may have been taken out since. */
struct iotide_request *iotide_queue_each(const struct iotide_queue *queue,
                                         struct iotide_request *after);

/* These take the request out. `result` is bytes, or a negated errno. */
void iotide_queue_end(struct iotide_queue *queue, struct iotide_request *request, int64_t result);
/* Matches and ends at once. */
void iotide_queue_complete(struct iotide_queue *queue, uint64_t key, int64_t result);
/* It was not taken, and may be submitted again. Withdraw the latest first. */
void iotide_queue_withdraw(struct iotide_queue *queue, struct iotide_request *request);
/* Its result will never be known, so it counts as interrupted. */
void iotide_queue_abandon(struct iotide_queue *queue, struct iotide_request *request);

void iotide_queues_poll(enum iotide_poll_mode mode);
/* In the child of a fork: the requests are the parent's. */
void iotide_queues_forget(void);

#endif
