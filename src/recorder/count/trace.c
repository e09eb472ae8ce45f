/* trace.c: encodes events, and spills a full buffer to its file. */
#include "recorder/count/trace.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "base/varint.h"
#include "recorder/state/names.h"
#include "spool/files.h"
#include "spool/room.h"

enum { RETRY_EVERY = 4096 };

/* `spilled` advances only once the bytes are in the file, so after a kill they are in the buffer or
 * in the file. */
static bool spill(struct iotide_recorder *recorder, struct iotide_journal_slot *slot)
{
    struct iotide_journal_trace *trace = &slot->trace;
    struct iotide_recording *recording = recorder->trace_recording;
    uint64_t size = trace->size, pending = size - trace->spilled;
    if (size > iotide_sys_limit(RLIMIT_FSIZE) || !iotide_recording_may_spill(recording, pending))
        return false;
    iotide_join(slot->scratch, sizeof slot->scratch, recording->trace_path, "/",
                recorder->journal_name, ".", iotide_decimal(slot->self));
    int fd = iotide_sys_open(slot->scratch, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (fd < 0)
        return false;
    if (!trace->spilled)
        iotide_sys(SYS_fchmod, fd, 0600); /* whatever the umask */
    bool written = iotide_write_at(fd, iotide_at(recorder, trace->buffer), pending, trace->spilled);
    iotide_sys_close(fd);
    if (!written)
        return false;
    recording->trace_bytes += pending;
    recorder->journal->own_bytes[IOTIDE_KIND_WRITE] += pending;
    atomic_store_explicit(&trace->spilled, size, memory_order_release);
    return true;
}

static __attribute__((noinline)) bool make_room(struct iotide_recorder *recorder,
                                                struct iotide_journal_slot *slot)
{
    struct iotide_journal_trace *trace = &slot->trace;
    if (trace->lost % RETRY_EVERY == 0) {
        bool had_buffer = trace->buffer != 0;
        if (!had_buffer)
            trace->buffer =
                iotide_allocate(recorder, IOTIDE_TRACE_BUFFER_SIZE, IOTIDE_NEED_DIRECTORY);
        if (had_buffer ? spill(recorder, slot) : trace->buffer != 0)
            return true;
    }
    trace->lost++;
    return false;
}

static __attribute__((noinline)) uint8_t *name_thread(struct iotide_journal_trace *trace,
                                                      uint8_t *out)
{
    long thread = iotide_sys(SYS_gettid);
    trace->previous_file = trace->previous_region = 0;
    trace->previous_offset = trace->previous_end = 0;
    trace->names_thread = true;
    *out++ = IOTIDE_TAG_THREAD;
    return iotide_varint_put(out, thread > 0 ? (uint64_t)thread : 0);
}

void iotide_trace_add(struct iotide_recorder *recorder, struct iotide_journal_slot *slot,
                      const struct iotide_event *event)
{
    struct iotide_journal_trace *trace = &slot->trace;
    iotide_ref file = event->file;
    if (!iotide_file(recorder, file)->traced)
        return;
    uint64_t size = atomic_load_explicit(&trace->size, memory_order_relaxed);
    if (iotide_unlikely(!trace->buffer || size - trace->spilled >
                                              IOTIDE_TRACE_BUFFER_SIZE - IOTIDE_TRACE_EVENT_MAX) &&
        !make_room(recorder, slot))
        return;

    uint8_t *first = (uint8_t *)iotide_at(recorder, trace->buffer) + (size - trace->spilled);
    uint8_t *out = iotide_likely(trace->names_thread) ? first : name_thread(trace, first);
    const struct iotide_journal_slot *outermost = iotide_thread.slot;
    iotide_ref region = outermost && recorder == &iotide_process_recorder ? outermost->region : 0;
    if (iotide_unlikely(region != trace->previous_region)) {
        *out++ = IOTIDE_TAG_REGION;
        out = iotide_varint_put(out, trace->previous_region = region);
    }
    bool new_target = file != trace->previous_file || event->layer != trace->previous_layer;
    *out++ = (uint8_t)(event->kind | (new_target ? IOTIDE_TAG_NEW_TARGET : 0) |
                       (event->error ? IOTIDE_TAG_FAILED : 0));
    if (new_target) {
        out = iotide_varint_put(iotide_varint_put(out, file), event->layer);
        trace->previous_file = file;
        trace->previous_layer = (uint8_t)event->layer;
    }
    if (event->error)
        out = iotide_varint_put(out, (uint64_t)event->error);
    if (iotide_kind_moves_data(event->kind)) {
        out = iotide_varint_put(out,
                                iotide_zigzag((int64_t)(event->offset - trace->previous_offset)));
        out = iotide_varint_put(iotide_varint_put(out, event->transferred), event->shortfall);
        trace->previous_offset = event->offset + event->transferred;
    }
    out = iotide_varint_put(out, iotide_zigzag((int64_t)(event->start - trace->previous_end)));
    out = iotide_varint_put(out, event->end - event->start);
    trace->previous_end = event->end;
    atomic_store_explicit(&trace->size, size + (uint64_t)(out - first), memory_order_release);
}
