/* uring_requests.c: reads a ring's entries and completions, and counts them under POSIX.
 *
 * A program consumes completions with inline code that no hook sees, but they stay in the ring
 * until it wraps around. Wrapping takes more submissions, each of which passes through here first,
 * so the recorder's own cursors keep up. The completion ring is single-producer: an acquire load of
 * its tail pairs with the kernel's release store.
 *
 * A "silent" entry has IOSQE_CQE_SKIP_SUCCESS, and posts a completion only if it fails. Callers
 * hold the queue's lock. The table of fixed files grows by realloc().
 */
#include <stdlib.h>

#include "recorder/state/paths.h"
#include "recorder/sys/readable.h"
#include "recorder/wrap/uring/uring.h"

enum operation {
    READV = 1,
    WRITEV = 2,
    FSYNC = 3,
    READ_FIXED = 4,
    WRITE_FIXED = 5,
    SYNC_FILE_RANGE = 8,
    ACCEPT = 13,
    LINK_TIMEOUT = 15,
    FALLOCATE = 17,
    OPENAT = 18,
    CLOSE = 19,
    FILES_UPDATE = 20,
    STATX = 21,
    READ = 22,
    WRITE = 23,
    OPENAT2 = 28,
    SPLICE = 30,
    SOCKET = 45,
    URING_CMD = 46,
    FIXED_FD_INSTALL = 54,
    FTRUNCATE = 55,
    READV_FIXED = 60,
    WRITEV_FIXED = 61,
};

enum { FIXED_FILE = 1, LINKED = 4, HARD_LINKED = 8, SKIPS_SUCCESS = 64 }; /* an entry's flags */
enum { MORE_TO_COME = 2, ONLY_DATA = 1, SKIP_SLOT = -2, MOST_FIXED_FILES = 1 << 20 };
#define ANY_SLOT UINT32_MAX
#define LIBURING_TIMEOUT UINT64_MAX /* user_data of liburing's own timeouts */

static void count_unfollowed(uint64_t requests)
{
    iotide_process_recorder.journal->unfollowed_requests += requests;
}

static void set_fixed_file(struct iotide_uring_state *ring, uint32_t slot, iotide_ref file)
{
    if (slot >= ring->file_count && file && slot < MOST_FIXED_FILES) {
        uint32_t count = 2 * slot + 16;
        int saved_errno = errno;
        struct iotide_fixed_file *files = realloc(ring->files, count * sizeof *files);
        errno = saved_errno;
        if (!files)
            return;
        memset(files + ring->file_count, 0, (count - ring->file_count) * sizeof *files);
        ring->files = files;
        ring->file_count = count;
    }
    if (slot < ring->file_count)
        ring->files[slot] = (struct iotide_fixed_file){.file = file};
}

void iotide_uring_fix_files(struct iotide_queue *queue, uint32_t first, const int *fds,
                            uint32_t count)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    for (uint32_t i = 0; i < count; i++) {
        int fd = fds ? fds[i] : -1;
        if (fd != SKIP_SLOT)
            set_fixed_file(iotide_uring_state(queue), first + i,
                           iotide_descriptor_file(recorder, iotide_descriptor(recorder, fd), fd));
    }
}

static enum iotide_kind kind_of(const struct iotide_uring_entry *entry)
{
    switch (entry->operation) {
    case READ:
    case READV:
    case READ_FIXED:
    case READV_FIXED:
        return IOTIDE_KIND_READ;
    case WRITE:
    case WRITEV:
    case WRITE_FIXED:
    case WRITEV_FIXED:
        return IOTIDE_KIND_WRITE;
    case FSYNC:
        return entry->operation_flags & ONLY_DATA ? IOTIDE_KIND_FDATASYNC : IOTIDE_KIND_FSYNC;
    case SYNC_FILE_RANGE:
        return IOTIDE_KIND_FDATASYNC;
    case FALLOCATE:
        return IOTIDE_KIND_FALLOCATE;
    case FTRUNCATE:
        return IOTIDE_KIND_TRUNCATE;
    case OPENAT:
    case OPENAT2:
        return IOTIDE_KIND_OPEN;
    case STATX:
        return IOTIDE_KIND_STAT;
    case CLOSE:
        return IOTIDE_KIND_CLOSE;
    default:
        return IOTIDE_NOT_COUNTED;
    }
}

static iotide_ref file_at_path(const struct iotide_uring_entry *entry)
{
    const char *path = (const char *)entry->address;
    struct iotide_recorder *recorder = &iotide_process_recorder;
    if (!iotide_is_readable_text(path))
        return IOTIDE_FILE_OTHER;
    if (!*path)
        return iotide_descriptor_file(recorder, iotide_descriptor(recorder, entry->fd), entry->fd);
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (!slot)
        return IOTIDE_FILE_OTHER;
    iotide_ref file = iotide_file_at(recorder, slot->scratch, entry->fd, path);
    iotide_slot_release(slot);
    return file;
}

/* Sets the request's file, and returns what iotide_queue_begin() needs. */
static uint64_t *find_file(struct iotide_uring_state *ring, const struct iotide_uring_entry *entry,
                           struct iotide_request *request)
{
    if (request->kind == IOTIDE_KIND_OPEN || request->kind == IOTIDE_KIND_STAT) {
        request->file = file_at_path(entry);
        return NULL;
    }
    bool closes_fixed = entry->operation == CLOSE && entry->file_slot;
    if (!closes_fixed && !(entry->flags & FIXED_FILE))
        return iotide_request_on(request, entry->fd);
    uint32_t slot = closes_fixed ? entry->file_slot - 1 : (uint32_t)entry->fd;
    if (slot >= ring->file_count)
        return NULL;
    request->file = ring->files[slot].file;
    return ring->files[slot].submitted_ends;
}

static void describe(struct iotide_uring_state *ring, const struct iotide_uring_entry *entry,
                     struct iotide_request *request, uint64_t **ends)
{
    enum operation operation = entry->operation;
    request->kind = kind_of(entry);
    request->ring.operation = entry->operation;
    request->ring.flags = entry->flags;
    *ends = request->kind == IOTIDE_NOT_COUNTED ? NULL : find_file(ring, entry, request);
    if (!iotide_kind_moves_data(request->kind))
        return;
    request->offset = (int64_t)entry->offset;
    request->asked = entry->length;
    request->address = entry->address;
    if (operation == READV || operation == WRITEV || operation == READV_FIXED ||
        operation == WRITEV_FIXED)
        iotide_request_of_vector(request, entry->address, entry->length);
}

static bool makes_descriptor(enum operation operation)
{
    return operation == OPENAT || operation == OPENAT2 || operation == ACCEPT ||
           operation == SOCKET || operation == FIXED_FD_INSTALL;
}

/* Updates the fixed files at submission, not completion, since the entry that uses a slot may be
 * linked to the entry that fills it. */
static void change_files(struct iotide_queue *queue, const struct iotide_uring_entry *entry,
                         struct iotide_request *request)
{
    enum operation operation = entry->operation;
    if (makes_descriptor(operation) || operation == CLOSE) {
        request->ring.slot = entry->file_slot;
        iotide_ref file = request->kind == IOTIDE_KIND_OPEN ? request->file : IOTIDE_FILE_OTHER;
        if (entry->file_slot)
            set_fixed_file(iotide_uring_state(queue), entry->file_slot - 1,
                           operation == CLOSE ? 0 : file);
        else if (operation == CLOSE)
            iotide_descriptor_forget(&iotide_process_recorder, entry->fd);
    } else if (operation == FILES_UPDATE && entry->offset < MOST_FIXED_FILES &&
               entry->length <= MOST_FIXED_FILES &&
               iotide_is_readable(entry->address, entry->length * sizeof(int))) {
        iotide_uring_fix_files(queue, (uint32_t)entry->offset, (const int *)entry->address,
                               entry->length);
    }
}

static const struct iotide_uring_entry *entry_at(const struct iotide_uring_state *ring,
                                                 uint32_t number)
{
    return &ring->entries[(number & ring->entry_mask) << ring->entry_shift];
}

/* Whether a later entry of the chain posts a completion, which proves this silent one succeeded. */
static bool has_witness(const struct iotide_uring_state *ring, uint32_t number, uint32_t prepared)
{
    while (entry_at(ring, number)->flags & (LINKED | HARD_LINKED) && ++number != prepared) {
        const struct iotide_uring_entry *next = entry_at(ring, number);
        if (!(next->flags & SKIPS_SUCCESS) && next->operation != LINK_TIMEOUT)
            return true;
    }
    return false;
}

/* Whether the entry may transfer a file's bytes in a way that its fields do not describe. */
static bool is_opaque(const struct iotide_uring_entry *entry)
{
    return entry->operation == SPLICE || entry->operation == URING_CMD;
}

void iotide_uring_read_entries(struct iotide_queue *queue, uint32_t prepared)
{
    struct iotide_uring_state *ring = iotide_uring_state(queue);
    uint32_t chain = ring->entry_cursor;
    bool has_silent = false;
    for (; (int32_t)(prepared - ring->entry_cursor) > 0; ring->entry_cursor++) {
        uint32_t number = ring->entry_cursor;
        const struct iotide_uring_entry *entry = entry_at(ring, number);
        struct iotide_request *request = iotide_queue_add(queue, entry->user_data);
        uint64_t *ends;
        if (!request)
            continue;
        describe(ring, entry, request, &ends);
        change_files(queue, entry, request);
        request->is_silent = entry->flags & SKIPS_SUCCESS;
        request->ring.number = number;
        request->ring.chain = chain;
        request->ring.follows_silent = has_silent;
        has_silent |= request->is_silent;
        if (is_opaque(entry))
            count_unfollowed(1);
        if (!request->is_silent || has_witness(ring, number, prepared)) {
            iotide_queue_begin(queue, request, ends);
        } else {
            count_unfollowed(request->file > IOTIDE_FILE_OTHER);
            iotide_queue_withdraw(queue, request);
        }
        if (!(entry->flags & (LINKED | HARD_LINKED))) {
            chain = number + 1;
            has_silent = false;
        }
    }
}

/* The program may have used a descriptor since its request completed, so the descriptor's entry is
 * only cleared, never filled in. */
static void follow_descriptors(struct iotide_queue *queue, const struct iotide_request *request,
                               int32_t result)
{
    if (request->kind == IOTIDE_KIND_CLOSE)
        iotide_descriptor_forget(&iotide_process_recorder, request->fd);
    if (!makes_descriptor(request->ring.operation) || result < 0)
        return;
    if (request->ring.slot == ANY_SLOT)
        set_fixed_file(iotide_uring_state(queue), (uint32_t)result,
                       request->kind == IOTIDE_KIND_OPEN ? request->file : IOTIDE_FILE_OTHER);
    else if (!request->ring.slot)
        iotide_descriptor_forget(&iotide_process_recorder, result);
}

static void end(struct iotide_queue *queue, struct iotide_request *request, int64_t result)
{
    if (iotide_unlikely(!request->file) && iotide_kind_moves_data(request->kind) && result >= 0)
        count_unfollowed(1);
    iotide_queue_end(queue, request, result);
}

/* Ends the requests of `done`'s chain that will post no completion: earlier silent ones, which
 * succeeded, and, if `done` is a silent entry that failed, the later ones that the kernel cancels.
 */
static void end_silent_requests(struct iotide_queue *queue, const struct iotide_request *done)
{
    bool breaks_chain = done->is_silent && !(done->ring.flags & HARD_LINKED);
    for (struct iotide_request *other = NULL; (other = iotide_queue_each(queue, other));) {
        int32_t later = (int32_t)(other->ring.number - done->ring.number);
        if (other->ring.chain != done->ring.chain)
            continue;
        if (later < 0 && other->is_silent)
            end(queue, other, (int64_t)other->asked);
        else if (later > 0 && breaks_chain)
            end(queue, other, -ECANCELED);
    }
}

static void complete(struct iotide_queue *queue, struct iotide_uring_completion completion)
{
    struct iotide_request *request =
        iotide_queue_match(queue, completion.user_data, completion.result);
    if (!request)
        return;
    follow_descriptors(queue, request, completion.result);
    if (completion.flags & MORE_TO_COME)
        return;
    if (iotide_unlikely(request->is_silent || request->ring.follows_silent) &&
        request->ring.operation != LINK_TIMEOUT)
        end_silent_requests(queue, request);
    end(queue, request, completion.result);
}

/* Counts as unfollowed the entries that the program submitted by calling io_uring_enter() itself.
 */
static void skip_entries_taken_unseen(struct iotide_uring_state *ring)
{
    uint32_t taken = atomic_load_explicit(ring->taken, memory_order_relaxed);
    if (iotide_likely((int32_t)(taken - ring->entry_cursor) <= 0))
        return;
    count_unfollowed(taken - ring->entry_cursor -
                     (entry_at(ring, taken - 1)->user_data == LIBURING_TIMEOUT));
    ring->entry_cursor = taken;
}

void iotide_uring_read_completions(struct iotide_queue *queue)
{
    struct iotide_uring_state *ring = iotide_uring_state(queue);
    skip_entries_taken_unseen(ring);
    uint32_t tail = atomic_load_explicit(ring->tail, memory_order_acquire);
    /* The ring wraps past the cursor only if more requests were in flight than it holds. Requests
     * whose completions were overwritten end as interrupted. */
    if (tail - ring->completion_cursor > ring->completion_mask)
        ring->completion_cursor = tail - ring->completion_mask - 1;
    for (; ring->completion_cursor != tail; ring->completion_cursor++)
        complete(queue, ring->completions[(ring->completion_cursor & ring->completion_mask)
                                          << ring->completion_shift]);
}
