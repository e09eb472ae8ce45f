/* backlog.c: keeps names, processes and calls, and after the last file passes them to the sink. */
#include "formats/dftracer/backlog.h"

#include <stdlib.h>

#include "base/extremes.h"
#include "base/hash.h"
#include "formats/stream/calls.h"

enum { EMPTY_NAME = 0, MOST_ANCESTORS = 64, DEFAULT_INTERVAL_NS = 1000000000 };
static const uint32_t ANY_FILE = IOTIDE_NONE;

static uint64_t hash_of(const char *text)
{
    return iotide_hash_bytes(text, strlen(text));
}

static uint64_t pair_key(uint64_t first, uint64_t second)
{
    return iotide_hash_word(iotide_hash_word(first) + second);
}

static void put(struct iotide_dftracer_backlog *backlog, struct iotide_map *map, uint64_t key,
                uint32_t index)
{
    backlog->out_of_memory |= iotide_map_put(map, key, index) < 0;
}

static uint32_t add_name(struct iotide_dftracer_backlog *backlog, const char *text, uint64_t key)
{
    text = iotide_arena_text(&backlog->arena, text, strlen(text));
    if (text && iotide_append(&backlog->names, {text, key, IOTIDE_NONE}) == 0)
        return (uint32_t)backlog->names.count - 1;
    backlog->out_of_memory = true;
    return EMPTY_NAME;
}

uint32_t iotide_dftracer_name(struct iotide_dftracer_backlog *backlog, const char *text)
{
    uint64_t key = hash_of(text);
    uint32_t name = iotide_map_get(&backlog->name_by_text, key);
    if (name == IOTIDE_NONE)
        put(backlog, &backlog->name_by_text, key, name = add_name(backlog, text, 0));
    return name;
}

uint32_t iotide_dftracer_hashed_name(struct iotide_dftracer_backlog *backlog, uint32_t file,
                                     char kind, const char *hash)
{
    if (!*hash)
        return EMPTY_NAME;
    uint64_t key = hash_of(hash) + (uint64_t)kind;
    uint32_t name = iotide_map_get(&backlog->name_by_hash, pair_key(key, file));
    if (name == IOTIDE_NONE)
        put(backlog, &backlog->name_by_hash, pair_key(key, file),
            name = add_name(backlog, hash, key));
    return name;
}

void iotide_dftracer_define(struct iotide_dftracer_backlog *backlog, uint32_t file, char kind,
                            const char *hash, const char *text)
{
    uint64_t key = hash_of(hash) + (uint64_t)kind;
    uint32_t name = iotide_dftracer_name(backlog, text);
    put(backlog, &backlog->name_by_hash, pair_key(key, file), name);
    put(backlog, &backlog->name_by_hash, pair_key(key, ANY_FILE), name);
}

/* Early versions' hashes have 16 bits and collide, so the nearest definition is taken: that of the
 * process's own file, then of its ancestors', then of any. */
static struct iotide_dftracer_name *look_up(struct iotide_dftracer_backlog *backlog, uint32_t index,
                                            const struct iotide_dftracer_process *process)
{
    struct iotide_dftracer_name *names = backlog->names.items, *name = &names[index];
    for (int step = 0; name->key; step++) {
        uint32_t found = iotide_map_get(&backlog->name_by_hash,
                                        pair_key(name->key, process ? process->file : ANY_FILE));
        bool is_defined = found != IOTIDE_NONE && !names[found].key;
        if (is_defined)
            *name = names[found];
        if (!process)
            break;
        process = process->parent == IOTIDE_NONE || step == MOST_ANCESTORS
                      ? NULL
                      : &backlog->processes.items[process->parent];
    }
    return name;
}

struct iotide_dftracer_process *iotide_dftracer_process(struct iotide_dftracer_backlog *backlog,
                                                        uint32_t file, int64_t pid,
                                                        const char *host, const char *host_hash)
{
    struct iotide_map *map = &backlog->process_by_key;
    uint64_t host_key = *host ? hash_of(host) : *host_hash ? hash_of(host_hash) : 0;
    uint64_t latest_key = pair_key((uint64_t)pid, file);
    uint32_t index = iotide_map_get(map, latest_key);
    uint64_t latest_host = index == IOTIDE_NONE ? 0 : backlog->processes.items[index].host_key;
    if (index != IOTIDE_NONE && (!host_key || latest_host == host_key))
        return &backlog->processes.items[index];
    /* A file that was merged from several may have one pid on several hosts. */
    if (latest_host)
        index = iotide_map_get(map, pair_key(latest_key, host_key));
    if (index == IOTIDE_NONE) {
        index = (uint32_t)backlog->processes.count;
        if (iotide_append(&backlog->processes, {.pid = pid,
                                                .parent_pid = IOTIDE_UNKNOWN,
                                                .rank = IOTIDE_UNKNOWN,
                                                .file = file,
                                                .parent = IOTIDE_NONE,
                                                .in_job = IOTIDE_NONE}) < 0) {
            backlog->out_of_memory = true;
            return NULL;
        }
    }
    struct iotide_dftracer_process *process = &backlog->processes.items[index];
    process->host_key = host_key;
    process->host = *host ? iotide_dftracer_name(backlog, host)
                          : iotide_dftracer_hashed_name(backlog, file, 'H', host_hash);
    put(backlog, map, latest_key, index);
    put(backlog, map, pair_key(latest_key, host_key), index);
    return process;
}

static int add_to_job(struct iotide_sink *sink, struct iotide_dftracer_process *process)
{
    struct iotide_dftracer_backlog *backlog = (struct iotide_dftracer_backlog *)sink->backlog;
    if (process->in_job == IOTIDE_NONE)
        process->in_job = iotide_sink_process(sink, IOTIDE_UNKNOWN, process->pid,
                                              look_up(backlog, process->host, process)->text);
    if (process->in_job == IOTIDE_NONE)
        return -1;
    if (process->rank >= 0)
        sink->job->processes.items[process->in_job].rank = process->rank;
    return 0;
}

static long double seconds_of(int64_t ns)
{
    return (long double)ns / 1e9L;
}

static uint64_t thread_key(const struct iotide_dftracer_process *process, uint64_t thread)
{
    return pair_key(pair_key(process->host_key, (uint64_t)process->pid), thread);
}

static int64_t interval_of(const struct iotide_dftracer_backlog *backlog,
                           const struct iotide_dftracer_process *process)
{
    return process->interval_ns ? process->interval_ns : backlog->likely_interval_ns;
}

/* A forked child writes the sums that its parent had not yet written, under its own pid and the
 * parent's threads. The parent writes them too. */
static bool is_inherited(const struct iotide_dftracer_backlog *backlog,
                         const struct iotide_dftracer_process *process,
                         const struct iotide_thread_span *at)
{
    if (process->has_start &&
        (long double)at->start_ns + interval_of(backlog, process) <= process->start_ns)
        return true;
    if (!at->thread || at->thread == (uint64_t)process->pid)
        return false;
    for (int step = 0; step < MOST_ANCESTORS; step++) {
        if (at->thread == (uint64_t)process->parent_pid)
            return true;
        if (process->parent == IOTIDE_NONE)
            break;
        process = &backlog->processes.items[process->parent];
        if (iotide_map_get(&backlog->summing_threads, thread_key(process, at->thread)) !=
            IOTIDE_NONE)
            return true;
    }
    return false;
}

/* A sum's calls began within its interval and its process's life, and one may outlast the interval.
 */
static void widen_sum(const struct iotide_dftracer_backlog *backlog,
                      const struct iotide_dftracer_process *process, struct iotide_parsed_io *sum)
{
    sum->time_s = (double)(sum->end_s - sum->start_s);
    sum->end_s = sum->start_s + seconds_of(interval_of(backlog, process));
    if (process->has_start)
        sum->start_s = fmaxl(sum->start_s, seconds_of(process->start_ns));
    sum->end_s = fmaxl(sum->end_s, sum->start_s + sum->time_s);
    if (process->has_end && seconds_of(process->end_ns) > sum->start_s)
        sum->end_s = fminl(sum->end_s, seconds_of(process->end_ns));
}

static int pass_call(struct iotide_parser *parser, const struct iotide_dftracer_call *call,
                     struct iotide_error *error)
{
    struct iotide_sink *sink = parser->sink;
    struct iotide_dftracer_backlog *backlog = (struct iotide_dftracer_backlog *)sink->backlog;
    struct iotide_dftracer_process *process = &backlog->processes.items[call->at.process];
    if (add_to_job(sink, process) < 0)
        return iotide_fail_memory(error);
    if (!iotide_sink_wants(sink, process->in_job) ||
        (call->is_sum && is_inherited(backlog, process, &call->at)))
        return 0;
    struct iotide_dftracer_name *name = look_up(backlog, call->name, process);
    if (name->object == IOTIDE_NONE)
        name->object = iotide_sink_object(sink, name->text);
    if (name->key && sink->is_whole)
        iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                         "Some files are shown by their hashes. Their names are in the trace of a "
                         "parent process, which was not given.");
    struct iotide_parsed_io io = {.start_s = seconds_of(call->at.start_ns),
                                  .end_s = seconds_of(call->at.end_ns),
                                  .amount = call->amount,
                                  .offset = call->offset,
                                  .thread = call->at.thread,
                                  .calls = call->calls,
                                  .process = process->in_job,
                                  .object = name->object,
                                  .layer = call->layer,
                                  .kind = call->kind,
                                  .is_call = !call->is_sum,
                                  .is_sum = call->is_sum,
                                  .failed = call->failed,
                                  .is_unsized = call->is_unsized,
                                  .has_offset = call->offset >= 0};
    struct iotide_thread_span at = call->at;
    at.process = process->in_job;
    if (call->is_sum)
        widen_sum(backlog, process, &io);
    else if (iotide_spans_attribute(&backlog->spans, at, &io) < 0)
        return iotide_fail_memory(error);
    iotide_call_cover(sink, io.layer);
    sink->layers[io.layer].sees_failures |= io.failed;
    return iotide_parser_add(parser, &io, error);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return llabs(a);
}

int iotide_dftracer_keep(struct iotide_parser *parser, const struct iotide_dftracer_call *call,
                         struct iotide_error *error)
{
    struct iotide_dftracer_backlog *backlog =
        (struct iotide_dftracer_backlog *)parser->sink->backlog;
    if (call->is_sum) {
        /* Intervals begin at multiples of their width. */
        backlog->likely_interval_ns =
            common_divisor(backlog->likely_interval_ns, call->at.start_ns);
        put(backlog, &backlog->summing_threads,
            thread_key(&backlog->processes.items[call->at.process], call->at.thread), 0);
    }
    return parser->sink->is_whole ? iotide_spill_add(&backlog->calls, call, sizeof *call, error)
                                  : pass_call(parser, call, error);
}

/* Links each process to its parent on the same host, whose rank it takes if it has none. */
static void link_processes(struct iotide_dftracer_backlog *backlog)
{
    struct iotide_dftracer_process *all = backlog->processes.items;
    struct iotide_map by_pid = {0};
    for (uint32_t i = 0; i < backlog->processes.count; i++) {
        uint64_t key = pair_key(all[i].host_key, (uint64_t)all[i].pid);
        if (all[i].rank >= 0 || iotide_map_get(&by_pid, key) == IOTIDE_NONE)
            put(backlog, &by_pid, key, i);
    }
    for (uint32_t i = 0; i < backlog->processes.count; i++)
        if (all[i].parent_pid >= 0 && all[i].parent_pid != all[i].pid)
            all[i].parent =
                iotide_map_get(&by_pid, pair_key(all[i].host_key, (uint64_t)all[i].parent_pid));
    for (uint32_t i = 0; i < backlog->processes.count; i++) {
        uint32_t above = iotide_map_get(&by_pid, pair_key(all[i].host_key, (uint64_t)all[i].pid));
        for (int step = 0; all[i].rank < 0 && above != IOTIDE_NONE && step < MOST_ANCESTORS;
             step++) {
            all[i].rank = all[above].rank;
            above = all[above].parent;
        }
    }
    iotide_map_free(&by_pid);
}

static bool is_wanted(const struct iotide_sink *sink, const struct iotide_dftracer_process *process)
{
    return process->is_used && iotide_sink_wants(sink, process->in_job);
}

static int add_processes(struct iotide_sink *sink, struct iotide_dftracer_backlog *backlog)
{
    link_processes(backlog);
    for (size_t i = 0; i < backlog->processes.count; i++) {
        struct iotide_dftracer_process *process = &backlog->processes.items[i];
        if (process->is_used && add_to_job(sink, process) < 0)
            return -1;
        if (!is_wanted(sink, process))
            continue;
        if (process->has_start)
            iotide_sink_include(sink, seconds_of(process->start_ns), seconds_of(process->start_ns));
        if (process->has_end)
            iotide_sink_include(sink, seconds_of(process->end_ns), seconds_of(process->end_ns));
        sink->has_lifetimes |= process->has_end;
    }
    return backlog->out_of_memory ? -1 : 0;
}

static int nest_spans(struct iotide_sink *sink, struct iotide_dftracer_backlog *backlog)
{
    struct iotide_span_set *set = &backlog->spans;
    size_t kept = 0;
    for (size_t i = 0; i < set->spans.count; i++) {
        struct iotide_named_span span = set->spans.items[i];
        span.at.process = backlog->processes.items[span.at.process].in_job;
        if (!iotide_sink_wants(sink, span.at.process))
            continue;
        iotide_sink_include(sink, seconds_of(span.at.start_ns), seconds_of(span.at.end_ns));
        set->spans.items[kept++] = span;
    }
    set->spans.count = kept;
    return iotide_spans_nest(set, sink->job);
}

/* DFTracer separates a command's words by semicolons. */
static const char *command_of(struct iotide_sink *sink, struct iotide_dftracer_backlog *backlog,
                              const struct iotide_dftracer_process *process)
{
    const struct iotide_dftracer_name *name = look_up(backlog, process->command, process);
    char *command = (char *)iotide_job_text(sink->job, name->key ? "" : name->text);
    for (char *at = command; at && (at = strchr(at, ';'));)
        *at = ' ';
    return command;
}

/* A process has a file for each program that it executes, so its life is the span of them all. */
static int describe_processes(struct iotide_sink *sink, struct iotide_dftracer_backlog *backlog)
{
    struct iotide_job *job = sink->job;
    const struct iotide_process *first = NULL;
    for (size_t i = 0; i < backlog->processes.count; i++) {
        const struct iotide_dftracer_process *from = &backlog->processes.items[i];
        if (!is_wanted(sink, from))
            continue;
        struct iotide_process *to = &job->processes.items[from->in_job];
        if (from->has_end)
            to->end_s = iotide_max(to->end_s, iotide_sink_job_time(sink, seconds_of(from->end_ns)));
        double start_s = iotide_sink_job_time(sink, seconds_of(from->start_ns));
        if (!from->has_start || (to->start_s >= 0 && to->start_s <= start_s))
            continue;
        to->start_s = start_s;
        to->parent_pid = from->parent_pid;
        if (!(to->command = command_of(sink, backlog, from)))
            return -1;
        first = first && first->start_s <= start_s ? first : to;
    }
    if (first)
        job->command = first->command;
    for (size_t i = 0; i < job->processes.count; i++)
        if (job->processes.items[i].start_s >= 0 && job->processes.items[i].end_s < 0)
            iotide_sink_note(sink, IOTIDE_NOTE_LOSS,
                             "A process's trace has no end event, so the events that DFTracer "
                             "still held for it are missing.");
    return 0;
}

static int flush(struct iotide_sink *sink, const char *name, struct iotide_error *error)
{
    struct iotide_dftracer_backlog *backlog = (struct iotide_dftracer_backlog *)sink->backlog;
    if (add_processes(sink, backlog) < 0 || nest_spans(sink, backlog) < 0)
        return iotide_fail_memory(error);
    struct iotide_parser parser = {.sink = sink, .path = name};
    struct iotide_spill_reader reader = {.spill = &backlog->calls};
    const struct iotide_dftracer_call *call;
    for (uint64_t left = iotide_spill_size(&backlog->calls) / sizeof *call; left > 0; left--)
        if (!(call = iotide_spill_next(&reader, sizeof *call, error)) ||
            pass_call(&parser, call, error) < 0)
            return -1;
    iotide_spill_free(&backlog->calls);
    if (describe_processes(sink, backlog) < 0 || iotide_spans_store(&backlog->spans, sink) < 0)
        return iotide_fail_memory(error);
    return 0;
}

static void release(struct iotide_sink_backlog *base)
{
    struct iotide_dftracer_backlog *backlog = (struct iotide_dftracer_backlog *)base;
    iotide_spill_free(&backlog->calls);
    iotide_spans_free(&backlog->spans);
    free(backlog->processes.items);
    free(backlog->names.items);
    iotide_arena_free(&backlog->arena);
    iotide_map_free(&backlog->name_by_text);
    iotide_map_free(&backlog->name_by_hash);
    iotide_map_free(&backlog->process_by_key);
    iotide_map_free(&backlog->summing_threads);
    free(backlog);
}

struct iotide_dftracer_backlog *iotide_dftracer_backlog_of(struct iotide_sink *sink)
{
    struct iotide_dftracer_backlog *backlog = (struct iotide_dftracer_backlog *)sink->backlog;
    if (!backlog && (backlog = calloc(1, sizeof *backlog))) {
        backlog->base = (struct iotide_sink_backlog){flush, release};
        backlog->likely_interval_ns = DEFAULT_INTERVAL_NS;
        sink->backlog = &backlog->base;
        iotide_dftracer_name(backlog, ""); /* EMPTY_NAME */
    }
    return backlog && !backlog->out_of_memory ? backlog : NULL;
}
