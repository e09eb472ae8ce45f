/* stdio_call.c: counts a stream call and its size under STDIO, untimed. Async-signal-safe. */
#include "recorder/wrap/libc/stdio_call.h"

IOTIDE_INLINE void count(int fd, enum iotide_kind kind, size_t size)
{
    struct iotide_untimed untimed;
    if ((iotide_thread.suppress_depth && iotide_kind_moves_data(kind)) ||
        !iotide_untimed_begin(&untimed, IOTIDE_LAYER_STDIO, fd))
        return;
    iotide_count_kind(untimed.recorder, untimed.record, kind);
    if (iotide_kind_moves_data(kind)) {
        untimed.record->call_bytes[kind] += size;
        iotide_sample_size(untimed.recorder, untimed.record, kind, size);
    }
    iotide_slot_release(untimed.slot);
}

void iotide_count_sized_call(int fd, enum iotide_kind kind, size_t size)
{
    count(fd, kind, size);
}

void iotide_count_stream_call(FILE *stream, enum iotide_kind kind, size_t size)
{
    if (!iotide_recorder() || !stream)
        return; /* with no recorder, the stream may not even be glibc's */
    /* A failed read or write is counted by stdio_buffer.c, where the transfer failed. */
    if (size || !iotide_kind_moves_data(kind) || !(stream->_flags & _IO_ERR_SEEN))
        count(iotide_stream_descriptor(stream), kind, size);
}
