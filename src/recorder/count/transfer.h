/* transfer.h: counts a read or a write. */
#ifndef IOTIDE_RECORDER_COUNT_TRANSFER_H
#define IOTIDE_RECORDER_COUNT_TRANSFER_H

#include "recorder/count/call.h"

/* As an offset: the descriptor's current position. */
#define IOTIDE_AT_POSITION INT64_C(-1)

struct iotide_transfer {
    enum iotide_kind direction;
    int error; /* a failure that transferred nothing is counted only as an error */
    int64_t offset;
    uint64_t asked, transferred;
    uintptr_t address; /* of the buffer, or several or-ed together */
};

/* Ends a call that was begun on a descriptor. */
void iotide_end_transfer(struct iotide_call *call, const struct iotide_transfer *transfer);

/* Counts one of a call's several transfers, between iotide_call_stop() and iotide_call_finish(). */
void iotide_count_transfer(const struct iotide_call *call, const struct iotide_transfer *transfer);
/* Bytes that went through something that is not recorded as storage. `descriptor` may be NULL. */
void iotide_count_other(struct iotide_recorder *recorder, struct iotide_descriptor *descriptor,
                        enum iotide_kind direction, uint64_t bytes);

/* Ends a call whose result is a count of bytes, or -1. */
IOTIDE_INLINE ssize_t iotide_end_read_write(struct iotide_call *call, enum iotide_kind direction,
                                            int64_t offset, const void *buffer, size_t asked,
                                            ssize_t result)
{
    iotide_end_transfer(
        call, &(struct iotide_transfer){direction, iotide_error_if(result < 0), offset, asked,
                                        result < 0 ? 0 : (uint64_t)result, (uintptr_t)buffer});
    return result;
}

#endif
