/* sink.h: turns the intervals that a parser finds into a job: its trace, and from that its
 * processes, counters and timelines. Counters that the source cannot know stay absent. */
#ifndef IOTIDE_FORMATS_STREAM_SINK_H
#define IOTIDE_FORMATS_STREAM_SINK_H

#include "base/spill.h"
#include "formats/load.h"

struct iotide_parsed_io {
    long double start_s, end_s; /* wide enough for nanoseconds since 1970 */
    double amount;              /* bytes */
    int64_t offset;             /* if `has_offset` */
    double time_s;              /* if `is_sum`: the time in its calls */
    uint64_t thread;
    uint32_t calls;           /* if `is_sum`: how many they are, or 0 if that is unknown */
    uint32_t region;          /* unless `is_sum` */
    uint32_t process, object; /* from the two functions below */
    enum iotide_layer layer;
    enum iotide_kind kind;
    bool is_call; /* exactly one call, not a sample or a sum of several */
    /* Several calls somewhere within the interval. They are counted and timed, but are not in the
     * trace, whose spans are those of calls. */
    bool is_sum;
    bool adds_only_time; /* no counter counts it, as with the end of a split collective */
    bool failed;         /* it is counted, but is not in the trace */
    bool is_unsized;     /* it moved an unknown number of bytes, and `amount` is 0 */
    bool has_offset;
};

/* An interval as it is kept. Times count from the sink's `epoch_s`. */
struct iotide_kept_transfer {
    double start_s, end_s, amount;
    union {
        int64_t offset;
        double time_s; /* if `is_sum` */
    };
    union {
        uint32_t region;
        uint32_t calls; /* if `is_sum` */
    };
    uint32_t row, thread;
    uint8_t layer, kind;
    bool is_call : 1, is_sum : 1, adds_only_time : 1, failed : 1, is_unsized : 1;
};

/* What is known about one layer's operations. Each mask has a bit for each kind. */
struct iotide_layer_coverage {
    uint64_t seen;      /* or declared by iotide_sink_cover() */
    uint64_t timed;     /* some interval added only time */
    uint64_t sampled;   /* some interval was neither a call nor a sum, so its time is unknown */
    uint64_t summed;    /* some interval was a sum, so the sizes of its calls are unknown */
    uint64_t uncounted; /* some interval held an unknown number of calls */
    uint64_t unsized;   /* some interval moved an unknown number of bytes */
    bool sees_failures;
    struct iotide_map row_by_pair;
};

/* The first member of a format's state that lasts from one file of a job to the next. */
struct iotide_sink_backlog {
    /* Called after the last file, to add what the format has held back. */
    int (*flush)(struct iotide_sink *sink, const char *name, struct iotide_error *error);
    void (*release)(struct iotide_sink_backlog *backlog);
};

struct iotide_sink {
    const struct iotide_load_options *options;
    struct iotide_job *job;
    struct iotide_spill kept;
    uint64_t count, sum_count, incomplete_count;
    double epoch_s, first_s, last_s;
    bool has_times;     /* those three are set */
    bool has_lifetimes; /* they span the processes' lives, and not only their I/O */
    bool is_whole;      /* nothing is taken from it before iotide_sink_finish() */
    struct iotide_sink_backlog *backlog; /* owned; may be NULL */
    double total, rounding;              /* sums of the amounts, and of their rounding errors */
    bool times_are_of_day;               /* they count from midnight, not from the job's start */
    bool amounts_are_levels;             /* of something other than bytes */
    struct iotide_layer_coverage layers[IOTIDE_LAYER_COUNT];
    struct iotide_map process_by_key;
    bool out_of_memory; /* sticky; see iotide_sink_note() */

    /* If set, each metric of an export becomes a job of its own, and `handed_over` is set. */
    iotide_job_visitor *take_metric;
    void *take_context;
    bool handed_over;
};

struct iotide_sink *iotide_sink_new(const struct iotide_load_options *options, const char *format);
void iotide_sink_free(struct iotide_sink *sink);

/* These find or add, and yield IOTIDE_NONE if memory ran out, which iotide_sink_add() reports.
 * What is not known is IOTIDE_UNKNOWN or "". */
uint32_t iotide_sink_process(struct iotide_sink *sink, int64_t rank, int64_t pid, const char *host);
uint32_t iotide_sink_object(struct iotide_sink *sink, const char *name);
/* Marks the ranks given so far as unknown. Later ranks name new processes. */
void iotide_sink_forget_ranks(struct iotide_sink *sink);

/* Declares that the source records every operation of a kind, so that finding none means 0. */
static inline void iotide_sink_cover(struct iotide_sink *sink, enum iotide_layer layer,
                                     enum iotide_kind kind)
{
    sink->layers[layer].seen |= UINT64_C(1) << kind;
}

/* False for a process beyond the limit on ranks. */
static inline bool iotide_sink_wants(const struct iotide_sink *sink, uint32_t process)
{
    int64_t limit = sink->options->rank_limit;
    return limit <= 0 || sink->job->processes.items[process].rank < limit;
}

/* Makes the job's wall time include an interval. */
void iotide_sink_include(struct iotide_sink *sink, long double start_s, long double end_s);
/* A time of the input as seconds since the job began. It holds only once nothing more is added. */
double iotide_sink_job_time(const struct iotide_sink *sink, long double time_s);

/* Parsers go through iotide_parser_add(), which checks the numbers. */
int iotide_sink_add(struct iotide_sink *sink, const struct iotide_parsed_io *interval,
                    struct iotide_error *error);
/* Adds a note, unless the job has it already. If memory runs out, the next iotide_sink_add() or
 * iotide_sink_finish() fails. */
void iotide_sink_note(struct iotide_sink *sink, enum iotide_note_kind kind, const char *text);
/* The direction of input that names none: the user's choice, or else `usual`. Adds a note. */
enum iotide_kind iotide_sink_direction(struct iotide_sink *sink, enum iotide_kind usual);

typedef int iotide_kept_visitor(void *context, const struct iotide_kept_transfer *block,
                                size_t count, struct iotide_error *error);
int iotide_sink_scan(const struct iotide_sink *sink, iotide_kept_visitor *visit, void *context,
                     struct iotide_error *error);
/* Forgets the intervals so far, for a reader that takes them as they come. */
void iotide_sink_drop(struct iotide_sink *sink);

/* Consumes the sink. `name` is for messages. */
struct iotide_job *iotide_sink_finish(struct iotide_sink *sink, const char *name,
                                      struct iotide_error *error);

#endif
