/* stdio_call.h: counts the program's own calls on a stream, under STDIO.
 *
 * Most calls only touch a buffer, so they are not timed; bytes and times come from stdio_buffer.c.
 * The counting takes no lock, not even the stream's, and does not allocate.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_STDIO_CALL_H
#define IOTIDE_RECORDER_WRAP_LIBC_STDIO_CALL_H

#include "recorder/count/metadata.h"
#include "recorder/wrap/libc/stdio_buffer.h"
#include "recorder/wrap/libc/stdio_inferred.h"

/* Returns -1 for a memory stream, whose `_fileno` may hold anything. */
IOTIDE_INLINE int iotide_stream_descriptor(const FILE *stream)
{
    enum { IS_FILE = 0x2000 }; /* _IO_IS_FILEBUF */
    return stream && stream->_flags & IS_FILE ? stream->_fileno : -1;
}

void iotide_count_sized_call(int fd, enum iotide_kind kind, size_t size);
void iotide_count_stream_call(FILE *stream, enum iotide_kind kind, size_t size);

/* Returns true if streams are inferred; the caller must then call iotide_inferred_end(). */
IOTIDE_INLINE bool iotide_stream_begin(struct iotide_call *call, FILE *stream)
{
    bool inferred = iotide_recorder() && iotide_streams_are_inferred;
    if (iotide_unlikely(inferred))
        iotide_inferred_begin(call, stream);
    return inferred;
}

/* A wrapper for a call of `kind` on `stream`. `size` may use `result`. */
#define IOTIDE_WRAP_STREAM(type, name, parameters, arguments, stream, kind, size) \
    IOTIDE_WRAP(type, name, parameters)                                           \
    {                                                                             \
        struct iotide_call call;                                                  \
        bool inferred = iotide_stream_begin(&call, stream);                       \
        type result = IOTIDE_REAL(name) arguments;                                \
        size_t bytes = (size_t)(size);                                            \
        if (iotide_unlikely(inferred))                                            \
            iotide_inferred_end(&call, stream, IOTIDE_KIND_##kind, bytes);        \
        iotide_count_stream_call(stream, IOTIDE_KIND_##kind, bytes);              \
        return result;                                                            \
    }

/* A wrapper for a variadic function. `call` forwards the va_list `rest` to the v-form's wrapper. */
#define IOTIDE_WRAP_VARIADIC(name, parameters, call) \
    IOTIDE_WRAP(int, name, parameters)               \
    {                                                \
        va_list rest;                                \
        va_start(rest, format);                      \
        int result = call;                           \
        va_end(rest);                                \
        return result;                               \
    }

#endif
