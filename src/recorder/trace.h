/* trace.h: keeps every operation, in the slot's buffer and from there in a file on disk. */
#ifndef IOTIDE_RECORDER_TRACE_H
#define IOTIDE_RECORDER_TRACE_H

#include "recorder/call.h"

struct iotide_event {
    enum iotide_kind kind;
    int error;
    uint64_t offset, moved, shortfall;
};

void iotide_trace_add(const struct iotide_call *call, iotide_ref file,
                      const struct iotide_event *event);

#endif
