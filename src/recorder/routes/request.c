#include "recorder/routes/request.h"

#include <sys/uio.h>

#include "recorder/metadata.h"
#include "recorder/routes/readable.h"
#include "schema/route_layers.h"

static struct iotide_descriptor *descriptor_of(const struct iotide_request *request)
{
    return request->fd < 0 ? NULL : iotide_descriptor(&iotide_process_recorder, request->fd);
}

uint64_t *iotide_request_on(struct iotide_request *request, int fd)
{
    request->fd = fd;
    struct iotide_descriptor *descriptor = descriptor_of(request);
    request->file = iotide_descriptor_file(&iotide_process_recorder, descriptor, fd);
    return descriptor ? descriptor->submitted_ends : NULL;
}

void iotide_request_of_vector(struct iotide_request *request, uintptr_t parts, uint64_t count)
{
    const struct iovec *part = (const struct iovec *)parts;
    request->asked = request->address = 0;
    if (!count || count > UIO_MAXIOV || !iotide_is_readable(parts, count * sizeof *part))
        return;
    for (; count; count--, part++) {
        request->asked += part->iov_len;
        request->address |= (uintptr_t)part->iov_base;
    }
}

static bool is_placed(const struct iotide_request *request)
{
    return iotide_kind_moves_data(request->kind) && request->offset >= 0;
}

bool iotide_request_begin(struct iotide_request *request, uint64_t *ends, uint32_t depth)
{
    if (request->kind == IOTIDE_NOT_COUNTED ||
        !iotide_pending_begin(&request->pending, IOTIDE_LAYER_POSIX, request->file))
        return false;
    request->depth = depth;
    if (ends && is_placed(request)) {
        request->previous_end = ends[request->kind];
        ends[request->kind] = (uint64_t)request->offset + request->asked + 1;
    }
    return true;
}

void iotide_request_withdraw(struct iotide_request *request)
{
    struct iotide_descriptor *descriptor = descriptor_of(request);
    if (descriptor && request->pending.file && is_placed(request))
        descriptor->submitted_ends[request->kind] = request->previous_end;
    iotide_pending_cancel(&request->pending);
}

void iotide_request_abandon(struct iotide_request *request)
{
    iotide_process_recorder.journal->interrupted += request->pending.file != 0;
    iotide_pending_cancel(&request->pending);
}

/* Requests complete in any order, so each is judged against the one submitted before it. */
static void restore_order(struct iotide_journal_record *record,
                          const struct iotide_request *request)
{
    uint8_t bit = (uint8_t)(1 << request->kind);
    record->transfers[request->kind].next_offset = request->previous_end - 1;
    record->just_opened = request->previous_end ? record->just_opened & ~bit
                                                : record->just_opened | bit;
}

static void count_transfer(const struct iotide_call *call, const struct iotide_request *request,
                           uint64_t moved, int error)
{
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_record *record =
        iotide_record(recorder, call->slot, call->file, call->layer);
    struct iotide_descriptor *descriptor = descriptor_of(request);
    int64_t offset = request->offset;
    if (record && offset >= 0)
        restore_order(record, request);
    if (offset == IOTIDE_AT_POSITION && descriptor && descriptor->file == call->file)
        offset = iotide_position_advance(recorder, descriptor, request->fd, (int64_t)moved);
    iotide_pending_count(call, &(struct iotide_transfer){request->kind, error, offset,
                                                         request->asked, moved, request->address});
    if (!record || error)
        return;
    uint64_t *own = iotide_record_own(recorder, record, IOTIDE_ASYNC_COUNT);
    own[IOTIDE_OWN_ASYNC_READS + request->kind]++;
    own[IOTIDE_OWN_QUEUE_DEPTH_SUM] += request->depth;
    if (request->depth > own[IOTIDE_OWN_MAX_QUEUE_DEPTH])
        own[IOTIDE_OWN_MAX_QUEUE_DEPTH] = request->depth;
}

void iotide_request_end(struct iotide_request *request, int64_t result)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    int error = result < 0 ? (int)-result : 0;
    uint64_t moved = iotide_kind_moves_data(request->kind) && result > 0 ? (uint64_t)result : 0;
    struct iotide_call call;
    if (iotide_pending_stop(&request->pending, &call)) {
        if (iotide_kind_moves_data(request->kind))
            count_transfer(&call, request, moved, error);
        else
            iotide_count_call(&call, request->kind, error);
        iotide_call_finish(&call);
    } else if (request->file == IOTIDE_FILE_OTHER) {
        iotide_count_other(recorder, descriptor_of(request), request->kind, moved);
    } else {
        return;
    }
    if (moved && !request->kernel_counts_it)
        atomic_fetch_add_explicit(&recorder->journal->unseen_by_kernel[request->kind], moved,
                                  memory_order_relaxed);
}
