/* trace_codec.c: delta coding of trace operations. */
/* All arithmetic is unsigned and may wrap, so any value survives and no input overflows. */
#include "formats/log/trace_codec.h"

#include <math.h>

#include "model/column.h"

/* An operation's first byte says which fields follow it. */
enum {
    NEW_THREAD = 1 << 0,
    NEW_OBJECT = 1 << 1,
    NEW_CALL = 1 << 2,    /* layer and kind */
    NEW_CONTEXT = 1 << 3, /* region and error */
    NEW_ASKED = 1 << 4,
    OTHER_MOVED = 1 << 5,  /* not what was asked */
    OTHER_OFFSET = 1 << 6, /* not where the last such operation ended */
    RAW_TIMES = 1 << 7,    /* not exact in integer nanoseconds */
};

static uint64_t bits_of(double value)
{
    return (uint64_t)iotide_bits_of(value);
}

static double seconds_of(uint64_t ns)
{
    return (double)(int64_t)ns / 1e9;
}

static bool is_exact_ns(double seconds, uint64_t *ns)
{
    if (!(fabs(seconds) < 9e9))
        return false;
    *ns = (uint64_t)(int64_t)(seconds * 1e9 + copysign(0.5, seconds));
    return bits_of(seconds_of(*ns)) == bits_of(seconds);
}

static size_t slot_of(uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15u >> 54);
}

static uint64_t *end_of_thread(struct iotide_trace_history *history,
                               const struct iotide_operation *operation)
{
    return &history->end_ns[slot_of(operation->thread + ((uint64_t)operation->process << 32))];
}

static uint64_t *offset_of_run(struct iotide_trace_history *history,
                               const struct iotide_operation *operation)
{
    uint64_t key = operation->thread * 31 + operation->process;
    key = ((key * 1021 + operation->object) * 31 + operation->layer) * 31 + operation->kind;
    return &history->next_offset[slot_of(key)];
}

static uint64_t offset_after(const struct iotide_operation *operation)
{
    return (uint64_t)operation->offset + (operation->offset < 0 ? 0 : (uint64_t)operation->moved);
}

static uint8_t *put_change(uint8_t *out, uint64_t value, uint64_t before)
{
    return iotide_varint_put(out, iotide_zigzag((int64_t)(value - before)));
}

static uint64_t changed(struct iotide_cursor *in, uint64_t before)
{
    return before + (uint64_t)iotide_unzigzag(iotide_cursor_varint(in));
}

/* `pair` is a stream of low bytes, and the stream of the rest. */
static void put_time(uint8_t **pair, uint64_t ns, uint64_t before)
{
    *pair[0]++ = (uint8_t)(ns - before);
    pair[1] = put_change(pair[1], (uint64_t)((int64_t)(ns - before) >> 8), 0);
}

static uint64_t time_after(struct iotide_cursor *pair, uint64_t before)
{
    return before + iotide_cursor_u8(&pair[0]) + (changed(&pair[1], 0) << 8);
}

static unsigned flags_of(const struct iotide_operation *now, const struct iotide_operation *last)
{
    return (now->thread != last->thread || now->process != last->process ? NEW_THREAD : 0) |
           (now->object != last->object ? NEW_OBJECT : 0) |
           (now->layer != last->layer || now->kind != last->kind ? NEW_CALL : 0) |
           (now->region != last->region || now->error != last->error ? NEW_CONTEXT : 0) |
           (now->asked != last->asked ? NEW_ASKED : 0) |
           (now->moved != now->asked ? OTHER_MOVED : 0);
}

static uint8_t *put_fields(uint8_t *out, unsigned flags, const struct iotide_operation *now,
                           const struct iotide_operation *last)
{
    *out++ = (uint8_t)flags;
    if (flags & NEW_THREAD)
        out = put_change(put_change(out, now->process, last->process), now->thread, last->thread);
    if (flags & NEW_OBJECT)
        out = put_change(out, now->object, last->object);
    if (flags & NEW_CALL) {
        *out++ = now->layer;
        *out++ = now->kind;
    }
    if (flags & NEW_CONTEXT)
        out = iotide_varint_put(iotide_varint_put(out, now->region), now->error);
    if (flags & NEW_ASKED)
        out = put_change(out, (uint64_t)now->asked, 0);
    if (flags & OTHER_MOVED)
        out = put_change(out, (uint64_t)now->moved, 0);
    return out;
}

static void read_fields(struct iotide_cursor *in, unsigned flags, struct iotide_operation *now)
{
    if (flags & NEW_THREAD) {
        now->process = (uint32_t)changed(in, now->process);
        now->thread = changed(in, now->thread);
    }
    if (flags & NEW_OBJECT)
        now->object = (uint32_t)changed(in, now->object);
    if (flags & NEW_CALL) {
        now->layer = iotide_cursor_u8(in);
        now->kind = iotide_cursor_u8(in);
    }
    if (flags & NEW_CONTEXT) {
        now->region = (uint32_t)iotide_cursor_varint(in);
        now->error = (uint16_t)iotide_cursor_varint(in);
    }
    if (flags & NEW_ASKED)
        now->asked = (int64_t)changed(in, 0);
    now->moved = flags & OTHER_MOVED ? (int64_t)changed(in, 0) : now->asked;
}

void iotide_trace_encode(struct iotide_trace_history *history,
                         const struct iotide_operation *operation,
                         uint8_t *streams[IOTIDE_STREAM_COUNT])
{
    uint64_t start_ns = 0, end_ns = 0, *next_offset = offset_of_run(history, operation);
    unsigned flags = flags_of(operation, &history->last);
    if ((uint64_t)operation->offset != *next_offset)
        flags |= OTHER_OFFSET;
    if (!is_exact_ns(operation->start_s, &start_ns) || !is_exact_ns(operation->end_s, &end_ns))
        flags |= RAW_TIMES;
    uint8_t *out = put_fields(streams[IOTIDE_STREAM_FIELDS], flags, operation, &history->last);
    if (flags & OTHER_OFFSET)
        out = put_change(out, (uint64_t)operation->offset, *next_offset);
    streams[IOTIDE_STREAM_FIELDS] = out;
    *next_offset = offset_after(operation);
    if (flags & RAW_TIMES) {
        uint64_t start = bits_of(operation->start_s);
        put_time(&streams[IOTIDE_STREAM_GAP_LOW], start, bits_of(history->last.end_s));
        put_time(&streams[IOTIDE_STREAM_SPAN_LOW], bits_of(operation->end_s), start);
    } else {
        uint64_t *thread_end = end_of_thread(history, operation);
        put_time(&streams[IOTIDE_STREAM_GAP_LOW], start_ns, *thread_end);
        put_time(&streams[IOTIDE_STREAM_SPAN_LOW], end_ns, start_ns);
        *thread_end = end_ns;
    }
    history->last = *operation;
}

void iotide_trace_decode(struct iotide_trace_history *history,
                         struct iotide_cursor streams[IOTIDE_STREAM_COUNT])
{
    struct iotide_operation *now = &history->last;
    struct iotide_cursor *fields = &streams[IOTIDE_STREAM_FIELDS];
    unsigned flags = iotide_cursor_u8(fields);
    read_fields(fields, flags, now);
    uint64_t *next_offset = offset_of_run(history, now);
    now->offset = (int64_t)(flags & OTHER_OFFSET ? changed(fields, *next_offset) : *next_offset);
    *next_offset = offset_after(now);
    if (flags & RAW_TIMES) {
        uint64_t start = time_after(&streams[IOTIDE_STREAM_GAP_LOW], bits_of(now->end_s));
        now->start_s = iotide_double_of((int64_t)start);
        now->end_s = iotide_double_of((int64_t)time_after(&streams[IOTIDE_STREAM_SPAN_LOW], start));
    } else {
        uint64_t *thread_end = end_of_thread(history, now);
        uint64_t start_ns = time_after(&streams[IOTIDE_STREAM_GAP_LOW], *thread_end);
        *thread_end = time_after(&streams[IOTIDE_STREAM_SPAN_LOW], start_ns);
        now->start_s = seconds_of(start_ns);
        now->end_s = seconds_of(*thread_end);
    }
}
