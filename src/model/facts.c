/* facts.c: classifies metadata values, and derives Adiak's standard keys from a job. */
#include "model/facts.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/fixed_text.h"
#include "base/hash.h"

enum { SECONDS_A_DAY = 86400 };

static const char DIGITS[] = "0123456789";

/* Returns the end of the integer, or NULL. One with leading zeros is refused, because converting it
 * would lose them: "007" is a name. */
static const char *skip_integer(const char *text)
{
    text += *text == '-';
    size_t digits = strspn(text, DIGITS);
    return digits && (digits == 1 || *text != '0') ? text + digits : NULL;
}

static bool is_integer(const char *text, bool is_signed)
{
    const char *end = skip_integer(text);
    if (!end || *end || (!is_signed && *text == '-'))
        return false;
    errno = 0;
    (void)(is_signed ? (uint64_t)strtoll(text, NULL, 10) : strtoull(text, NULL, 10));
    return errno == 0;
}

static bool is_double(const char *text)
{
    char *end;
    return !text[strspn(text, "0123456789+-.eE")] && isfinite(strtod(text, &end)) && end > text &&
           !*end;
}

static bool is_boolean(const char *text)
{
    return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
}

enum iotide_value_class iotide_metadata_class(const struct iotide_metadata *metadata)
{
    static const char *const SIGNED[] = {"int", "long", "long long", NULL};
    static const char *const UNSIGNED[] = {
        "uint", "unsigned int", "unsigned long", "unsigned long long", "date", NULL};
    static const char *const DOUBLE[] = {"double", "timeval", NULL};
    if (iotide_is_one_of(metadata->type, SIGNED) && is_integer(metadata->value, true))
        return IOTIDE_VALUE_INTEGER;
    if (iotide_is_one_of(metadata->type, UNSIGNED) && is_integer(metadata->value, false))
        return IOTIDE_VALUE_UNSIGNED;
    if (iotide_is_one_of(metadata->type, DOUBLE) && is_double(metadata->value))
        return IOTIDE_VALUE_DOUBLE;
    if (strcmp(metadata->type, "bool") == 0 && is_boolean(metadata->value))
        return IOTIDE_VALUE_BOOLEAN;
    return IOTIDE_VALUE_TEXT;
}

const char *iotide_guess_type(const char *value)
{
    if (is_integer(value, true))
        return "int";
    const char *rest = skip_integer(value);
    if (rest && *rest && is_double(value))
        return "double";
    return is_boolean(value) ? "bool" : "string";
}

struct fact_builder {
    struct iotide_facts *facts;
    struct iotide_map seen;
    bool failed;
};

static bool is_new(struct fact_builder *builder, uint64_t salt, const char *text)
{
    uint64_t hash = iotide_hash_bytes(text, strlen(text)) + salt;
    if (iotide_map_get(&builder->seen, hash) != IOTIDE_NONE)
        return false;
    builder->failed |= iotide_map_put(&builder->seen, hash, 0) < 0;
    return true;
}

static void add(struct fact_builder *builder, struct iotide_metadata fact)
{
    if (is_new(builder, 0, fact.key))
        builder->failed |= !fact.value || iotide_append(&builder->facts->list, fact) < 0;
}

static void add_text(struct fact_builder *builder, const char *key, const char *type,
                     const void *text, size_t length)
{
    if (length)
        add(builder, (struct iotide_metadata){
                         key, iotide_arena_text(&builder->facts->arena, text, length), type});
}

static void add_number(struct fact_builder *builder, const char *key, const char *type,
                       int64_t number)
{
    char text[24];
    if (number >= 0)
        add_text(builder, key, type, text, (size_t)snprintf(text, sizeof text, "%" PRId64, number));
}

/* Adds the list, unless it is empty, and frees it. It holds "[a,b,": the last comma becomes "]". */
static void add_list(struct fact_builder *builder, const char *key, const char *type,
                     struct iotide_buffer *list)
{
    builder->failed |= list->failed;
    if (!list->failed && list->size > 1) {
        list->bytes[list->size - 1] = ']';
        add_text(builder, key, type, list->bytes, list->size);
    }
    iotide_buffer_free(list);
}

/* Appends one word without its shell quoting, and returns what follows the word. */
static const char *take_word(struct iotide_buffer *out, const char *at)
{
    for (bool is_quoted = false; *at && (is_quoted || *at != ' '); at++) {
        if (*at == '\'' && (is_quoted || strchr(at + 1, '\''))) {
            is_quoted = !is_quoted;
            continue;
        }
        at += !is_quoted && at[0] == '\\' && at[1] == '\'';
        iotide_buffer_u8(out, (uint8_t)*at);
    }
    return at;
}

/* Rank 0's command if there is one, because the job's own is then the launcher's. */
static const char *command_of(const struct iotide_job *job)
{
    for (size_t i = 0; !job->ranks_are_processes && i < job->processes.count; i++)
        if (job->processes.items[i].rank == 0 && *job->processes.items[i].command)
            return job->processes.items[i].command;
    return job->command;
}

static void add_command(struct fact_builder *builder, const struct iotide_job *job)
{
    const char *command = command_of(job);
    const char *path = iotide_job_metadata(job, "executablepath");
    const char *program = path ? path : command;
    size_t length = path ? strlen(path) : strcspn(program, " ");
    const char *slash = memrchr(program, '/', length), *name = slash ? slash + 1 : program;
    add_text(builder, "executable", "string", name, length - (size_t)(name - program));

    struct iotide_buffer words = {0};
    iotide_buffer_u8(&words, '[');
    for (const char *at = command; *(at += strspn(at, " "));) {
        at = take_word(&words, at);
        iotide_buffer_u8(&words, ',');
    }
    add_list(builder, "cmdline", "set of string", &words);
}

/* The host's name without its domain and its number. */
static void add_cluster(struct fact_builder *builder, const char *host)
{
    size_t length = strcspn(host, ".");
    while (length && strchr(DIGITS, host[length - 1]))
        length--;
    add_text(builder, "cluster", "string", host, length);
}

static void add_hosts(struct fact_builder *builder, const struct iotide_job *job)
{
    const struct iotide_process *first = NULL;
    struct iotide_buffer hosts = {0};
    int64_t count = 0;
    iotide_buffer_u8(&hosts, '[');
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        if (!*process->host)
            continue;
        if (!first || (uint64_t)process->rank < (uint64_t)first->rank)
            first = process;
        if (!is_new(builder, 1, process->host))
            continue;
        iotide_buffer_add(&hosts, process->host, strlen(process->host));
        iotide_buffer_u8(&hosts, ',');
        count++;
    }
    add_list(builder, "hostlist", "set of string", &hosts);
    if (!first)
        return;
    add_number(builder, "numhosts", "unsigned int", count);
    add_text(builder, "hostname", "string", first->host, strlen(first->host));
    add_cluster(builder, first->host);
}

int iotide_job_facts(const struct iotide_job *job, struct iotide_facts *facts)
{
    *facts = (struct iotide_facts){0};
    struct fact_builder builder = {.facts = facts};
    for (size_t i = 0; i < job->metadata.count; i++)
        add(&builder, job->metadata.items[i]);
    if (job->start_unix_ns >= 0) {
        int64_t start = job->start_unix_ns / 1000000000;
        add_number(&builder, "launchdate", "date", start);
        add_number(&builder, "launchday", "date", start - start % SECONDS_A_DAY);
    }
    add_text(&builder, "user", "string", job->user, strlen(job->user));
    add_text(&builder, "uid", "string", job->user, strlen(job->user));
    add_command(&builder, job);
    add_number(&builder, "jobsize", "unsigned int", job->rank_count);
    add_hosts(&builder, job);
    char wall[32];
    if (job->wall_s >= 0)
        add_text(&builder, "walltime", "timeval", wall,
                 (size_t)snprintf(wall, sizeof wall, "%.9g", job->wall_s));
    iotide_map_free(&builder.seen);
    return builder.failed ? -1 : 0;
}

void iotide_job_drop_source_keys(struct iotide_job *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < job->metadata.count; i++)
        if (!iotide_is_source_key(job->metadata.items[i].key))
            job->metadata.items[kept++] = job->metadata.items[i];
    job->metadata.count = kept;
}

const struct iotide_metadata *iotide_fact(const struct iotide_facts *facts, const char *key)
{
    for (size_t i = 0; i < facts->list.count; i++)
        if (strcmp(facts->list.items[i].key, key) == 0)
            return &facts->list.items[i];
    return NULL;
}

void iotide_facts_free(struct iotide_facts *facts)
{
    free(facts->list.items);
    iotide_arena_free(&facts->arena);
    *facts = (struct iotide_facts){0};
}
