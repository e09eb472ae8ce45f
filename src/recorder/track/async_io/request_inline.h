/* request_inline.h: counts a request for queue.c, under the queue's lock. The functions are inline
 * because each extra call measurably lowers a program's IOPS. */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_INLINE_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_REQUEST_INLINE_H

#include "recorder/count/metadata.h"
#include "recorder/count/pending_inline.h"
#include "recorder/track/async_io/request.h"
#include "schema/own_counters.h"

IOTIDE_INLINE bool iotide_request_is_positional(const struct iotide_request *request)
{
    return iotide_kind_moves_data(request->kind) && request->offset >= 0;
}

/* `depth` includes this request. Returns false if the request is not on recorded storage. */
IOTIDE_INLINE bool iotide_request_begin(struct iotide_request *request, uint64_t *ends,
                                        uint32_t depth)
{
    if (request->kind == IOTIDE_NOT_COUNTED ||
        !iotide_pending_begin_inline(&request->pending, IOTIDE_LAYER_POSIX, request->file))
        return false;
    request->depth = depth;
    if (ends && iotide_request_is_positional(request)) {
        request->previous_end = ends[request->kind];
        ends[request->kind] = (uint64_t)request->offset + request->asked + 1;
    }
    return true;
}

IOTIDE_INLINE void iotide_request_withdraw(struct iotide_request *request)
{
    struct iotide_descriptor *descriptor = iotide_request_descriptor(request);
    if (descriptor && request->pending.file && iotide_request_is_positional(request))
        descriptor->submitted_ends[request->kind] = request->previous_end;
    iotide_pending_cancel(&request->pending);
}

IOTIDE_INLINE void iotide_request_abandon(struct iotide_request *request)
{
    iotide_process_recorder.journal->interrupted += request->pending.file != 0;
    iotide_pending_cancel(&request->pending);
}

/* Requests complete in any order. To classify an access as sequential or not, point the record at
 * the end of the request that was submitted before this one. */
IOTIDE_INLINE void iotide_request_restore_order(struct iotide_journal_record *record,
                                                const struct iotide_request *request)
{
    uint8_t bit = (uint8_t)(1 << request->kind);
    record->transfers[request->kind].next_offset = request->previous_end - 1;
    record->just_opened =
        request->previous_end ? record->just_opened & ~bit : record->just_opened | bit;
}

IOTIDE_INLINE void iotide_request_count_transfer(const struct iotide_call *call,
                                                 const struct iotide_request *request,
                                                 uint64_t transferred, int error)
{
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_record *record =
        iotide_record(recorder, call->slot, call->file, call->layer);
    struct iotide_descriptor *descriptor = iotide_request_descriptor(request);
    int64_t offset = request->offset;
    if (record && offset >= 0)
        iotide_request_restore_order(record, request);
    if (iotide_unlikely(offset == IOTIDE_AT_POSITION) && descriptor &&
        descriptor->file == call->file)
        offset = iotide_position_advance(recorder, descriptor, request->fd, (int64_t)transferred);
    iotide_pending_count_in(call, record,
                            &(struct iotide_transfer){request->kind, error, offset, request->asked,
                                                      transferred, request->address});
    if (iotide_unlikely(!record || error))
        return;
    iotide_ref ref = atomic_load_explicit(&record->own, memory_order_relaxed);
    uint64_t *own = iotide_likely(ref) ? iotide_at(recorder, ref)
                                       : iotide_record_own(recorder, record, IOTIDE_POSIX_COUNT);
    own[IOTIDE_POSIX_ASYNC_READS + request->kind]++;
    own[IOTIDE_POSIX_QUEUE_DEPTH_SUM] += request->depth;
    if (request->depth > own[IOTIDE_POSIX_MAX_QUEUE_DEPTH])
        own[IOTIDE_POSIX_MAX_QUEUE_DEPTH] = request->depth;
}

/* Returns the bytes that were counted. */
IOTIDE_INLINE uint64_t iotide_request_end(struct iotide_request *request, int64_t result)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    int error = result < 0 ? (int)-result : 0;
    uint64_t transferred =
        iotide_kind_moves_data(request->kind) && result > 0 ? (uint64_t)result : 0;
    struct iotide_call call;
    if (iotide_likely(iotide_pending_stop_inline(&request->pending, &call))) {
        if (iotide_likely(iotide_kind_moves_data(request->kind)))
            iotide_request_count_transfer(&call, request, transferred, error);
        else
            iotide_count_call(&call, request->kind, error);
        iotide_call_finish(&call);
    } else if (request->file == IOTIDE_FILE_OTHER) {
        iotide_count_other(recorder, iotide_request_descriptor(request), request->kind,
                           transferred);
    } else {
        return 0;
    }
    return transferred;
}

#endif
