/* trace.h: keeps every operation, in the slot's buffer and from there in a file on disk.
 *
 * schema/journal.h has the encoding. A trace has one writer, which publishes each event with a
 * release store of the trace's size.
 */
#ifndef IOTIDE_RECORDER_COUNT_TRACE_H
#define IOTIDE_RECORDER_COUNT_TRACE_H

#include "recorder/state/recorder.h"

struct iotide_event {
    enum iotide_layer layer;
    enum iotide_kind kind;
    int error;
    iotide_ref file;
    uint64_t start, end, offset, transferred, shortfall;
};

void iotide_trace_add(struct iotide_recorder *recorder, struct iotide_journal_slot *slot,
                      const struct iotide_event *event);

#endif
