/* spans.h: makes a job's regions from spans of time that come in any order. A span lies within the
 * shortest span of its thread that contains it, and so does an operation.
 *
 * Memory grows with the spans, and not with the operations.
 */
#ifndef IOTIDE_FORMATS_DFTRACER_SPANS_H
#define IOTIDE_FORMATS_DFTRACER_SPANS_H

#include "formats/stream/sink.h"

struct iotide_thread_span {
    int64_t start_ns, end_ns;
    uint64_t thread;
    uint32_t process;
};

struct iotide_named_span {
    struct iotide_thread_span at;
    const char *name;
    uint32_t order;       /* in the input; of two equal spans the later one is the outer */
    uint32_t parent, row; /* set by iotide_spans_nest() */
    uint16_t depth;
    uint8_t kind; /* enum iotide_region_type */
};

/* A zeroed set is empty. */
struct iotide_span_set {
    IOTIDE_ARRAY(struct iotide_named_span) spans;
    IOTIDE_ARRAY(struct iotide_span_sums) sums; /* for each region and process */
    struct iotide_map row_by_pair;
};

/* Call these in order. They return -1 if memory ran out. */

/* Sorts the spans and adds their paths to the job. */
int iotide_spans_nest(struct iotide_span_set *set, struct iotide_job *job);
/* Counts a call in its region, and sets `call->region`. */
int iotide_spans_attribute(struct iotide_span_set *set, struct iotide_thread_span at,
                           struct iotide_parsed_io *call);
/* Adds the job's rows, leaving out the measures that the sink's operations do not tell. */
int iotide_spans_store(struct iotide_span_set *set, struct iotide_sink *sink);
void iotide_spans_free(struct iotide_span_set *set);

#endif
