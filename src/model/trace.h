/* trace.h: single operations, as a stream of blocks. A trace is never in memory as a whole. */
#ifndef IOTIDE_MODEL_TRACE_H
#define IOTIDE_MODEL_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct iotide_operation {
    double start_s, end_s; /* since the job began; in iotide's logs, exact nanoseconds */
    int64_t offset;        /* IOTIDE_UNKNOWN if the kind has none, or the source does not say */
    int64_t asked, moved;
    uint64_t thread; /* 0 if unknown */
    uint32_t process, object;
    uint32_t region; /* 0 is the root, which even a job without regions has */
    uint16_t error;  /* errno, or 0 */
    uint8_t layer;   /* enum iotide_layer */
    uint8_t kind;    /* enum iotide_kind */
};

/* Returns 0 to go on, or -1 with the error set. The block is valid during the call only. */
typedef int iotide_trace_visitor(void *context, const struct iotide_operation *block, size_t count,
                                 struct iotide_error *error);

/* A thread's operations come in the order in which they ended; threads come in any order.
 * (Darshan's come a file at a time, its writes and then its reads.) Every index in them has been
 * checked against the job. A trace may be scanned any number of times. */
struct iotide_trace {
    int (*scan)(void *source, iotide_trace_visitor *visit, void *context,
                struct iotide_error *error);
    int (*describe)(void *source, struct iotide_error *error); /* may be NULL */
    void (*release)(void *source);
    void *source;
    int64_t lost;              /* operations that the trace lacks; IOTIDE_UNKNOWN for "some" */
    bool amounts_are_relative; /* they are not bytes: only their ratios mean something */
};

static inline bool iotide_trace_exists(const struct iotide_trace *trace)
{
    return trace->scan != NULL;
}

static inline int iotide_trace_scan(const struct iotide_trace *trace, iotide_trace_visitor *visit,
                                    void *context, struct iotide_error *error)
{
    return trace->scan ? trace->scan(trace->source, visit, context, error) : 0;
}

/* Adds to the job what its source keeps inside the trace, such as Darshan's host names. This costs
 * a scan, so only code that copies or dumps a whole job calls it. */
static inline int iotide_trace_describe(const struct iotide_trace *trace,
                                        struct iotide_error *error)
{
    return trace->describe ? trace->describe(trace->source, error) : 0;
}

#endif
