/* results.c: parses a results file into the runs of model/sweep.h. */
#include "formats/results/results.h"

#include <ctype.h>
#include <math.h>

#include "formats/document/document.h"
#include "formats/input.h"
#include "formats/load.h"

/* How deep the values of each part of a run lie. */
enum {
    IN_FILE,
    IN_RUN,
    IN_RECORDS,
    IN_QUERY,
    IN_TRIAL,
    IN_RANKS,
    IN_RANK,
    IN_BACKENDS,
    IN_BACKEND
};
enum { NEWEST_LAYOUT = 1, MOST_SKIPPED = 64 << 20 };

struct results_reader {
    struct iotide_document document;
    struct iotide_sweep *sweep;
    struct iotide_run *run; /* that is being read */
    bool has_records;
    const char *query;
    int64_t rank;
    char backend[32], backends[128];
    bool is_skipping; /* the rest of a line that was refused */
    size_t skipped;
};

static bool is_key(const struct results_reader *reader, unsigned depth, const char *key)
{
    return strcmp(reader->document.levels[depth].key, key) == 0;
}

static int take_text(struct results_reader *reader, const struct iotide_token *token,
                     const char **text, struct iotide_error *error)
{
    *text = token->text ? iotide_arena_text(&reader->sweep->arena, token->text, token->length) : "";
    return *text ? 0 : iotide_fail_memory(error);
}

static int wrong(const struct results_reader *reader, const char *expected,
                 struct iotide_error *error)
{
    const struct iotide_document *document = &reader->document;
    return iotide_parser_fail(&document->parser, error, "\"%s\" must be %s",
                              document->levels[document->depth].key, expected);
}

/* null is unknown. */
static int take_number(const struct results_reader *reader, const struct iotide_token *token,
                       double scale, double *as_double, int64_t *as_int, struct iotide_error *error)
{
    long double number;
    if (!iotide_token_number(token, &number) || number < 0 || number > 0x1p62L)
        return wrong(reader, "a number that is not negative", error);
    if (as_double)
        *as_double = isnan(number) ? IOTIDE_UNKNOWN : (double)number * scale;
    if (as_int)
        *as_int = iotide_token_count(token);
    return 0;
}

static int take_of_run(struct results_reader *reader, const struct iotide_token *token,
                       struct iotide_error *error)
{
    struct iotide_run *run = reader->run;
    const struct {
        const char *key, **text;
    } texts[] = {{"run_id", &run->id},
                 {"timestamp", &run->timestamp},
                 {"engine_name", &run->engine},
                 {"frontend", &run->frontend},
                 {"dataset_path", &run->dataset},
                 {"scale_factor", &run->scale}};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(texts); i++)
        if (is_key(reader, IN_RUN, texts[i].key))
            return take_text(reader, token, texts[i].text, error);
    if (is_key(reader, IN_RUN, "n_workers"))
        return take_number(reader, token, 1, NULL, &run->workers, error);
    if (is_key(reader, IN_RUN, "iterations"))
        return take_number(reader, token, 1, NULL, &run->iterations, error);
    if (is_key(reader, IN_RUN, "iotide_sweep") && iotide_token_count(token) > NEWEST_LAYOUT)
        return iotide_parser_fail(
            &reader->document.parser, error,
            "the run has layout version %lld, and this iotide reads version %d: use a newer iotide",
            (long long)iotide_token_count(token), NEWEST_LAYOUT);
    if (is_key(reader, IN_RUN, "records") &&
        !(reader->has_records = token->kind == IOTIDE_TOKEN_OBJECT))
        return wrong(reader, "an object", error);
    return 0;
}

static struct iotide_trial *newest_trial(const struct results_reader *reader)
{
    return &reader->run->trials.items[reader->run->trials.count - 1];
}

static int take_of_trial(struct results_reader *reader, const struct iotide_token *token,
                         struct iotide_error *error)
{
    struct iotide_trial *trial = newest_trial(reader);
    char status[16];
    iotide_token_copy(token, status, sizeof status);
    if (is_key(reader, IN_TRIAL, "status") && strcasecmp(status, "success") != 0) {
        if (strcasecmp(status, "error") != 0)
            return wrong(reader, "\"success\" or \"error\"", error);
        trial->error = trial->error ? trial->error : "";
    }
    if (is_key(reader, IN_TRIAL, "traceback") && token->kind == IOTIDE_TOKEN_TEXT)
        return take_text(reader, token, &trial->error, error);
    if (is_key(reader, IN_TRIAL, "duration"))
        return take_number(reader, token, 1, &trial->duration_s, NULL, error);
    if (is_key(reader, IN_TRIAL, "iteration"))
        return take_number(reader, token, 1, NULL, &trial->iteration, error);
    return 0;
}

static int take_of_rank(struct results_reader *reader, const struct iotide_token *token,
                        struct iotide_rank_io *io, struct iotide_error *error)
{
    const struct {
        const char *key;
        double *seconds;
        int64_t *count;
    } numbers[] = {{"num_ops", NULL, &io->operations},
                   {"bytes_read", NULL, &io->bytes_read},
                   {"bytes_written", NULL, &io->bytes_written},
                   {"busy_ns", &io->busy_s, NULL},
                   {"wall_ns", &io->wall_s, NULL}};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(numbers); i++)
        if (is_key(reader, IN_RANK, numbers[i].key))
            return take_number(reader, token, 1e-9, numbers[i].seconds, numbers[i].count, error);
    return 0;
}

static int take_of_ranks(struct results_reader *reader, const struct iotide_token *token,
                         struct iotide_error *error)
{
    struct iotide_run *run = reader->run;
    unsigned depth = reader->document.depth;
    size_t used = strlen(reader->backends);
    if (depth == IN_RANKS && token->kind == IOTIDE_TOKEN_KEY) {
        struct iotide_token text = {IOTIDE_TOKEN_TEXT, 0, token->text, token->length};
        reader->rank = iotide_token_count(&text);
        return reader->rank < 0 ? wrong(reader, "a rank's number", error) : 0;
    }
    if (depth == IN_RANKS && token->kind != IOTIDE_TOKEN_END) {
        *reader->backends = '\0';
        if (token->kind != IOTIDE_TOKEN_OBJECT || !reader->document.levels[IN_RANKS].is_object)
            return iotide_parser_fail(&reader->document.parser, error,
                                      "\"io_summaries\" must have a summary for each rank");
        return iotide_run_add_rank(run, reader->rank) ? 0 : iotide_fail_memory(error);
    }
    struct iotide_rank_io *io = &run->ranks.items[run->ranks.count - 1];
    if (depth == IN_RANKS)
        return take_text(reader, &(struct iotide_token){.text = reader->backends, .length = used},
                         &io->backends, error);
    bool is_value = token->kind != IOTIDE_TOKEN_KEY && token->kind != IOTIDE_TOKEN_END;
    if (depth == IN_RANK)
        return is_value ? take_of_rank(reader, token, io, error) : 0;
    if (depth == IN_BACKENDS && token->kind == IOTIDE_TOKEN_KEY)
        iotide_token_copy(token, reader->backend, sizeof reader->backend);
    else if (depth == IN_BACKEND && is_value && is_key(reader, IN_RANK, "by_backend") &&
             is_key(reader, IN_BACKEND, "num_ops") && iotide_token_count(token) > 0)
        snprintf(reader->backends + used, sizeof reader->backends - used, used ? ",%s" : "%s",
                 reader->backend);
    return 0;
}

static int take_of_query(struct results_reader *reader, const struct iotide_token *token,
                         struct iotide_error *error)
{
    const struct iotide_document *document = &reader->document;
    if (token->kind == IOTIDE_TOKEN_END) {
        const struct iotide_trial *trial = newest_trial(reader);
        return trial->error || trial->duration_s >= 0
                   ? 0
                   : iotide_parser_fail(&document->parser, error,
                                        "an iteration of query %s has no \"duration\"",
                                        trial->query);
    }
    if (token->kind != IOTIDE_TOKEN_OBJECT)
        return iotide_parser_fail(&document->parser, error,
                                  "an iteration of query %s is not an object", reader->query);
    if (!iotide_run_add_trial(reader->run, reader->query))
        return iotide_fail_memory(error);
    newest_trial(reader)->iteration = (int64_t)document->levels[IN_QUERY].index;
    return 0;
}

static int take_of_records(struct results_reader *reader, const struct iotide_token *token,
                           struct iotide_error *error)
{
    if (token->kind == IOTIDE_TOKEN_KEY)
        return take_text(reader, token, &reader->query, error);
    if (token->kind != IOTIDE_TOKEN_END)
        return token->kind == IOTIDE_TOKEN_ARRAY ? 0 : wrong(reader, "a list of iterations", error);
    if (reader->document.levels[IN_QUERY].index)
        return 0;
    if (!iotide_run_add_trial(reader->run, reader->query))
        return iotide_fail_memory(error);
    newest_trial(reader)->error = "";
    return 0;
}

static int take_of_file(struct results_reader *reader, const struct iotide_token *token,
                        struct iotide_error *error)
{
    if (token->kind == IOTIDE_TOKEN_OBJECT) {
        reader->has_records = false;
        return (reader->run = iotide_sweep_add_run(reader->sweep)) ? 0 : iotide_fail_memory(error);
    }
    if (token->kind != IOTIDE_TOKEN_END || !reader->has_records)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "is not a run: an object with \"records\"");
    iotide_run_sort(reader->run);
    reader->run = NULL;
    return 0;
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct results_reader *reader = (struct results_reader *)document;
    bool is_value = token->kind != IOTIDE_TOKEN_KEY && token->kind != IOTIDE_TOKEN_END;
    if (document->depth == IN_FILE)
        return take_of_file(reader, token, error);
    if (document->depth == IN_RUN)
        return is_value ? take_of_run(reader, token, error) : 0;
    if (!is_key(reader, IN_RUN, "records"))
        return 0;
    if (document->depth == IN_RECORDS)
        return take_of_records(reader, token, error);
    if (document->depth == IN_QUERY)
        return take_of_query(reader, token, error);
    if (document->depth == IN_TRIAL)
        return is_value ? take_of_trial(reader, token, error) : 0;
    return is_key(reader, IN_TRIAL, "io_summaries") ? take_of_ranks(reader, token, error) : 0;
}

static void forget(struct iotide_document *document)
{
    struct results_reader *reader = (struct results_reader *)document;
    if (reader->run)
        iotide_sweep_drop_run(reader->sweep);
    reader->run = NULL;
    reader->is_skipping = true;
}

/* A bad line is skipped so that later runs can be read, but its end may never come. */
static int feed(struct iotide_parser *parser, const char *bytes, size_t size,
                struct iotide_error *error)
{
    struct results_reader *reader = (struct results_reader *)parser;
    for (size_t length; size > 0; bytes += length, size -= length) {
        const char *line_end = memchr(bytes, '\n', size);
        length = line_end ? (size_t)(line_end + 1 - bytes) : size;
        reader->skipped = reader->is_skipping ? reader->skipped + length : 0;
        if (reader->skipped > MOST_SKIPPED)
            return iotide_parser_fail(parser, error,
                                      "is longer than %d MiB, so the file is read no further",
                                      MOST_SKIPPED >> 20);
        if (iotide_json_input_bytes(parser, bytes, length, error) < 0)
            return -1;
        reader->is_skipping &= !line_end;
    }
    return 0;
}

static const struct iotide_dialect DIALECT = {.take = take, .forget = forget, .release = forget};
static const struct iotide_parser_type PARSER = {.dialect = &DIALECT,
                                                 .start = iotide_json_input_start,
                                                 .bytes = feed,
                                                 .finish = iotide_document_finish,
                                                 .release = iotide_json_input_release};

bool iotide_may_be_results(const struct iotide_input *input)
{
    struct iotide_input decoded = *input;
    struct iotide_error ignored;
    if (input->is_directory || iotide_input_decode_head(&decoded, &ignored) < 0)
        return false;
    size_t blanks = 0;
    while (blanks < decoded.head_size && isspace(decoded.head[blanks]))
        blanks++;
    return blanks == decoded.head_size ||
           (iotide_head_is_json(&decoded) && !iotide_job_format(&decoded) &&
            (iotide_head_mentions(&decoded, "\"records\"|\"run_id\"|\"engine_name\"") ||
             (!iotide_stream_format(&decoded, false) &&
              !iotide_head_mentions(&decoded, "\"callpath\""))));
}

/* True for JSON Lines. False if a pretty-printer has spread a run over lines, which leaves the
 * opening brace alone on its line. */
static bool is_json_lines(const struct iotide_input *input)
{
    struct iotide_input decoded = *input;
    struct iotide_error ignored;
    const uint8_t *brace = iotide_input_decode_head(&decoded, &ignored) == 0
                               ? memchr(decoded.head, '{', decoded.head_size)
                               : NULL;
    for (const uint8_t *at = brace; at && ++at < decoded.head + decoded.head_size && *at != '\n';)
        if (!isspace(*at))
            return true;
    return false;
}

int iotide_results_read(const struct iotide_input *input, struct iotide_sweep *sweep,
                        void (*complain)(const struct iotide_error *error),
                        struct iotide_error *error)
{
    struct results_reader reader = {.document.parser.type = &PARSER, .sweep = sweep};
    reader.document.is_line_by_line = is_json_lines(input);
    reader.document.parser.complain = reader.document.is_line_by_line ? complain : NULL;
    return iotide_parser_run(&reader.document.parser, input, error);
}
