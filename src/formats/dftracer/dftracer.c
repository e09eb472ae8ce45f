/* dftracer.c: DFTracer's .pfw files: Chrome trace events, one a line. They are calls of POSIX and
 * STDIO or sums of those, the application's spans, a process's start and end, and definitions of
 * the hashes by which other events name files and hosts. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/dftracer/backlog.h"
#include "formats/document/document.h"
#include "formats/stream/calls.h"
#include "formats/stream/number.h"

enum { SHORT_TEXT = 64, MOST_RANKS = 1 << 24, LONGEST_INTERVAL_MS = 86400000 };

/* Version 2.2 writes these numbers as `ph`, and version 2.0 a letter. */
enum dftracer_phase { PHASE_OTHER, PHASE_COMPLETE, PHASE_COUNTER, PHASE_SUM, PHASE_METADATA };
/* The values of `type` that matter here. A GPU's spans are not those of the thread that logs them.
 */
enum { TYPE_TRACER = 1, TYPE_LIBC = 3, TYPE_HIP = 4, TYPE_MPI = 10, TYPE_CUDA = 14 };

/* An argument of one call has only its `value`, and that of a sum has the rest. NaN if absent. */
struct dftracer_argument {
    long double value, sum, least, most;
};

struct dftracer_event {
    long double start, offset, calls, interval_ms; /* NaN if absent */
    struct dftracer_argument duration, result, count, item_size;
    int64_t pid, parent_pid, thread, type;
    enum dftracer_phase phase;
    char name[256], category[SHORT_TEXT];
    char hash[SHORT_TEXT]; /* of `text` */
    char host_hash[SHORT_TEXT], value[SHORT_TEXT], host[256];
    char text[PATH_MAX]; /* a file's name, a command, or whatever a definition names */
};

struct dftracer_parser {
    struct iotide_document document;
    struct dftracer_event event;
    double seconds_per_unit;                 /* 0 until the trace says */
    struct iotide_dftracer_backlog *backlog; /* NULL until the first event */
    uint32_t file;
};

static void begin_event(struct dftracer_event *event)
{
    event->start = event->offset = event->calls = event->interval_ms = NAN;
    event->duration = event->result = event->count = event->item_size =
        (struct dftracer_argument){NAN, NAN, NAN, NAN};
    event->pid = event->parent_pid = event->thread = event->type = IOTIDE_UNKNOWN;
    event->phase = PHASE_COMPLETE;
    *event->name = *event->category = *event->text = '\0';
    *event->hash = *event->host_hash = *event->value = *event->host = '\0';
}

static long double number_of(const struct iotide_token *token)
{
    long double number;
    return iotide_token_number(token, &number) ? number : NAN;
}

static enum dftracer_phase phase_of(const struct iotide_token *token)
{
    static const char LETTERS[] = "XCAM";
    const char *letter = token->kind == IOTIDE_TOKEN_TEXT && token->length == 1
                             ? memchr(LETTERS, *token->text, sizeof LETTERS - 1)
                             : NULL;
    int64_t number = letter ? letter - LETTERS + 1 : iotide_token_count(token);
    return number > 0 && number <= PHASE_METADATA ? (enum dftracer_phase)number : PHASE_OTHER;
}

static void take_member(struct dftracer_event *event, const char *key,
                        const struct iotide_token *token)
{
    if (strcmp(key, "name") == 0)
        iotide_token_copy(token, event->name, sizeof event->name);
    else if (strcmp(key, "cat") == 0)
        iotide_token_copy(token, event->category, sizeof event->category);
    else if (strcmp(key, "ph") == 0)
        event->phase = phase_of(token);
    else if (strcmp(key, "pid") == 0)
        event->pid = iotide_token_count(token);
    else if (strcmp(key, "tid") == 0)
        event->thread = iotide_token_count(token);
    else if (strcmp(key, "ts") == 0)
        event->start = number_of(token);
    else if (strcmp(key, "dur") == 0)
        event->duration.value = number_of(token);
    else if (strcmp(key, "type") == 0)
        event->type = iotide_token_count(token);
}

/* The place for a key such as "ret" or "ret_sum", or NULL if it is not of that `name`. */
static long double *statistic_for(struct dftracer_argument *argument, const char *name,
                                  const char *key)
{
    size_t length = strlen(name);
    if (*key != *name || strncmp(key, name, length) != 0)
        return NULL;
    key += length;
    return !*key                      ? &argument->value
           : strcmp(key, "_sum") == 0 ? &argument->sum
           : strcmp(key, "_min") == 0 ? &argument->least
           : strcmp(key, "_max") == 0 ? &argument->most
                                      : NULL;
}

static void take_argument(struct dftracer_event *event, const char *key,
                          const struct iotide_token *token)
{
    long double *statistic = statistic_for(&event->result, "ret", key);
    statistic = statistic ? statistic : statistic_for(&event->count, "count", key);
    statistic = statistic ? statistic : statistic_for(&event->item_size, "size", key);
    statistic = statistic ? statistic : statistic_for(&event->duration, "dur", key);
    /* A span's own duration wins over an argument that the application named "dur". */
    if (statistic)
        *statistic = isnan(*statistic) ? number_of(token) : *statistic;
    else if (strcmp(key, "fhash") == 0 || strcmp(key, "cmd_hash") == 0)
        iotide_token_copy(token, event->hash, sizeof event->hash);
    else if (strcmp(key, "hhash") == 0)
        iotide_token_copy(token, event->host_hash, sizeof event->host_hash);
    else if (strcmp(key, "offset") == 0)
        event->offset = number_of(token);
    else if (strcmp(key, "hostname") == 0)
        iotide_token_copy(token, event->host, sizeof event->host);
    else if (strcmp(key, "value") == 0)
        iotide_token_copy(token, event->value, sizeof event->value);
    else if (strcmp(key, "fname") == 0 || strcmp(key, "name") == 0 || strcmp(key, "cmd") == 0)
        iotide_token_copy(token, event->text, sizeof event->text);
    else if (strcmp(key, "dft_cnt") == 0)
        event->calls = number_of(token);
    else if (strcmp(key, "ppid") == 0)
        event->parent_pid = iotide_token_count(token);
}

static void note(struct dftracer_parser *trace, enum iotide_note_kind kind, const char *text)
{
    iotide_sink_note(trace->document.parser.sink, kind, text);
}

static struct iotide_dftracer_process *process_of(struct dftracer_parser *trace)
{
    const struct dftracer_event *event = &trace->event;
    return iotide_dftracer_process(trace->backlog, trace->file, event->pid, event->host,
                                   event->host_hash);
}

static uint32_t name_of(struct dftracer_parser *trace, char kind)
{
    const struct dftracer_event *event = &trace->event;
    return *event->text
               ? iotide_dftracer_name(trace->backlog, event->text)
               : iotide_dftracer_hashed_name(trace->backlog, trace->file, kind, event->hash);
}

/* Gives the event's process, thread and times. Returns as iotide_parser_check() does. */
static int locate(struct dftracer_parser *trace, long double duration, double amount,
                  struct iotide_thread_span *at, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    struct iotide_parser *parser = &trace->document.parser;
    double unit = parser->sink->options->seconds_per_unit ? parser->sink->options->seconds_per_unit
                  : trace->seconds_per_unit               ? trace->seconds_per_unit
                                                          : 1e-6;
    long double per_second = unit < 1 ? rint(1 / unit) : 1 / unit;
    struct iotide_parsed_io io = {.start_s = event->start / per_second,
                                  .end_s = (event->start + duration) / per_second,
                                  .amount = amount};
    int result = iotide_parser_check(parser, &io, error);
    if (result <= 0)
        return result;
    struct iotide_dftracer_process *process = process_of(trace);
    if (!process)
        return iotide_fail_memory(error);
    process->is_used = true;
    at->start_ns = llrintl(event->start * (1e9L / per_second));
    at->end_ns = llrintl((event->start + duration) * (1e9L / per_second));
    at->thread = event->thread > 0 ? (uint64_t)event->thread : 0;
    at->process = (uint32_t)(process - trace->backlog->processes.items);
    return 1;
}

/* Makes the statistics of an argument that has only a value. */
static void complete(struct dftracer_argument *argument)
{
    if (isnan(argument->sum))
        argument->sum = argument->least = argument->most = argument->value;
}

/* NaN if the event does not tell. A sum of products is known only if one factor is constant. */
static long double bytes_of(const struct dftracer_event *event, enum iotide_layer layer)
{
    const struct dftracer_argument *size = &event->item_size;
    const struct dftracer_argument *items =
        isnan(event->result.sum) ? &event->count : &event->result;
    if (layer != IOTIDE_LAYER_STDIO || isnan(size->sum))
        return isnan(items->sum) ? size->sum : items->sum;
    return size->least == size->most     ? items->sum * size->least
           : items->least == items->most ? items->least * size->sum
                                         : NAN;
}

/* The calls in a sum, or 0 if they are unknown. Version 2.0 has them as "count", unless the call
 * has an argument of that name. `dft_cnt` is too low if only some of the calls had an argument, as
 * with the mode of an open, and the durations may prove that. */
static uint32_t calls_in_sum(struct dftracer_parser *trace)
{
    const struct dftracer_event *event = &trace->event;
    const struct dftracer_argument *time = &event->duration, *count = &event->count;
    long double calls = event->calls;
    if (isnan(calls))
        calls = isnan(count->sum)                                ? count->value
                : count->least == count->most && count->most > 0 ? count->sum / count->most
                                                                 : NAN;
    long double fewest = time->most > 0 ? ceill(time->sum / time->most) : 1;
    fewest = fmaxl(fewest, time->least < time->most ? 2.0L : 1.0L);
    if (calls < fewest) {
        calls = fewest;
        note(trace, IOTIDE_NOTE_INFO,
             "DFTracer miscounted the calls in some sums, so their numbers are lower bounds.");
    }
    return calls >= 1 && calls <= UINT32_MAX ? (uint32_t)calls : 0;
}

/* Each failure adds -1 to a sum of results. In a sum that also has successes, one is taken out. */
static int split_off_failure(struct dftracer_parser *trace, struct iotide_dftracer_call *sum,
                             struct iotide_error *error)
{
    struct iotide_dftracer_call failure = *sum;
    failure.at.end_ns = failure.at.start_ns;
    failure.amount = 0;
    failure.calls = 1;
    failure.failed = true;
    failure.is_unsized = false;
    if (sum->calls != 2)
        note(trace, IOTIDE_NOTE_INFO,
             "Some sums hold failed calls, of which one each is counted as an error. Each further "
             "one counts as a call, and takes a byte from the total.");
    sum->calls -= sum->calls > 0;
    return iotide_dftracer_keep(&trace->document.parser, &failure, error);
}

static int add_call(struct dftracer_parser *trace, struct iotide_error *error)
{
    struct dftracer_event *event = &trace->event;
    struct iotide_parsed_io io = {0};
    if (!iotide_call_classify(event->name, &io) || !iotide_layer_is_storage(io.layer))
        return 0;
    struct iotide_dftracer_call call;
    memset(&call, 0, sizeof call); /* the padding is written to the spill too */
    call.layer = (uint8_t)io.layer;
    call.kind = (uint8_t)io.kind;
    call.is_sum = event->phase != PHASE_COMPLETE;
    complete(&event->duration);
    if (call.is_sum) {
        call.calls = calls_in_sum(trace);
        event->count.value = isnan(event->calls) ? NAN : event->count.value;
        note(trace, IOTIDE_NOTE_INFO,
             "DFTracer summed calls over intervals, which are counted but are not in the trace.");
    }
    complete(&event->result);
    complete(&event->count);
    complete(&event->item_size);
    call.failed = event->result.most < 0;
    bool partly_failed = event->result.least < 0 && !call.failed;
    if (partly_failed)
        event->result.sum = fmaxl(event->result.sum + 1, event->result.most);
    call.offset = event->offset >= 0 && event->offset < 0x1p62L && iotide_kind_moves_data(io.kind)
                      ? (int64_t)event->offset
                      : IOTIDE_UNKNOWN;
    if (iotide_kind_moves_data(io.kind) && !call.failed) {
        long double bytes = bytes_of(event, io.layer);
        call.is_unsized = isnan(bytes);
        call.amount = call.is_unsized ? 0 : (double)bytes;
    }
    if (call.is_unsized)
        note(trace, IOTIDE_NOTE_INFO,
             "Some reads or writes have no size, so bytes are unknown. DFTracer "
             "records sizes with DFTRACER_INC_METADATA=1.");
    if (io.kind == IOTIDE_KIND_OPEN && isnan(event->result.sum))
        note(trace, IOTIDE_NOTE_INFO,
             "DFTracer keeps no result for opens, so those that failed count too.");
    int result = locate(trace, event->duration.sum, call.amount, &call.at, error);
    if (result <= 0)
        return result;
    call.name = name_of(trace, 'F');
    if (partly_failed && split_off_failure(trace, &call, error) < 0)
        return -1;
    return iotide_dftracer_keep(&trace->document.parser, &call, error);
}

static int add_span(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    struct iotide_dftracer_backlog *backlog = trace->backlog;
    if (!*event->name || !(event->duration.value >= 0) || isnan(event->start) ||
        event->type == TYPE_HIP || event->type == TYPE_CUDA ||
        !trace->document.parser.sink->is_whole)
        return 0;
    struct iotide_named_span span = {.order = (uint32_t)backlog->spans.spans.count,
                                     .kind = event->type == TYPE_MPI ? IOTIDE_REGION_TYPE_MPI_CALL
                                                                     : IOTIDE_REGION_TYPE_PLAIN};
    int result = locate(trace, event->duration.value, 0, &span.at, error);
    if (result <= 0)
        return result;
    uint32_t name = iotide_dftracer_name(backlog, event->name);
    span.name = backlog->names.items[name].text;
    struct iotide_named_span *place = iotide_push(&backlog->spans.spans);
    if (!place)
        return iotide_fail_memory(error);
    *place = span;
    return 0;
}

/* In version 1.0.5 a forked child writes to its parent's file, under the parent's pid, so a process
 * can end more than once. */
static int add_start_or_end(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    struct iotide_thread_span at;
    int result = locate(trace, 0, 0, &at, error);
    if (result <= 0)
        return result;
    struct iotide_dftracer_process *process = &trace->backlog->processes.items[at.process];
    if (*event->name == 'e') {
        if (!process->has_end || at.end_ns > process->end_ns)
            process->end_ns = at.end_ns;
        process->has_end = true;
        if (event->interval_ms >= 1 && event->interval_ms <= LONGEST_INTERVAL_MS)
            process->interval_ns = llrintl(event->interval_ms * 1e6L);
    } else if (!process->has_start || at.start_ns < process->start_ns) {
        process->start_ns = at.start_ns;
        process->has_start = true;
        process->parent_pid = event->parent_pid;
        process->command = name_of(trace, 'S');
    }
    return 0;
}

static void define_rank(struct dftracer_parser *trace)
{
    struct iotide_dftracer_process *process = process_of(trace);
    char *end;
    long rank = strtol(trace->event.value, &end, 10);
    if (process && end != trace->event.value && rank >= 0 && rank < MOST_RANKS) {
        process->rank = rank;
        process->is_used = true;
    }
}

/* False if the event is not one of those that describe the trace. */
static bool take_definition(struct dftracer_parser *trace)
{
    struct dftracer_event *event = &trace->event;
    if (strcmp(event->name, "FH") == 0 || strcmp(event->name, "SH") == 0) {
        iotide_dftracer_define(trace->backlog, trace->file, *event->name, event->value,
                               event->text);
    } else if (strcmp(event->name, "HH") == 0) {
        /* Without DFTRACER_INC_METADATA, no other event gives the process's host. */
        iotide_dftracer_define(trace->backlog, trace->file, 'H', event->value, event->text);
        iotide_dftracer_process(trace->backlog, trace->file, event->pid, "", event->value);
    } else if (strcmp(event->name, "PR") == 0 && strcmp(event->text, "rank") == 0) {
        define_rank(trace);
    } else if (strcmp(event->name, "CM") == 0 && strcmp(event->text, "time_metric") == 0) {
        trace->seconds_per_unit = iotide_time_unit(event->value);
    } else {
        return false;
    }
    return true;
}

static int take_event(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    bool is_sum = event->phase == PHASE_SUM || event->phase == PHASE_COUNTER;
    if (strcasecmp(event->category, "POSIX") == 0 || strcasecmp(event->category, "STDIO") == 0 ||
        event->type == TYPE_LIBC) {
        if (event->phase == PHASE_COMPLETE || is_sum)
            return add_call(trace, error);
        note(trace, IOTIDE_NOTE_LOSS, "Calls with an unknown `ph` were left out.");
        return 0;
    }
    if (take_definition(trace))
        return 0;
    if (strcasecmp(event->category, "dftracer") == 0 ||
        strcasecmp(event->category, "dlio_profiler") == 0 || event->type == TYPE_TRACER) {
        bool is_boundary = strcmp(event->name, "start") == 0 || strcmp(event->name, "end") == 0;
        return is_boundary && event->phase == PHASE_COMPLETE ? add_start_or_end(trace, error) : 0;
    }
    if (event->phase == PHASE_SUM || (is_sum && !isnan(event->duration.sum)))
        note(trace, IOTIDE_NOTE_INFO,
             "Spans that DFTracer summed cannot be nested, so they are not regions.");
    return event->phase == PHASE_COMPLETE ? add_span(trace, error) : 0;
}

static int end_event(struct dftracer_parser *trace, struct iotide_error *error)
{
    if (!trace->backlog) {
        if (!(trace->backlog = iotide_dftracer_backlog_of(trace->document.parser.sink)))
            return iotide_fail_memory(error);
        trace->file = trace->backlog->file_count++;
    }
    if (take_event(trace, error) < 0)
        return -1;
    return trace->backlog->out_of_memory ? iotide_fail_memory(error) : 0;
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct dftracer_parser *trace = (struct dftracer_parser *)document;
    /* Events stand alone, or in {"traceEvents": [...]} once they were merged for a viewer. */
    bool wrapped = document->depth > 1 && strcmp(document->levels[1].key, "traceevents") == 0;
    unsigned outside = wrapped ? 2 : 0, depth = document->depth - outside;
    const struct iotide_level *levels = document->levels + outside;
    if (depth == 0) {
        int result = token->kind == IOTIDE_TOKEN_END ? end_event(trace, error) : 0;
        begin_event(&trace->event);
        return result;
    }
    if (token->kind != IOTIDE_TOKEN_NUMBER && token->kind != IOTIDE_TOKEN_TEXT)
        return 0;
    if (depth == 1)
        take_member(&trace->event, levels[1].key, token);
    else if (depth == 2 && strcmp(levels[1].key, "args") == 0)
        take_argument(&trace->event, levels[2].key, token);
    else if (depth == 3 && strcmp(levels[3].key, "trace_interval_ms") == 0)
        trace->event.interval_ms = number_of(token);
    return 0;
}

static const struct iotide_dialect DIALECT = {.take = take};
static const struct iotide_parser_type PARSER =
    IOTIDE_JSON_PARSER(struct dftracer_parser, &DIALECT);

static bool recognises(const struct iotide_input *input)
{
    return iotide_head_is_json(input) && iotide_head_mentions(input, "\"ph\"|\"cat\"") &&
           iotide_head_mentions(input, "\"pid\"|\"dur\"");
}

const struct iotide_format iotide_format_dftracer = {.name = "dftracer",
                                                     .extension = ".pfw",
                                                     .recognises = recognises,
                                                     .parser = &PARSER,
                                                     .one_per_process = true};
