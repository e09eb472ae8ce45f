/* request.h: one asynchronous request, counted under POSIX from its submission to its completion.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_H

#include "recorder/count/pending.h"

/* As a kind: it has a completion to match, and nothing to count. */
#define IOTIDE_NOT_COUNTED IOTIDE_KIND_COUNT

struct iotide_request {
    /* Set before iotide_queue_begin(). */
    uint64_t key; /* what its completion will carry */
    enum iotide_kind kind;
    iotide_ref file;
    int fd;         /* -1 if it names the file in another way */
    int64_t offset; /* may be IOTIDE_AT_POSITION */
    uint64_t asked;
    uintptr_t address;
    bool is_silent; /* it has a completion only if it fails or falls short */
    struct iotide_ring_request {
        uint32_t number, chain; /* of its entry, and of the first that is linked to it */
        uint32_t slot;          /* of a fixed file that it opens or closes, plus one */
        uint8_t operation, flags;
        bool follows_silent;
    } ring;

    struct iotide_pending pending;
    uint64_t previous_end; /* of the last one submitted on its descriptor, plus one; or 0 */
    uint32_t depth;
    uint32_t next; /* in its queue's bucket, or among the free ones; plus one */
    bool is_live;
};

IOTIDE_INLINE struct iotide_descriptor *
iotide_request_descriptor(const struct iotide_request *request)
{
    return request->fd < 0 ? NULL : iotide_descriptor(&iotide_process_recorder, request->fd);
}

/* Sets the descriptor and the file behind it. Returns what iotide_queue_begin() needs. */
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
