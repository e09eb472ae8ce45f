/* summary.h: the field lists and arithmetic that summary.c, combine.c and text.c share. Nothing
 * here locks or allocates. */
#ifndef IOTIDE_RECORDER_API_MONITOR_SUMMARY_H
#define IOTIDE_RECORDER_API_MONITOR_SUMMARY_H

#include <stdint.h>

/* The fields that add up, which a summary and a combination both have. */
#define IOTIDE_SUMMARY_COUNTS(X) \
    X(num_ops)                   \
    X(num_reads)                 \
    X(num_writes)                \
    X(bytes_requested)           \
    X(bytes_transferred)         \
    X(bytes_read)                \
    X(bytes_written)             \
    X(num_errors)
#define IOTIDE_SUMMARY_TOTALS(X) IOTIDE_SUMMARY_COUNTS(X) X(total_duration_ns)
#define IOTIDE_BACKEND_TOTALS(X) X(num_ops) X(bytes_transferred) X(total_duration_ns) X(num_errors)

static inline uint64_t iotide_span_ns(int64_t start, int64_t end)
{
    return end > start ? (uint64_t)end - (uint64_t)start : 0;
}

static inline double iotide_ratio(uint64_t dividend, uint64_t divisor)
{
    return divisor ? (double)dividend / (double)divisor : 0;
}

#endif
