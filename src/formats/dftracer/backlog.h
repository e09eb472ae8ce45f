/* backlog.h: what DFTracer's files of one job say, held until the last of them is read.
 *
 * An event cannot be understood when it is met. A forked child uses names that only its parent's
 * file defines, a span is written after the calls within it, and the width of the intervals that
 * were summed is in a file's last event. So calls wait in a spill. Only a reader that follows a
 * growing file gets them at once, with what is known by then.
 */
#ifndef IOTIDE_FORMATS_DFTRACER_BACKLOG_H
#define IOTIDE_FORMATS_DFTRACER_BACKLOG_H

#include "formats/dftracer/spans.h"
#include "formats/stream/parser.h"

/* A name, or a hash that stands for one. */
struct iotide_dftracer_name {
    const char *text; /* the hash itself, while nothing defines it */
    uint64_t key;     /* of a hash that is not yet looked up; otherwise 0 */
    uint32_t object;  /* the job's, once the name was used for a file */
};

/* A process as one file shows it. `host` and `command` are names. */
struct iotide_dftracer_process {
    int64_t pid, parent_pid, rank;
    int64_t start_ns, end_ns; /* if `has_start` and `has_end` */
    int64_t interval_ns;      /* of its sums, or 0 */
    uint64_t host_key;        /* 0 until an event gives its host */
    uint32_t file, host, command;
    uint32_t parent, in_job; /* set when the backlog is flushed */
    bool has_start, has_end;
    bool is_used; /* it has more events than definitions of names */
};

/* One call, or a sum of calls in the interval that begins at `at.start_ns`, whose time in calls is
 * the length of `at`. Its process is an index of the backlog's. */
struct iotide_dftracer_call {
    struct iotide_thread_span at;
    double amount;
    int64_t offset;
    uint32_t name, calls;
    uint8_t layer, kind;
    bool is_sum, failed, is_unsized;
};

struct iotide_dftracer_backlog {
    struct iotide_sink_backlog base;
    struct iotide_spill calls;
    struct iotide_span_set spans;
    IOTIDE_ARRAY(struct iotide_dftracer_process) processes;
    IOTIDE_ARRAY(struct iotide_dftracer_name) names;
    struct iotide_arena arena;
    struct iotide_map name_by_text, name_by_hash, process_by_key, summing_threads;
    uint32_t file_count;
    int64_t likely_interval_ns; /* for sums whose file does not state it */
    bool out_of_memory;         /* sticky */
};

/* The sink's backlog, which is added if it is new. NULL if memory ran out. */
struct iotide_dftracer_backlog *iotide_dftracer_backlog_of(struct iotide_sink *sink);

/* If memory runs out, these set `out_of_memory`, and yield the empty name or NULL. `kind` is the
 * first letter of the event that defines such hashes, and `file` the number of the trace file. */
uint32_t iotide_dftracer_name(struct iotide_dftracer_backlog *backlog, const char *text);
uint32_t iotide_dftracer_hashed_name(struct iotide_dftracer_backlog *backlog, uint32_t file,
                                     char kind, const char *hash);
void iotide_dftracer_define(struct iotide_dftracer_backlog *backlog, uint32_t file, char kind,
                            const char *hash, const char *text);
/* An event that gives neither `host` nor `host_hash` belongs to the file's process with its pid. */
struct iotide_dftracer_process *iotide_dftracer_process(struct iotide_dftracer_backlog *backlog,
                                                        uint32_t file, int64_t pid,
                                                        const char *host, const char *host_hash);

int iotide_dftracer_keep(struct iotide_parser *parser, const struct iotide_dftracer_call *call,
                         struct iotide_error *error);

#endif
