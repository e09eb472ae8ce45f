/* uring.h: io_uring's structures, laid out as in liburing.so.2 and the kernel, and the recorder's
 * state for one ring.
 */
#ifndef IOTIDE_RECORDER_WRAP_URING_URING_H
#define IOTIDE_RECORDER_WRAP_URING_URING_H

#include "recorder/track/async_io/queue.h"

struct iotide_uring_entry {
    uint8_t operation, flags;
    uint16_t priority;
    int32_t fd;
    uint64_t offset, address;
    uint32_t length, operation_flags;
    uint64_t user_data;
    uint16_t buffer, personality;
    uint32_t file_slot; /* the fixed-file slot plus one, or 0 */
    uint64_t rest[2];
};

struct iotide_uring_completion {
    uint64_t user_data;
    int32_t result;
    uint32_t flags;
};

/* struct io_uring */
struct iotide_uring {
    struct {
        const _Atomic uint32_t *head, *tail;
        const uint32_t *mask, *size, *flags, *dropped, *array;
        const struct iotide_uring_entry *entries;
        uint32_t flushed, prepared;
        uint64_t rest[4];
    } submissions;
    struct {
        const _Atomic uint32_t *head, *tail;
        const uint32_t *mask, *size, *flags, *overflow;
        const struct iotide_uring_completion *entries;
        uint64_t rest[4];
    } completions;
    uint32_t flags;
    int32_t fd;
    uint32_t features;
};

struct iotide_fixed_file {
    iotide_ref file; /* 0 if the slot is empty, or was filled unseen */
    uint64_t submitted_ends[2];
};

/* The recorder's state for a ring. It copies the ring's pointers, since a program may relocate its
 * struct io_uring. */
struct iotide_uring_state {
    const _Atomic uint32_t *taken, *tail;
    const struct iotide_uring_entry *entries;
    const struct iotide_uring_completion *completions;
    uint32_t entry_mask, completion_mask;
    uint8_t entry_shift, completion_shift; /* 1 for double-size entries */
    bool is_followed;
    uint32_t entry_cursor, completion_cursor;
    struct iotide_fixed_file *files;
    uint32_t file_count;
};

static inline struct iotide_uring_state *iotide_uring_state(struct iotide_queue *queue)
{
    _Static_assert(sizeof(struct iotide_uring_state) <= sizeof queue->state, "it fits");
    return (struct iotide_uring_state *)queue->state;
}

/* uring_requests.c. All take a queue that is locked. */

/* Notes the entries before `prepared`, which are about to be submitted. */
void iotide_uring_read_entries(struct iotide_queue *queue, uint32_t prepared);
void iotide_uring_read_completions(struct iotide_queue *queue);
/* Sets `count` slots of the fixed-file table from `first`. A NULL `fds` empties them. */
void iotide_uring_fix_files(struct iotide_queue *queue, uint32_t first, const int *fds,
                            uint32_t count);

#endif
