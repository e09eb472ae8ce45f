/* sink.c: stores parsed operations in a spill, which becomes the job's trace, and derives the rest
 * of the job from it. */
#include "formats/stream/sink.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "formats/stream/tally.h"
#include "model/object_id.h"

enum { BLOCK_SIZE = 512 };
/* A time after March 1973 is taken to count from 1970, not from the job's start. */
static const double EARLIEST_DATE_S = 1e8;

/* The source of the job's trace. */
struct sink_replay {
    struct iotide_spill kept;
    uint64_t count;
    const struct iotide_table *layers;
    double origin_s, scale;
    uint64_t unsized[IOTIDE_LAYER_COUNT]; /* the kinds whose sizes are all withheld */
};

struct iotide_sink *iotide_sink_new(const struct iotide_load_options *options, const char *format)
{
    struct iotide_sink *sink = calloc(1, sizeof *sink);
    if (!sink || !(sink->job = iotide_job_new())) {
        free(sink);
        return NULL;
    }
    sink->options = options;
    sink->job->format = format;
    return sink;
}

void iotide_sink_free(struct iotide_sink *sink)
{
    if (!sink)
        return;
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        iotide_map_free(&sink->layers[layer].row_by_pair);
    if (sink->backlog)
        sink->backlog->release(sink->backlog);
    iotide_map_free(&sink->process_by_key);
    iotide_spill_free(&sink->kept);
    iotide_job_free(sink->job);
    free(sink);
}

uint32_t iotide_sink_process(struct iotide_sink *sink, int64_t rank, int64_t pid, const char *host)
{
    uint64_t key = iotide_hash_word(iotide_hash_word((uint64_t)rank) + (uint64_t)pid) ^
                   iotide_hash_bytes(host, strlen(host));
    uint32_t index = iotide_map_get(&sink->process_by_key, key);
    if (index != IOTIDE_NONE)
        return index;
    struct iotide_job *job = sink->job;
    index = (uint32_t)job->processes.count;
    host = iotide_job_text(job, host);
    struct iotide_process *process = host ? iotide_job_add_process(job) : NULL;
    if (!process || iotide_map_put(&sink->process_by_key, key, index) < 0)
        return IOTIDE_NONE;
    process->rank = rank;
    process->pid = pid;
    process->host = host;
    return index;
}

void iotide_sink_forget_ranks(struct iotide_sink *sink)
{
    for (size_t i = 0; i < sink->job->processes.count; i++)
        sink->job->processes.items[i].rank = IOTIDE_UNKNOWN;
    iotide_map_free(&sink->process_by_key);
}

uint32_t iotide_sink_object(struct iotide_sink *sink, const char *name)
{
    return iotide_job_object(sink->job, iotide_object_id(name, IOTIDE_OBJECT_FILE), name,
                             IOTIDE_OBJECT_FILE);
}

static uint32_t row_for(struct iotide_sink *sink, const struct iotide_parsed_io *interval)
{
    struct iotide_map *rows = &sink->layers[interval->layer].row_by_pair;
    uint64_t pair = (uint64_t)interval->object << 32 | interval->process;
    uint32_t row = iotide_map_get(rows, pair);
    if (row != IOTIDE_NONE)
        return row;
    row = iotide_table_add_row(&sink->job->layers[interval->layer], interval->object,
                               interval->process);
    return row == IOTIDE_NONE || iotide_map_put(rows, pair, row) < 0 ? IOTIDE_NONE : row;
}

void iotide_sink_include(struct iotide_sink *sink, long double start_s, long double end_s)
{
    if (!sink->has_times && start_s > EARLIEST_DATE_S)
        sink->epoch_s = floor((double)start_s);
    double first_s = (double)(start_s - sink->epoch_s), last_s = (double)(end_s - sink->epoch_s);
    if (!sink->has_times || first_s < sink->first_s)
        sink->first_s = first_s;
    if (!sink->has_times || last_s > sink->last_s)
        sink->last_s = last_s;
    sink->has_times = true;
}

static double origin_of(const struct iotide_sink *sink)
{
    return sink->epoch_s > 0 || sink->times_are_of_day || sink->first_s < 0 ? sink->first_s : 0;
}

double iotide_sink_job_time(const struct iotide_sink *sink, long double time_s)
{
    return (double)(time_s - sink->epoch_s) - origin_of(sink);
}

static void add_coverage(struct iotide_layer_coverage *coverage,
                         const struct iotide_kept_transfer *kept)
{
    uint64_t kind = UINT64_C(1) << kept->kind;
    *(kept->adds_only_time ? &coverage->timed : &coverage->seen) |= kind;
    coverage->unsized |= kept->is_unsized ? kind : 0;
    if (kept->is_sum) {
        coverage->summed |= kind;
        coverage->uncounted |= kept->calls ? 0 : kind;
    } else if (!kept->is_call) {
        coverage->sampled |= kind;
        coverage->uncounted |= kind;
    }
}

int iotide_sink_add(struct iotide_sink *sink, const struct iotide_parsed_io *interval,
                    struct iotide_error *error)
{
    if (sink->out_of_memory || interval->process == IOTIDE_NONE || interval->object == IOTIDE_NONE)
        return iotide_fail_memory(error);
    if (!iotide_sink_wants(sink, interval->process))
        return 0;
    iotide_sink_include(sink, interval->start_s, interval->end_s);
    struct iotide_kept_transfer kept;
    memset(&kept, 0, sizeof kept); /* the padding is written to the spill too */
    kept.start_s = (double)(interval->start_s - sink->epoch_s);
    kept.end_s = (double)(interval->end_s - sink->epoch_s);
    kept.amount = interval->amount;
    if (interval->is_sum) {
        kept.time_s = interval->time_s;
        kept.calls = interval->calls;
    } else {
        kept.offset = interval->has_offset ? interval->offset : IOTIDE_UNKNOWN;
        kept.region = interval->region;
    }
    kept.thread = (uint32_t)(interval->thread ^ interval->thread >> 32);
    kept.layer = (uint8_t)interval->layer;
    kept.kind = (uint8_t)interval->kind;
    kept.is_call = interval->is_call;
    kept.is_sum = interval->is_sum;
    kept.adds_only_time = interval->adds_only_time;
    kept.is_unsized = interval->is_unsized;
    kept.failed = interval->failed;
    if ((kept.row = row_for(sink, interval)) == IOTIDE_NONE)
        return iotide_fail_memory(error);

    add_coverage(&sink->layers[kept.layer], &kept);
    sink->count++;
    sink->sum_count += kept.is_sum;
    sink->total += kept.amount;
    sink->rounding += fabs(kept.amount - rint(kept.amount));
    return iotide_spill_add(&sink->kept, &kept, sizeof kept, error);
}

void iotide_sink_note(struct iotide_sink *sink, enum iotide_note_kind kind, const char *text)
{
    for (size_t i = 0; i < sink->job->notes.count; i++)
        if (strcmp(sink->job->notes.items[i].text, text) == 0)
            return;
    sink->out_of_memory |= iotide_job_add_note(sink->job, kind, "%s", text) < 0;
}

enum iotide_kind iotide_sink_direction(struct iotide_sink *sink, enum iotide_kind usual)
{
    enum iotide_assumed given = sink->options->direction;
    bool reads =
        given == IOTIDE_ASSUME_USUAL ? usual == IOTIDE_KIND_READ : given == IOTIDE_ASSUME_READS;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     reads ? "The input gives no direction, so its bytes count as read."
                           : "The input gives no direction, so its bytes count as written.");
    return reads ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE;
}

int iotide_sink_scan(const struct iotide_sink *sink, iotide_kept_visitor *visit, void *context,
                     struct iotide_error *error)
{
    struct iotide_kept_transfer block[BLOCK_SIZE];
    uint64_t size = iotide_spill_size(&sink->kept);
    for (uint64_t at = 0; at < size; at += sizeof block) {
        size_t part = size - at < sizeof block ? (size_t)(size - at) : sizeof block;
        if (iotide_spill_read(&sink->kept, at, block, part, error) < 0 ||
            visit(context, block, part / sizeof *block, error) < 0)
            return -1;
    }
    return 0;
}

void iotide_sink_drop(struct iotide_sink *sink)
{
    iotide_spill_free(&sink->kept);
    sink->total = sink->rounding = 0;
}

static struct iotide_operation operation_of(const struct sink_replay *replay,
                                            const struct iotide_kept_transfer *kept)
{
    const struct iotide_table *table = &replay->layers[kept->layer];
    bool is_unsized = kept->is_unsized || replay->unsized[kept->layer] >> kept->kind & 1;
    int64_t bytes = is_unsized ? IOTIDE_UNKNOWN : llrint(kept->amount * replay->scale);
    return (struct iotide_operation){
        .start_s = kept->start_s - replay->origin_s,
        .end_s = kept->end_s - replay->origin_s,
        .offset = kept->is_sum ? IOTIDE_UNKNOWN : kept->offset,
        .asked = bytes,
        .moved = bytes,
        .thread = kept->thread,
        .process = iotide_table_process(table, kept->row),
        .object = iotide_table_object(table, kept->row),
        .region = kept->is_sum ? IOTIDE_ROOT_REGION : kept->region,
        .layer = kept->layer,
        .kind = kept->kind,
    };
}

static int scan_replay(void *source, iotide_trace_visitor *visit, void *context,
                       struct iotide_error *error)
{
    const struct sink_replay *replay = source;
    struct iotide_spill_reader reader = {.spill = &replay->kept};
    struct iotide_operation block[BLOCK_SIZE];
    size_t count = 0;
    for (uint64_t i = 0; i < replay->count; i++) {
        const struct iotide_kept_transfer *kept = iotide_spill_next(&reader, sizeof *kept, error);
        if (!kept || (count == BLOCK_SIZE && visit(context, block, count, error) < 0))
            return -1;
        count %= BLOCK_SIZE;
        if (!kept->failed && !kept->is_sum)
            block[count++] = operation_of(replay, kept);
    }
    return count ? visit(context, block, count, error) : 0;
}

static void release_replay(void *source)
{
    struct sink_replay *replay = source;
    iotide_spill_free(&replay->kept);
    free(replay);
}

static int tally_replay(struct iotide_sink *sink, const struct sink_replay *replay,
                        struct iotide_error *error)
{
    struct iotide_tally *tally = iotide_tally_new(sink, sink->first_s - replay->origin_s);
    if (!tally)
        return iotide_fail_memory(error);
    struct iotide_spill_reader reader = {.spill = &replay->kept};
    int result = 0;
    for (uint64_t i = 0; result == 0 && i < replay->count; i++) {
        const struct iotide_kept_transfer *kept = iotide_spill_next(&reader, sizeof *kept, error);
        struct iotide_operation operation =
            kept ? operation_of(replay, kept) : (struct iotide_operation){0};
        if (!kept)
            result = -1;
        else if (iotide_tally_add(tally, &operation, kept) < 0)
            result = iotide_fail_memory(error);
    }
    if (result == 0 && iotide_tally_finish(tally) < 0)
        result = iotide_fail_memory(error);
    iotide_tally_free(tally);
    return result;
}

/* Rounding to integer bytes would flatten small amounts, such as MB that are labelled as bytes, so
 * those are scaled up and marked as relative. */
static void choose_scale(struct iotide_sink *sink, struct sink_replay *replay)
{
    const double most_rounding = 0.005, scaled_mean = 1e6;
    replay->scale = 1;
    if (!sink->amounts_are_levels && sink->rounding <= most_rounding * sink->total)
        return;
    sink->job->trace.amounts_are_relative = true;
    if (sink->total > 1e-200)
        replay->scale = scaled_mean * (double)sink->count / sink->total;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     "The amounts are not whole bytes, so only their changes over time "
                     "are kept. --size-unit gives their unit.");
}

static void describe_job(struct iotide_sink *sink, struct sink_replay *replay)
{
    struct iotide_job *job = sink->job;
    replay->origin_s = origin_of(sink);
    if (sink->epoch_s > 0 && sink->epoch_s + sink->first_s > EARLIEST_DATE_S)
        job->start_unix_ns = llrintl(((long double)sink->epoch_s + sink->first_s) * 1e9L);
    job->wall_s = sink->last_s - replay->origin_s;
    for (size_t i = 0; i < job->processes.count; i++)
        if (job->processes.items[i].rank >= job->rank_count && job->processes.items[i].rank >= 0)
            job->rank_count = job->processes.items[i].rank + 1;
    job->trace.lost = (int64_t)sink->incomplete_count;
    if (sink->incomplete_count > 0)
        sink->out_of_memory |=
            iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                "Records left out because a number is missing or NaN: %" PRIu64 ".",
                                sink->incomplete_count) < 0;
    if (!sink->has_lifetimes)
        iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                         "The input holds only I/O, so the wall time runs to its last record.");
}

static int build_job(struct iotide_sink *sink, const char *name, struct iotide_error *error)
{
    if (sink->backlog && sink->backlog->flush(sink, name, error) < 0)
        return -1;
    if (sink->count == 0 && sink->job->regions.rows.count == 0)
        return iotide_fail(error, "%s" IOTIDE_HOLDS_NO_IO "%s", name,
                           sink->incomplete_count ? ": every record lacks a number"
                           : sink->options->calls ? " of the mode asked for"
                                                  : "");
    struct sink_replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return iotide_fail_memory(error);
    replay->kept = sink->kept;
    replay->count = iotide_spill_size(&sink->kept) / sizeof(struct iotide_kept_transfer);
    replay->layers = sink->job->layers;
    /* The sizes that some of a library's calls have would be taken for all its traffic, which the
     * layers beneath it give in full. */
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        replay->unsized[layer] = iotide_layer_is_storage(layer) ? 0 : sink->layers[layer].unsized;
    sink->kept = (struct iotide_spill){0};
    sink->job->trace =
        (struct iotide_trace){.scan = scan_replay, .release = release_replay, .source = replay};
    describe_job(sink, replay);
    choose_scale(sink, replay);
    int result =
        sink->out_of_memory ? iotide_fail_memory(error) : tally_replay(sink, replay, error);
    if (sink->sum_count == sink->count) {
        release_replay(replay);
        sink->job->trace = (struct iotide_trace){0};
    }
    return result;
}

struct iotide_job *iotide_sink_finish(struct iotide_sink *sink, const char *name,
                                      struct iotide_error *error)
{
    struct iotide_job *job = NULL;
    if (build_job(sink, name, error) == 0) {
        job = sink->job;
        sink->job = NULL;
    }
    iotide_sink_free(sink);
    return job;
}
