/* monitor.h: running totals of the process's reads and writes, from inside the program.
 *
 * Nothing is counted until a monitor exists, and none needs LD_PRELOAD. Any number may nest or
 * overlap. Every function is safe from any thread during I/O, but not from a signal handler. One
 * that returns an int gives 0, or a negated errno with a reason.
 */
#ifndef IOTIDE_MONITOR_H
#define IOTIDE_MONITOR_H

#include <stddef.h>
#include <stdint.h>

#include "iotide/api.h"

/* An operation has one backend. stdio, MPI-IO, HDF5 and DAOS traffic counts once, under POSIX. */
enum iotide_backend {
    IOTIDE_BACKEND_POSIX,
    IOTIDE_BACKEND_GDS,
    IOTIDE_BACKEND_MMAP,
    IOTIDE_BACKEND_REMOTE_HTTP,
    IOTIDE_BACKEND_REMOTE_HDFS,
    IOTIDE_BACKEND_COUNT /* grows with later releases, up to IOTIDE_BACKEND_ROOM */
};

/* Programs hold summaries by value, so their size can never change. They have room for backends and
 * fields to come, which is 0 until a release uses it. */
enum { IOTIDE_BACKEND_ROOM = 12, IOTIDE_RESERVED_WORDS = 16 };

/* "POSIX" and so on; NULL for any other number. */
IOTIDE_API const char *iotide_backend_name(enum iotide_backend backend);

struct iotide_backend_totals {
    uint64_t num_ops, bytes_transferred, total_duration_ns, num_errors;
};

enum { IOTIDE_BUSY_BINS = 512 };

/* Bin k is the busy time in [origin + k * bin_ns, origin + (k + 1) * bin_ns). */
struct iotide_busy_timeline {
    int64_t origin_unix_ns;
    uint64_t bin_ns; /* 0 if there is no timeline */
    uint64_t busy_ns[IOTIDE_BUSY_BINS];
};

/* A plain value with no padding: copy it, and compare it with memcmp(). An operation is a read or a
 * write that began within the span and has completed; one that failed is also an error. */
struct iotide_io_summary {
    int64_t start_unix_ns, end_unix_ns;
    uint64_t num_ops, num_reads, num_writes;
    uint64_t bytes_requested, bytes_transferred, bytes_read, bytes_written;
    uint64_t num_errors;
    uint64_t total_duration_ns; /* the operations' durations, added up */
    uint64_t busy_ns;           /* with at least one operation under way */
    struct iotide_backend_totals by_backend[IOTIDE_BACKEND_ROOM];
    uint64_t reserved[IOTIDE_RESERVED_WORDS];
    struct iotide_busy_timeline timeline;
};

/* ---- Monitors ---- */

struct iotide_monitor;

enum {
    /* Also counts the processes that are forked or spawned from now on, and their descendants. */
    IOTIDE_MONITOR_CHILDREN = 1,
    /* Summaries carry a timeline, by which iotide_io_combine() finds the job's busy time. */
    IOTIDE_MONITOR_TIMELINE = 2,
};

struct iotide_monitor_options {
    size_t size; /* sizeof(struct iotide_monitor_options) */
    uint64_t flags;
    /* NULL, or patterns that end with a NULL. One matches a path or URL, or a directory above it;
     * the longest match decides. With `include`, what matches neither list is left out. */
    const char *const *include, *const *exclude;
};

/* `options` may be NULL. */
IOTIDE_API int iotide_monitor_create(const struct iotide_monitor_options *options,
                                     struct iotide_monitor **monitor, struct iotide_reason *reason);
/* The totals so far. */
IOTIDE_API void iotide_monitor_get(struct iotide_monitor *monitor,
                                   struct iotide_io_summary *summary);
/* Starts a new span. Unless `last` is NULL, it gets the span that ends. An operation in flight at
 * the reset adds only its remaining time, to the new span's busy time. Every other operation is
 * counted in one of the two spans. */
IOTIDE_API void iotide_monitor_reset(struct iotide_monitor *monitor,
                                     struct iotide_io_summary *last);
/* Freezes the totals for good. It may be repeated; a reset after it leaves an empty summary. */
IOTIDE_API void iotide_monitor_stop(struct iotide_monitor *monitor);
/* iotide_io_summary_since() with a fresh reading. */
IOTIDE_API int iotide_monitor_since(struct iotide_monitor *monitor,
                                    const struct iotide_io_summary *before,
                                    struct iotide_io_summary *interval,
                                    struct iotide_reason *reason);
/* Stops and frees the monitor, which may be NULL. No other thread may be using it. */
IOTIDE_API void iotide_monitor_destroy(struct iotide_monitor *monitor);

/* ---- Summaries ---- */

/* Each is 0 when its divisor is. */
IOTIDE_API uint64_t iotide_io_summary_wall_ns(const struct iotide_io_summary *summary);
IOTIDE_API double iotide_io_summary_busy_fraction(const struct iotide_io_summary *summary);
IOTIDE_API double iotide_io_summary_busy_bytes_per_sec(const struct iotide_io_summary *summary);
IOTIDE_API uint64_t iotide_io_summary_mean_duration_ns(const struct iotide_io_summary *summary);

/* What happened from the end of `before` to the end of `now`; consecutive intervals add up exactly.
 * -EINVAL unless both have the same start and `before` ends no later. `interval` may be either. */
IOTIDE_API int iotide_io_summary_since(const struct iotide_io_summary *now,
                                       const struct iotide_io_summary *before,
                                       struct iotide_io_summary *interval,
                                       struct iotide_reason *reason);

/* Room for any report or JSON text, and for any serialised summary, in later releases too. */
enum { IOTIDE_TEXT_SIZE = 4096, IOTIDE_SERIALIZED_SIZE = 5120 };

enum { IOTIDE_REPORT_ALL_ROWS = 1 /* a row for each unused backend too */ };

/* These write as snprintf() does, whatever the locale, and return the full text's length. */
IOTIDE_API size_t iotide_io_summary_report(const struct iotide_io_summary *summary, unsigned flags,
                                           char *text, size_t size);
IOTIDE_API size_t iotide_io_summary_json(const struct iotide_io_summary *summary, char *text,
                                         size_t size);

/* The same bytes on every machine. Returns their number, and writes them only if they fit. */
IOTIDE_API size_t iotide_io_summary_serialize(const struct iotide_io_summary *summary, void *bytes,
                                              size_t size);
/* Returns -EINVAL, and leaves `summary` unchanged, if the bytes are damaged or are not a
 * summary. */
IOTIDE_API int iotide_io_summary_deserialize(const void *bytes, size_t size,
                                             struct iotide_io_summary *summary,
                                             struct iotide_reason *reason);

/* ---- Several processes ---- */

/* Busy times of different processes overlap, so they are bounded and never added. */
struct iotide_io_combination {
    uint64_t num_summaries;
    int64_t start_unix_ns, end_unix_ns; /* the earliest and the latest */
    uint64_t num_ops, num_reads, num_writes;
    uint64_t bytes_requested, bytes_transferred, bytes_read, bytes_written;
    uint64_t num_errors, total_duration_ns;
    struct iotide_backend_totals by_backend[IOTIDE_BACKEND_ROOM];
    /* The time during which some process was busy lies between these, if the clocks agree. */
    uint64_t busy_at_least_ns, busy_at_most_ns;
    /* 1 if each summary with busy time has a timeline. Only then is `busy_ns` an estimate, not 0.
     */
    uint64_t has_busy_ns, busy_ns;
    /* The largest summary's value over the smallest's: 1 if they are equal, else infinite if the
     * smallest is 0. */
    double read_skew, write_skew, busy_skew;
    uint64_t reserved[IOTIDE_RESERVED_WORDS];
};

/* -EINVAL for no summaries, -EOVERFLOW if a total does not fit. */
IOTIDE_API int iotide_io_combine(const struct iotide_io_summary *summaries, size_t count,
                                 struct iotide_io_combination *combination,
                                 struct iotide_reason *reason);
IOTIDE_API size_t iotide_io_combination_report(const struct iotide_io_combination *combination,
                                               unsigned flags, char *text, size_t size);
IOTIDE_API size_t iotide_io_combination_json(const struct iotide_io_combination *combination,
                                             char *text, size_t size);

#endif
