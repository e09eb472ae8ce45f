/* trace_codec.h: encodes each operation as its differences from earlier ones, split over five
 * streams.
 *
 * In a regular access pattern only the times change. Their noisy low bytes get streams of their
 * own, so that zstd can still find the repetition in the rest. Each group of operations decodes
 * independently.
 */
#ifndef IOTIDE_FORMATS_LOG_TRACE_CODEC_H
#define IOTIDE_FORMATS_LOG_TRACE_CODEC_H

#include "base/cursor.h"
#include "base/varint.h"
#include "model/trace.h"

enum iotide_trace_stream {
    IOTIDE_STREAM_FIELDS,
    IOTIDE_STREAM_GAP_LOW,
    IOTIDE_STREAM_GAP_HIGH,
    IOTIDE_STREAM_SPAN_LOW,
    IOTIDE_STREAM_SPAN_HIGH,
    IOTIDE_STREAM_COUNT
};

enum {
    IOTIDE_TRACE_GROUP = 65536, /* operations at most */
    IOTIDE_TRACE_SLOTS = 1024,
    IOTIDE_TRACE_MOST_BYTES = 12 * IOTIDE_VARINT_MAX, /* that an operation adds to a stream */
};

/* The state that encoder and decoder both keep. Zeroed at the start of a group. */
struct iotide_trace_history {
    struct iotide_operation last;
    uint64_t end_ns[IOTIDE_TRACE_SLOTS];      /* by thread */
    uint64_t next_offset[IOTIDE_TRACE_SLOTS]; /* by thread, object, layer and kind */
};

void iotide_trace_encode(struct iotide_trace_history *history,
                         const struct iotide_operation *operation,
                         uint8_t *streams[IOTIDE_STREAM_COUNT]);
/* The operation is left in `history->last`, with its indexes unchecked. */
void iotide_trace_decode(struct iotide_trace_history *history,
                         struct iotide_cursor streams[IOTIDE_STREAM_COUNT]);

#endif
