/* request.h: one asynchronous request, counted under POSIX from its submission to its completion.
 *
 * A request belongs to a queue (queue.h), whose lock protects it. Nothing here locks or allocates.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_H

#include "recorder/count/pending.h"

/* The kind of a request whose completion must be matched but is not counted. */
#define IOTIDE_NOT_COUNTED IOTIDE_KIND_COUNT

struct iotide_request {
    /* Set before iotide_queue_begin(). */
    uint64_t key; /* what its completion will carry */
    enum iotide_kind kind;
    iotide_ref file;
    int fd;         /* -1 if the request names its file in another way */
    int64_t offset; /* may be IOTIDE_AT_POSITION */
    uint64_t asked;
    uintptr_t address;
    bool is_silent; /* completes visibly only if it fails or falls short */
    struct iotide_ring_request {
        uint32_t number, chain; /* its submission entry, and the first of its linked chain */
        uint32_t slot;          /* the fixed file that it opens or closes, plus one */
        uint8_t operation, flags;
        bool follows_silent;
    } ring;

    struct iotide_pending pending;
    uint64_t previous_end; /* end offset of the descriptor's previous request, plus one; or 0 */
    uint32_t depth;
    uint32_t next; /* index in the bucket's chain or the free list, plus one */
    bool is_live;
};

IOTIDE_INLINE struct iotide_descriptor *
iotide_request_descriptor(const struct iotide_request *request)
{
    return request->fd < 0 ? NULL : iotide_descriptor(&iotide_process_recorder, request->fd);
}

/* Sets the request's descriptor and file. Returns the `ends` for iotide_queue_begin(). */
IOTIDE_INLINE uint64_t *iotide_request_on(struct iotide_request *request, int fd)
{
    request->fd = fd;
    struct iotide_descriptor *descriptor = iotide_request_descriptor(request);
    request->file = iotide_descriptor_file(&iotide_process_recorder, descriptor, fd);
    return descriptor ? descriptor->submitted_ends : NULL;
}

/* Sets the size and the address from an array of struct iovec, unless that cannot be read. */
void iotide_request_of_vector(struct iotide_request *request, uintptr_t parts, uint64_t count);

#endif
