/* proxy.c: exports of the TAU Metric Proxy, as JSON or within a msgpack request. A metric is a
 * running total, a rate (if its name says "deriv") or a gauge, and need not count bytes. */
#include <math.h>
#include <stdlib.h>

#include "base/glob.h"
#include "base/hash.h"
#include "base/order.h"
#include "formats/document/document.h"

static const char RATE_PREFIX[] = "deriv__";

struct proxy_reading {
    double time, value;
};

struct proxy_metric {
    const char *name;
    uint64_t first, count; /* of its readings */
    bool chosen;
};

struct metrics_file {
    struct iotide_document document;
    struct iotide_arena names;
    IOTIDE_ARRAY(struct proxy_metric) metrics;
    struct iotide_spill readings;
    const char *key;       /* the latest within "metrics" */
    unsigned metric_depth; /* 0 outside a metric's list */
    struct proxy_reading reading;
};

static int take_in_metric(struct metrics_file *file, const struct iotide_token *token,
                          struct iotide_error *error)
{
    struct iotide_document *document = &file->document;
    struct proxy_metric *metric = &file->metrics.items[file->metrics.count - 1];
    unsigned depth = document->depth - file->metric_depth;
    long double number;
    if (depth == 0) {
        file->metric_depth = 0;
    } else if (depth == 1 && token->kind == IOTIDE_TOKEN_ARRAY) {
        file->reading = (struct proxy_reading){NAN, NAN};
    } else if (depth == 1 && token->kind == IOTIDE_TOKEN_END) {
        if (!isfinite(file->reading.time) || !isfinite(file->reading.value))
            return 0;
        metric->count++;
        return iotide_spill_add(&file->readings, &file->reading, sizeof file->reading, error);
    } else if (depth == 2 && iotide_token_number(token, &number)) {
        bool is_time = document->levels[document->depth].index == 0;
        *(is_time ? &file->reading.time : &file->reading.value) = (double)number;
    } else {
        return iotide_parser_fail(&document->parser, error,
                                  "%s is not a list of [time, value] pairs", metric->name);
    }
    return 0;
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct metrics_file *file = (struct metrics_file *)document;
    unsigned depth = document->depth;
    if (file->metric_depth)
        return take_in_metric(file, token, error);
    if (depth < 2 || strcmp(document->levels[depth - 1].key, "metrics") != 0 ||
        !document->levels[depth].is_object)
        return 0;
    if (token->kind == IOTIDE_TOKEN_KEY) {
        file->key = iotide_arena_text(&file->names, token->text ? token->text : "", token->length);
        return file->key ? 0 : iotide_fail_memory(error);
    }
    if (token->kind != IOTIDE_TOKEN_ARRAY || strcmp(file->key, "infos") == 0)
        return 0;
    uint64_t first = iotide_spill_size(&file->readings) / sizeof(struct proxy_reading);
    if (iotide_append(&file->metrics, {.name = file->key, .first = first}) < 0)
        return iotide_fail_memory(error);
    file->metric_depth = depth;
    return 0;
}

static bool names(const char *metric, const char *word)
{
    const char *place = strcasestr(metric, word);
    return place && place < metric + strcspn(metric, "{");
}

static bool counts_io_bytes(const char *metric)
{
    return (names(metric, "size") || names(metric, "bytes")) &&
           (names(metric, "read") || names(metric, "writ")) && !names(metric, "thread");
}

static int compare_times(const void *left, const void *right)
{
    double a = ((const struct proxy_reading *)left)->time,
           b = ((const struct proxy_reading *)right)->time;
    return iotide_order(a, b);
}

/* A total falls only when it is reset, which is rare; a gauge falls often. */
static bool is_total(const struct proxy_reading *readings, size_t count)
{
    size_t rises = 0, falls = 0;
    for (size_t i = 1; i < count; i++) {
        rises += readings[i].value > readings[i - 1].value;
        falls += readings[i].value < readings[i - 1].value;
    }
    return falls * 4 < rises || falls == 0;
}

static int add_readings(struct iotide_parser *parser, const char *name,
                        const struct proxy_reading *readings, size_t count,
                        struct iotide_error *error)
{
    struct iotide_sink *sink = parser->sink;
    const struct iotide_load_options *options = sink->options;
    bool total = !names(name, "deriv") && is_total(readings, count);
    sink->amounts_are_levels |= !counts_io_bytes(name) && !options->bytes_per_unit;
    double lowest = 0, seconds = options->seconds_per_unit ? options->seconds_per_unit : 1;
    for (size_t i = 0; i < count && sink->amounts_are_levels; i++)
        lowest = fmin(lowest, readings[i].value);
    struct iotide_parsed_io transfer = {
        .process = iotide_sink_process(sink, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, ""),
        .object = iotide_sink_object(sink, name),
        .layer = IOTIDE_LAYER_POSIX,
        .kind =
            names(name, "read") && !names(name, "thread") ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE};
    if (!names(name, "read") && !names(name, "writ") && options->direction == IOTIDE_ASSUME_READS)
        transfer.kind = IOTIDE_KIND_READ;
    for (const struct proxy_reading *now = readings + 1; now < readings + count; now++) {
        transfer.start_s = now[-1].time * seconds;
        transfer.end_s = now->time * seconds;
        double before = now->value < now[-1].value ? 0 : now[-1].value;
        double amount = total ? now->value - before
                              : (now->value - lowest) * (double)(transfer.end_s - transfer.start_s);
        transfer.amount = fmax(amount, 0) * (options->bytes_per_unit ? options->bytes_per_unit : 1);
        if (iotide_parser_add(parser, &transfer, error) < 0)
            return -1;
    }
    return 0;
}

static int add_metric(struct metrics_file *file, struct iotide_sink *sink,
                      const struct proxy_metric *metric, struct iotide_error *error)
{
    struct iotide_parser parser = file->document.parser;
    struct proxy_reading *readings = calloc(metric->count, sizeof *readings);
    if (!readings)
        return iotide_fail_memory(error);
    parser.sink = sink;
    int result = iotide_spill_read(&file->readings, metric->first * sizeof *readings, readings,
                                   metric->count * sizeof *readings, error);
    if (result == 0) {
        qsort(readings, metric->count, sizeof *readings, compare_times);
        result = add_readings(&parser, metric->name, readings, metric->count, error);
    }
    free(readings);
    return result;
}

static int submit_metric(struct metrics_file *file, const struct proxy_metric *metric,
                         struct iotide_error *error)
{
    struct iotide_sink *file_sink = file->document.parser.sink;
    struct iotide_sink *sink = iotide_sink_new(file_sink->options, file_sink->job->format);
    if (!sink)
        return iotide_fail_memory(error);
    if (add_metric(file, sink, metric, error) < 0) {
        iotide_sink_free(sink);
        return -1;
    }
    file_sink->handed_over = true;
    struct iotide_job *job = iotide_sink_finish(sink, metric->name, error);
    return job ? file_sink->take_metric(file_sink->take_context, job, metric->name, error) : -1;
}

static uint64_t hash_of(const char *name)
{
    return iotide_hash_bytes(name, strlen(name));
}

/* Marks the metrics to read. Where both "X" and its rate "deriv__X" match, only the rate is kept.
 * Returns how many, or -1. */
static int64_t choose(struct metrics_file *file, bool io_bytes_only)
{
    const char *glob = file->document.parser.sink->options->metric;
    struct proxy_metric *metrics = file->metrics.items;
    struct iotide_map twins = {0};
    int64_t count = 0;
    for (size_t i = 0; i < file->metrics.count && count == 0; i++) {
        const char *name = metrics[i].name;
        metrics[i].chosen = metrics[i].count > 1 && (!io_bytes_only || counts_io_bytes(name)) &&
                            (!glob || strcmp(glob, name) == 0 || iotide_glob_matches(glob, name));
        if (metrics[i].chosen && strncmp(name, RATE_PREFIX, sizeof RATE_PREFIX - 1) == 0)
            count = iotide_map_put(&twins, hash_of(name + sizeof RATE_PREFIX - 1), 0);
    }
    for (size_t i = 0; i < file->metrics.count && count >= 0; i++) {
        metrics[i].chosen &= iotide_map_get(&twins, hash_of(metrics[i].name)) == IOTIDE_NONE;
        count += metrics[i].chosen;
    }
    iotide_map_free(&twins);
    return count;
}

static int finish(struct iotide_document *document, struct iotide_error *error)
{
    struct metrics_file *file = (struct metrics_file *)document;
    struct iotide_sink *sink = document->parser.sink;
    int64_t all = choose(file, false);
    int64_t count = all > 1 && !sink->take_metric ? choose(file, true) : all;
    if (count < 0)
        return iotide_fail_memory(error);
    if (all == 0)
        return iotide_fail(error, "%s: has no metric with two readings%s", document->parser.path,
                           sink->options->metric ? " that --metric matches" : "");
    if (count == 0)
        return iotide_fail(error,
                           "%s: has several metrics, none of bytes read or written; choose one "
                           "with --metric, such as %s",
                           document->parser.path, file->metrics.items[0].name);
    for (size_t i = 0; i < file->metrics.count; i++) {
        const struct proxy_metric *metric = &file->metrics.items[i];
        if (metric->chosen && (sink->take_metric ? submit_metric(file, metric, error)
                                                 : add_metric(file, sink, metric, error)) < 0)
            return -1;
    }
    return 0;
}

static void forget(struct iotide_document *document)
{
    ((struct metrics_file *)document)->metric_depth = 0;
}

static void release(struct iotide_document *document)
{
    struct metrics_file *file = (struct metrics_file *)document;
    iotide_arena_free(&file->names);
    iotide_spill_free(&file->readings);
    free(file->metrics.items);
}

static const struct iotide_dialect DIALECT = {take, forget, finish, release};
static const struct iotide_parser_type JSON =
    IOTIDE_JSON_PARSER(struct metrics_file, &DIALECT, .yields_at_end = true);
static const struct iotide_parser_type MSGPACK =
    IOTIDE_MSGPACK_PARSER(struct metrics_file, &DIALECT, .yields_at_end = true);

static bool is_json(const struct iotide_input *input)
{
    return iotide_head_is_json(input) && iotide_head_mentions(input, "\"metrics\"|\"infos\"");
}

static bool is_msgpack(const struct iotide_input *input)
{
    return iotide_head_is_msgpack_map(input) &&
           iotide_head_mentions(input, "\xa7metrics|\xa5infos");
}

const struct iotide_format iotide_format_proxy_json = {
    .name = "metric-proxy", .extension = ".json", .recognises = is_json, .parser = &JSON};

const struct iotide_format iotide_format_proxy_msgpack = {
    .name = "metric-proxy", .extension = ".msgpack", .recognises = is_msgpack, .parser = &MSGPACK};
