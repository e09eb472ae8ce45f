/* stdio_inferred.c: infers stdio's transfers from its calls and buffer pointers; see the header. */
#include "recorder/wrap/libc/stdio_inferred.h"

#include "recorder/count/transfer.h"
#include "recorder/wrap/libc/stdio_call.h"

extern FILE *_IO_list_all __attribute__((weak));

/* Counts, as a transfer that took no time, the bytes by which a buffer pointer has advanced. */
static void count_advance(const struct iotide_call *call, enum iotide_kind direction,
                          const char *then, const char *now, const FILE *stream)
{
    if (!then || then < stream->_IO_buf_base || now <= then || now > stream->_IO_buf_end)
        return;
    struct iotide_call instant = *call;
    instant.end = instant.start;
    uint64_t size = (uint64_t)(now - then);
    iotide_count_transfer(
        &instant, &(struct iotide_transfer){direction, 0, IOTIDE_AT_POSITION, size, size, 0});
}

static void remember_pointers(struct iotide_descriptor *descriptor, const FILE *stream)
{
    descriptor->read_pointer = stream->_IO_read_ptr;
    descriptor->write_pointer = stream->_IO_write_ptr;
}

void iotide_inferred_begin(struct iotide_call *call, FILE *stream)
{
    iotide_begin_on(call, IOTIDE_LAYER_STDIO, iotide_stream_descriptor(stream));
    if (!call->slot)
        return;
    struct iotide_descriptor *descriptor = call->descriptor;
    /* Do not refresh the position from the kernel, whose own differs by what is in the buffer. */
    descriptor->flags &= (uint8_t)~IOTIDE_POSITION_STALE;
    if (iotide_is_single_threaded() && stream->_mode <= 0) {
        count_advance(call, IOTIDE_KIND_READ, descriptor->read_pointer, stream->_IO_read_ptr,
                      stream);
        count_advance(call, IOTIDE_KIND_WRITE, descriptor->write_pointer, stream->_IO_write_ptr,
                      stream);
    }
    remember_pointers(descriptor, stream);
}

void iotide_inferred_end(struct iotide_call *call, FILE *stream, enum iotide_kind kind, size_t size)
{
    if (call->slot && stream)
        remember_pointers(call->descriptor, stream);
    if (iotide_kind_moves_data(kind)) {
        iotide_end_transfer(call,
                            &(struct iotide_transfer){kind, 0, IOTIDE_AT_POSITION, size, size, 0});
    } else if (kind == IOTIDE_KIND_CLOSE) {
        iotide_end_on(call, kind, 0);
    } else if (iotide_call_stop(call)) {
        if (kind == IOTIDE_KIND_SEEK)
            call->descriptor->flags |= IOTIDE_POSITION_INFERRED;
        iotide_call_finish(call);
    }
}

void iotide_inferred_flush(void)
{
    if (!iotide_streams_are_inferred || !&_IO_list_all || !iotide_is_single_threaded())
        return;
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
        struct iotide_call call;
        iotide_inferred_begin(&call, stream);
        iotide_inferred_end(&call, stream, IOTIDE_KIND_FLUSH, 0);
    }
}
