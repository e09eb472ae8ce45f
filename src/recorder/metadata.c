#include "recorder/metadata.h"

#include <fcntl.h>

#include "recorder/paths.h"
#include "recorder/timeline.h"
#include "recorder/trace.h"

IOTIDE_INLINE void extend(struct iotide_journal_span *span, const struct iotide_call *call)
{
    if (!span->first_start)
        span->first_start = call->start;
    span->last_end = call->end;
}

/* Everything but the count of calls. */
IOTIDE_INLINE struct iotide_journal_record *count_time(const struct iotide_call *call,
                                                       enum iotide_kind kind, int error)
{
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_record *record =
        call->file > IOTIDE_FILE_OTHER
            ? iotide_record(recorder, call->slot, call->file, call->layer)
            : NULL;
    if (!record)
        return NULL;
    uint64_t ticks = call->end - call->start;
    if (kind == IOTIDE_KIND_FSYNC || kind == IOTIDE_KIND_FDATASYNC)
        record->transfers[IOTIDE_KIND_WRITE].ticks += ticks;
    else
        record->meta_ticks += ticks;
    iotide_sample_latency(recorder, record, IOTIDE_CLASS_META, ticks);
    iotide_timeline_add(recorder, &call->slot->timelines[call->layer], call->start, call->end, 0,
                        0);
    if (recorder->tracing)
        iotide_trace_add(call, record->file, &(struct iotide_event){.kind = kind, .error = error});
    if (iotide_likely(!error))
        return record;
    iotide_count_error(recorder, record, error);
    return NULL;
}

IOTIDE_INLINE struct iotide_journal_record *count_call(const struct iotide_call *call,
                                                       enum iotide_kind kind, int error)
{
    struct iotide_journal_record *record = count_time(call, kind, error);
    if (!record)
        return NULL;
    iotide_count_kind(call->recorder, record, kind);
    if (kind == IOTIDE_KIND_OPEN)
        extend(&record->opens, call);
    else if (kind == IOTIDE_KIND_CLOSE)
        extend(&record->closes, call);
    return record;
}

struct iotide_journal_record *iotide_count_call(const struct iotide_call *call,
                                                enum iotide_kind kind, int error)
{
    return count_call(call, kind, error);
}

void iotide_call_names(struct iotide_call *call, int directory, const char *path, int error)
{
    bool names_nothing = !path || error == EFAULT || (error && (!*path || error == EBADF));
    call->file = names_nothing
                     ? IOTIDE_FILE_OTHER
                     : iotide_file_at(call->recorder, call->slot->scratch, directory, path);
}

void iotide_end_on(struct iotide_call *call, enum iotide_kind kind, int error)
{
    if (!iotide_call_stop(call))
        return;
    count_call(call, kind, error);
    iotide_call_finish(call);
}

struct iotide_journal_file *iotide_end_at(struct iotide_call *call, enum iotide_kind kind,
                                          int directory, const char *path, int error)
{
    if (!iotide_call_stop(call))
        return NULL;
    iotide_call_names(call, directory, path, error);
    bool counted = count_call(call, kind, error);
    iotide_call_finish(call);
    return counted ? iotide_file(call->recorder, call->file) : NULL;
}

void iotide_end_open(struct iotide_call *call, const struct iotide_opening *opening, int fd)
{
    if (fd < 0) {
        iotide_end_at(call, IOTIDE_KIND_OPEN, opening->directory, opening->path,
                      iotide_error_if(true));
        return;
    }
    if (!iotide_call_stop(call)) {
        iotide_descriptor_forget(call->recorder, fd);
        return;
    }
    char *scratch = call->slot->scratch;
    call->file =
        opening->path && (opening->flags & O_TMPFILE) != O_TMPFILE
            ? iotide_file_opened(call->recorder, scratch, opening->directory, opening->path, fd)
            : iotide_file_behind(call->recorder, scratch, fd);
    iotide_descriptor_open(call->recorder, fd, call->file, opening->flags & O_APPEND);
    struct iotide_journal_record *record = count_call(call, IOTIDE_KIND_OPEN, 0);
    if (record) {
        record->transfers[IOTIDE_KIND_READ].next_offset = 0;
        record->transfers[IOTIDE_KIND_WRITE].next_offset = 0;
        if (opening->mode)
            record->mode = (uint16_t)(opening->mode & 07777);
    }
    iotide_call_finish(call);
}

void iotide_begin_close(struct iotide_call *call, enum iotide_layer layer, int fd)
{
    struct iotide_recorder *recorder = iotide_recorder();
    iotide_ref file = iotide_descriptor_forget(recorder, fd);
    call->slot = NULL;
    if (file > IOTIDE_FILE_OTHER) {
        iotide_begin(call, layer);
        call->file = file;
    }
}

void iotide_end_seek(struct iotide_call *call, int64_t position, bool counts_as_seek)
{
    if (!iotide_call_stop(call))
        return;
    int error = iotide_error_if(position == -1);
    if (!error)
        iotide_position_set(call->recorder, call->descriptor, position);
    struct iotide_journal_record *record = count_time(call, IOTIDE_KIND_SEEK, error);
    if (record && counts_as_seek)
        iotide_count_kind(call->recorder, record, IOTIDE_KIND_SEEK);
    iotide_call_finish(call);
}

void iotide_count_untimed(enum iotide_layer layer, int fd, enum iotide_kind kind)
{
    struct iotide_untimed untimed;
    if (!iotide_untimed_begin(&untimed, layer, fd))
        return;
    iotide_count_kind(untimed.recorder, untimed.record, kind);
    iotide_slot_release(untimed.slot);
}
