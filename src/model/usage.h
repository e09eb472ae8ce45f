/* usage.h: the few figures that every layer has in common, whatever it calls its counters. */
#ifndef IOTIDE_MODEL_USAGE_H
#define IOTIDE_MODEL_USAGE_H

#include "model/job.h"

/* X(identifier, key in JSON and CSV). Operations are all calls, failed ones included. */
#define IOTIDE_METRICS(X)             \
    X(OPENS, "opens")                 \
    X(READS, "reads")                 \
    X(WRITES, "writes")               \
    X(BYTES_READ, "bytes_read")       \
    X(BYTES_WRITTEN, "bytes_written") \
    X(STATS, "stats")                 \
    X(ERRORS, "errors")               \
    X(OPERATIONS, "operations")

#define IOTIDE_METRIC_ENUM(identifier, key) IOTIDE_##identifier,
enum iotide_metric { IOTIDE_METRICS(IOTIDE_METRIC_ENUM) IOTIDE_METRIC_COUNT };

enum iotide_activity { IOTIDE_READING, IOTIDE_WRITING, IOTIDE_METADATA, IOTIDE_ACTIVITY_COUNT };
/* The first two activities move bytes. */
enum { IOTIDE_DIRECTION_COUNT = 2 };

/* Any of these may be IOTIDE_UNKNOWN. */
struct iotide_usage {
    int64_t metrics[IOTIDE_METRIC_COUNT];
    double seconds[IOTIDE_ACTIVITY_COUNT]; /* in calls, added over threads */
    bool bytes_are_estimates;
};

/* The sum of those that are known, which stops at INT64_MAX; unknown if neither is. */
static inline int64_t iotide_known_sum(int64_t a, int64_t b)
{
    if (a < 0 || b < 0)
        return a >= 0 ? a : b >= 0 ? b : IOTIDE_UNKNOWN;
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static inline double iotide_known_double_sum(double a, double b)
{
    if (a >= 0 && b >= 0)
        return a + b;
    return a >= 0 ? a : b >= 0 ? b : IOTIDE_UNKNOWN;
}

static inline double iotide_known_ratio(double part, double whole)
{
    return part >= 0 && whole > 0 ? part / whole : IOTIDE_UNKNOWN;
}

const char *iotide_metric_key(enum iotide_metric figure);

struct iotide_usage iotide_usage_unknown(void);
/* Zero where `like` is known. */
struct iotide_usage iotide_usage_zero_like(const struct iotide_usage *like);
void iotide_usage_add(struct iotide_usage *sum, const struct iotide_usage *more);
int64_t iotide_usage_bytes(const struct iotide_usage *usage);
double iotide_usage_seconds(const struct iotide_usage *usage);
/* True for a name on which every call failed. */
bool iotide_usage_only_failed(const struct iotide_usage *usage);

/* Where one layer's table keeps the figures. It holds until the table changes. */
struct iotide_usage_reader {
    struct iotide_usage empty; /* what a row would give if all its cells were unknown */
    size_t term_count;
    size_t filled_count; /* the terms after these are all zeros, and are in `empty` */
    struct iotide_usage_term {
        const struct iotide_column *column;
        enum iotide_metric figure;
    } terms[96];
    const struct iotide_column *seconds[IOTIDE_ACTIVITY_COUNT];
    const struct iotide_column *wait_seconds; /* PnetCDF's, which have no one direction */
};

void iotide_usage_reader_for(const struct iotide_job *job, enum iotide_layer layer,
                             struct iotide_usage_reader *reader);
struct iotide_usage iotide_usage_of_row(const struct iotide_usage_reader *reader, size_t row);
/* The usage of no rows: zero for what the table measures. */
struct iotide_usage iotide_usage_of_none(const struct iotide_usage_reader *reader);

#endif
