/* request.h: one asynchronous request, counted under POSIX from its submission to its completion. */
#ifndef IOTIDE_RECORDER_ROUTES_REQUEST_H
#define IOTIDE_RECORDER_ROUTES_REQUEST_H

#include "recorder/pending.h"

/* As a kind: it has a completion to match, and nothing to count. */
#define IOTIDE_NOT_COUNTED IOTIDE_KIND_COUNT

struct iotide_request {
    /* Set before iotide_request_begin(). */
    uint64_t key; /* what its completion will carry */
    enum iotide_kind kind;
    iotide_ref file;
    int fd;         /* -1 if it names the file in another way */
    int64_t offset; /* may be IOTIDE_AT_POSITION */
    uint64_t asked;
    uintptr_t address;
    bool is_silent;       /* it has a completion only if it fails or falls short */
    bool kernel_counts_it; /* in /proc/PID/io */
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

/* Sets the descriptor and the file behind it. Returns its `ends`, or NULL. */
uint64_t *iotide_request_on(struct iotide_request *request, int fd);
/* Sets the size and the address from an array of struct iovec, unless that cannot be read. */
void iotide_request_of_vector(struct iotide_request *request, uintptr_t parts, uint64_t count);

/* `ends`, which may be NULL, are the open file's `previous_end` for each direction. `depth` includes
 * this request. False if it is not on storage that is recorded. */
bool iotide_request_begin(struct iotide_request *request, uint64_t *ends, uint32_t depth);
/* `result` is bytes, or a negated errno. */
void iotide_request_end(struct iotide_request *request, int64_t result);
/* It was not taken, and may be submitted again. Withdraw the latest first. */
void iotide_request_withdraw(struct iotide_request *request);
/* Its result will never be known, so it counts as interrupted. */
void iotide_request_abandon(struct iotide_request *request);

#endif
