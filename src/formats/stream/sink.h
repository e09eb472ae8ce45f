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
    uint64_t thread;
    uint32_t process, object; /* from the two functions below */
    enum iotide_layer layer;
    enum iotide_kind kind;
    bool is_call; /* exactly one call, not a sample or a sum of several */
    bool failed;  /* it is counted, but is not in the trace */
    bool has_offset;
};

/* An interval as it is kept. Times count from the sink's `epoch_s`. */
struct iotide_kept_transfer {
    double start_s, end_s, amount;
    int64_t offset;
    uint32_t row, thread;
    uint8_t layer, kind;
    bool is_call, failed;
};

/* What is known about one layer's operations. Each mask has a bit for each kind. */
struct iotide_layer_coverage {
    uint32_t seen;      /* or declared by iotide_sink_cover() */
    uint32_t uncounted; /* some interval was not one call */
    uint32_t unsized;   /* some interval moved an unknown number of bytes */
    bool sees_failures;
    struct iotide_map row_by_pair;
};

struct iotide_sink {
    const struct iotide_load_options *options;
    struct iotide_job *job;
    struct iotide_spill kept;
    uint64_t count, incomplete_count;
    double epoch_s, first_s, last_s;
    double total, rounding;  /* sums of the amounts, and of their rounding errors */
    bool times_are_of_day;   /* they count from midnight, not from the job's start */
    bool amounts_are_levels; /* of something other than bytes */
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
    sink->layers[layer].seen |= 1u << kind;
}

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
