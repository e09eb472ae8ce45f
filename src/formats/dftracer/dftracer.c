/* dftracer.c: DFTracer's .pfw files: Chrome trace events, one a line, of which those for POSIX and
 * STDIO calls are read. Newer versions name files and hosts by hashes, which earlier
 * events define. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/hash.h"
#include "formats/document/document.h"
#include "formats/stream/calls.h"
#include "formats/stream/number.h"

enum { SHORT_TEXT = 64, MOST_RANKS = 1 << 24 };

struct dftracer_event {
    long double start, duration, result, count, item_size, offset; /* NaN if absent */
    int64_t pid, thread;
    char name[SHORT_TEXT], category[SHORT_TEXT], phase[8];
    char file_hash[SHORT_TEXT], host_hash[SHORT_TEXT], value[SHORT_TEXT], host[256];
    char text[PATH_MAX]; /* a file's name, or whatever a definition names */
};

struct dftracer_parser {
    struct iotide_document document;
    struct dftracer_event event;
    double seconds_per_unit; /* 0 until the trace says */
    struct iotide_arena arena;
    IOTIDE_ARRAY(const char *) names;
    struct iotide_map name_by_hash;
};

static void begin_event(struct dftracer_event *event)
{
    event->start = event->duration = event->result = NAN;
    event->count = event->item_size = event->offset = NAN;
    event->pid = event->thread = IOTIDE_UNKNOWN;
    *event->name = *event->category = *event->phase = *event->text = '\0';
    *event->file_hash = *event->host_hash = *event->value = *event->host = '\0';
}

static long double number_of(const struct iotide_token *token)
{
    long double number;
    return iotide_token_number(token, &number) ? number : NAN;
}

static void take_member(struct dftracer_event *event, const char *key,
                        const struct iotide_token *token)
{
    if (strcmp(key, "name") == 0)
        iotide_token_copy(token, event->name, sizeof event->name);
    else if (strcmp(key, "cat") == 0)
        iotide_token_copy(token, event->category, sizeof event->category);
    else if (strcmp(key, "ph") == 0)
        iotide_token_copy(token, event->phase, sizeof event->phase);
    else if (strcmp(key, "pid") == 0)
        event->pid = iotide_token_count(token);
    else if (strcmp(key, "tid") == 0)
        event->thread = iotide_token_count(token);
    else if (strcmp(key, "ts") == 0)
        event->start = number_of(token);
    else if (strcmp(key, "dur") == 0)
        event->duration = number_of(token);
}

static void take_argument(struct dftracer_event *event, const char *key,
                          const struct iotide_token *token)
{
    if (strcmp(key, "ret") == 0)
        event->result = number_of(token);
    else if (strcmp(key, "count") == 0)
        event->count = number_of(token);
    else if (strcmp(key, "size") == 0)
        event->item_size = number_of(token);
    else if (strcmp(key, "offset") == 0)
        event->offset = number_of(token);
    else if (strcmp(key, "fhash") == 0)
        iotide_token_copy(token, event->file_hash, sizeof event->file_hash);
    else if (strcmp(key, "hhash") == 0)
        iotide_token_copy(token, event->host_hash, sizeof event->host_hash);
    else if (strcmp(key, "hostname") == 0)
        iotide_token_copy(token, event->host, sizeof event->host);
    else if (strcmp(key, "value") == 0)
        iotide_token_copy(token, event->value, sizeof event->value);
    else if (strcmp(key, "fname") == 0 || strcmp(key, "name") == 0)
        iotide_token_copy(token, event->text, sizeof event->text);
}

/* Files and hosts may have the same hash, so `kind` keeps them apart. */
static uint64_t key_of(char kind, const char *hash)
{
    return iotide_hash_bytes(hash, strlen(hash)) + (uint64_t)kind;
}

static const char *name_of(const struct dftracer_parser *trace, char kind, const char *hash)
{
    uint32_t index = iotide_map_get(&trace->name_by_hash, key_of(kind, hash));
    return index == IOTIDE_NONE ? hash : trace->names.items[index];
}

static int define_name(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    uint32_t index = (uint32_t)trace->names.count;
    const char **name = iotide_push(&trace->names);
    if (!name || !(*name = iotide_arena_text(&trace->arena, event->text, strlen(event->text))) ||
        iotide_map_put(&trace->name_by_hash, key_of(*event->name, event->value), index) < 0)
        return iotide_fail_memory(error);
    return 0;
}

static uint32_t process_of(struct dftracer_parser *trace)
{
    const struct dftracer_event *event = &trace->event;
    return iotide_sink_process(trace->document.parser.sink, IOTIDE_UNKNOWN, event->pid,
                               *event->host ? event->host : name_of(trace, 'H', event->host_hash));
}

static int define_rank(struct dftracer_parser *trace, struct iotide_error *error)
{
    uint32_t process = process_of(trace);
    if (process == IOTIDE_NONE)
        return iotide_fail_memory(error);
    char *end;
    long rank = strtol(trace->event.value, &end, 10);
    if (end != trace->event.value && rank >= 0 && rank < MOST_RANKS)
        trace->document.parser.sink->job->processes.items[process].rank = rank;
    return 0;
}

static void set_amount(const struct dftracer_event *event, struct iotide_sink *sink,
                       struct iotide_parsed_io *transfer)
{
    long double items = isnan(event->result) ? event->count : event->result;
    bool in_items = transfer->layer == IOTIDE_LAYER_STDIO && !isnan(event->item_size);
    items = isnan(items) && !in_items ? event->item_size : items;
    transfer->has_offset = event->offset >= 0 && event->offset < 0x1p62L;
    transfer->offset = transfer->has_offset ? (int64_t)event->offset : 0;
    if (!isnan(items)) {
        transfer->amount = (double)(in_items ? items * event->item_size : items);
        return;
    }
    sink->layers[transfer->layer].unsized |= 1u << transfer->kind;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     "Some reads or writes have no size, so bytes are unknown. DFTracer "
                     "records sizes with DFTRACER_INC_METADATA=1.");
}

static int add_call(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    struct iotide_parser *parser = &trace->document.parser;
    struct iotide_sink *sink = parser->sink;
    struct iotide_parsed_io transfer = {.failed = event->result < 0};
    if (!iotide_call_classify(event->name, &transfer) || transfer.layer == IOTIDE_LAYER_MPIIO)
        return 0;
    double unit = sink->options->seconds_per_unit ? sink->options->seconds_per_unit
                  : trace->seconds_per_unit       ? trace->seconds_per_unit
                                                  : 1e-6;
    long double per_second = unit < 1 ? rint(1 / unit) : 1 / unit;
    transfer.start_s = event->start / per_second;
    transfer.end_s = (event->start + event->duration) / per_second;
    transfer.thread = event->thread > 0 ? (uint64_t)event->thread : 0;
    transfer.process = process_of(trace);
    transfer.object = iotide_sink_object(
        sink, *event->text ? event->text : name_of(trace, 'F', event->file_hash));
    iotide_call_cover(sink, transfer.layer);
    sink->layers[transfer.layer].sees_failures |= transfer.failed;
    if (iotide_kind_moves_data(transfer.kind) && !transfer.failed)
        set_amount(event, sink, &transfer);
    if (transfer.kind == IOTIDE_KIND_OPEN && isnan(event->result))
        iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                         "DFTracer keeps no result for opens, so those that failed count too.");
    return iotide_parser_add(parser, &transfer, error);
}

static int end_event(struct dftracer_parser *trace, struct iotide_error *error)
{
    const struct dftracer_event *event = &trace->event;
    if (strcasecmp(event->category, "POSIX") == 0 || strcasecmp(event->category, "STDIO") == 0) {
        if (!*event->phase || strcmp(event->phase, "X") == 0 || strtod(event->phase, NULL) == 1)
            return add_call(trace, error);
        iotide_sink_note(trace->document.parser.sink, IOTIDE_NOTE_LOSS,
                         "Calls that DFTracer summed up itself were left out.");
        return 0;
    }
    if (strcmp(event->name, "FH") == 0 || strcmp(event->name, "HH") == 0)
        return define_name(trace, error);
    if (strcmp(event->name, "PR") == 0 && strcmp(event->text, "rank") == 0)
        return define_rank(trace, error);
    if (strcmp(event->name, "CM") == 0 && strcmp(event->text, "time_metric") == 0)
        trace->seconds_per_unit = iotide_time_unit(event->value);
    return 0;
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
    return 0;
}

static void release(struct iotide_document *document)
{
    struct dftracer_parser *trace = (struct dftracer_parser *)document;
    iotide_arena_free(&trace->arena);
    iotide_map_free(&trace->name_by_hash);
    free(trace->names.items);
}

static const struct iotide_dialect DIALECT = {.take = take, .release = release};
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
