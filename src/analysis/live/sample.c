#include "analysis/live/sample.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/period/traffic.h"
#include "base/hash.h"
#include "base/order.h"

struct iotide_mark {
    int64_t bytes[IOTIDE_DIRECTION_COUNT];
    double busy_s;
};

enum { JOB_KEY };

/* Sets the pace from the totals now, and keeps those for the next look. */
static int measure(struct iotide_live_sample *pulse, uint64_t key, const struct iotide_usage *usage,
                   double busy_s, struct iotide_rate *pace)
{
    struct iotide_marks *marks = &pulse->marks;
    uint32_t index = iotide_map_get(&marks->by_key, key);
    if (index == IOTIDE_NONE) {
        index = (uint32_t)marks->all.count;
        if (!iotide_push(&marks->all) || iotide_map_put(&marks->by_key, key, index) < 0)
            return -1;
    }
    struct iotide_mark *mark = &marks->all.items[index];
    pace->bytes[IOTIDE_READING] = usage->metrics[IOTIDE_BYTES_READ];
    pace->bytes[IOTIDE_WRITING] = usage->metrics[IOTIDE_BYTES_WRITTEN];
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        int64_t bytes = pace->bytes[direction];
        double moved =
            bytes < 0 ? IOTIDE_UNKNOWN : fmax((double)(bytes - mark->bytes[direction]), 0);
        pace->bytes_per_s[direction] = iotide_known_ratio(moved, pulse->span_s);
        mark->bytes[direction] = bytes < 0 ? 0 : bytes;
    }
    /* A call counts when it ends, so a long one can exceed the span. */
    double busy_since_s = busy_s < 0 ? IOTIDE_UNKNOWN : fmax(busy_s - mark->busy_s, 0);
    pace->busy_share = fmin(iotide_known_ratio(busy_since_s, pulse->span_s), 1);
    mark->busy_s = fmax(busy_s, 0);
    return 0;
}

static int fastest_first(const void *left, const void *right)
{
    const struct iotide_rate *a = left, *b = right;
    double rate_a = iotide_known_double_sum(a->bytes_per_s[0], a->bytes_per_s[1]);
    double rate_b = iotide_known_double_sum(b->bytes_per_s[0], b->bytes_per_s[1]);
    int64_t all_a = iotide_known_sum(a->bytes[0], a->bytes[1]);
    int64_t all_b = iotide_known_sum(b->bytes[0], b->bytes[1]);
    if (rate_a != rate_b)
        return rate_a > rate_b ? -1 : 1;
    return all_a != all_b ? (all_a > all_b ? -1 : 1) : iotide_order(a->rank, b->rank);
}

static void sort_paces(struct iotide_rates *paces)
{
    if (paces->count > 0)
        qsort(paces->items, paces->count, sizeof *paces->items, fastest_first);
}

/* A rank's program may be the child of a shell, so it need not be the rank's first process. */
static int find_regions(struct iotide_live_sample *pulse)
{
    const struct iotide_job *job = pulse->job;
    struct iotide_map region_of = {0};
    int result = 0;
    pulse->total.region = IOTIDE_ROOT_REGION;
    for (size_t i = job->processes.count; result == 0 && i--;) {
        const struct iotide_process *process = &job->processes.items[i];
        if (!process->region || process->ending != IOTIDE_ENDING_RUNNING)
            continue;
        pulse->total.region = process->region;
        result =
            iotide_map_put(&region_of, (uint64_t)(pulse->by_process ? process->pid : process->rank),
                           process->region);
    }
    for (size_t i = 0; i < pulse->ranks.count; i++) {
        struct iotide_rate *pace = &pulse->ranks.items[i];
        uint32_t region =
            iotide_map_get(&region_of, (uint64_t)(pulse->by_process ? pace->pid : pace->rank));
        pace->region = region == IOTIDE_NONE ? IOTIDE_ROOT_REGION : region;
    }
    iotide_map_free(&region_of);
    return result;
}

static int measure_ranks(struct iotide_live_sample *pulse, const struct iotide_summary *summary)
{
    pulse->by_process = summary->ranks.by_process || summary->job->ranks_are_processes;
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct iotide_rank *rank = &summary->ranks.items[i];
        struct iotide_rate *pace = iotide_push(&pulse->ranks);
        if (!pace)
            return -1;
        pace->rank = pulse->by_process ? IOTIDE_UNKNOWN : rank->rank;
        pace->pid = rank->process ? rank->process->pid : IOTIDE_UNKNOWN;
        uint64_t key =
            iotide_hash_word((uint64_t)(pulse->by_process ? -2 - pace->pid : pace->rank));
        if (measure(pulse, key, &rank->usage, rank->busy.seconds, pace) < 0)
            return -1;
        pulse->total.busy_share = fmax(pulse->total.busy_share, pace->busy_share);
    }
    sort_paces(&pulse->ranks);
    return find_regions(pulse);
}

static int measure_files(struct iotide_live_sample *pulse, const struct iotide_summary *summary)
{
    for (size_t i = 0; i < summary->top_files.count; i++) {
        const struct iotide_file *file = &summary->top_files.items[i];
        if (iotide_usage_bytes(&file->usage) <= 0)
            continue;
        struct iotide_rate *pace = iotide_push(&pulse->files);
        uint64_t key = iotide_hash_bytes(file->path, strlen(file->path)) + file->kind;
        if (!pace || measure(pulse, key, &file->usage, IOTIDE_UNKNOWN, pace) < 0)
            return -1;
        pace->path = file->path;
    }
    sort_paces(&pulse->files);
    return 0;
}

static int measure_job(struct iotide_live_sample *pulse)
{
    struct iotide_summary summary;
    pulse->ranks.count = pulse->files.count = 0;
    bool done =
        iotide_summarise(pulse->job, &(struct iotide_summary_options){.top_files = SIZE_MAX},
                         &summary) == 0 &&
        measure(pulse, JOB_KEY, &summary.total, IOTIDE_UNKNOWN, &pulse->total) == 0 &&
        measure_ranks(pulse, &summary) == 0 && measure_files(pulse, &summary) == 0;
    pulse->operations = summary.total.metrics[IOTIDE_OPERATIONS];
    pulse->errors = summary.total.metrics[IOTIDE_ERRORS];
    const struct iotide_layer_total *mapped = &summary.layers[IOTIDE_LAYER_MMAP];
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        pulse->mapped_bytes[direction] =
            mapped->present ? mapped->usage.metrics[IOTIDE_BYTES_READ + direction] : IOTIDE_UNKNOWN;
        pulse->network_bytes[direction] = summary.network_bytes[direction];
    }
    pulse->process_count = summary.process_count;
    pulse->running = (int64_t)summary.running;
    iotide_summary_free(&summary);
    return done ? 0 : -1;
}

/* A job whose period cannot be looked for is still worth watching. */
static void predict(struct iotide_live_sample *pulse)
{
    struct iotide_error ignored;
    struct iotide_traffic traffic;
    struct iotide_prediction prediction = {0};
    bool done = iotide_traffic_of(pulse->job, &pulse->options, &traffic, &ignored) == 0 &&
                iotide_predict(&pulse->predictor, traffic.signals, &prediction, &ignored) == 0;
    const struct iotide_period *period = &prediction.periods.of[prediction.periods.chosen];
    bool repeats = done && period->verdict == IOTIDE_VERDICT_PERIODIC;
    pulse->period_s = repeats ? period->main.period_s : NAN;
    pulse->confidence = repeats ? period->main.confidence : NAN;
    pulse->next_burst_s = repeats ? period->next_burst_s : NAN;
    pulse->direction = prediction.periods.chosen;
    iotide_prediction_free(&prediction);
    iotide_traffic_free(&traffic);
}

int iotide_live_sample_take(struct iotide_live_sample *pulse, struct iotide_job *job,
                            struct iotide_error *error)
{
    bool is_first = !pulse->job;
    if (!is_first && job->wall_s == pulse->job->wall_s) {
        iotide_job_free(job);
        return 0;
    }
    /* Time runs backwards where a log was replaced by that of a new run. */
    if (!is_first && job->wall_s < pulse->job->wall_s) {
        iotide_live_sample_free(pulse);
        is_first = true;
    }
    if (is_first) {
        pulse->options = iotide_period_defaults();
        pulse->options.timelines_only = job->timelines.count > 0;
        pulse->predictor = iotide_predictor_new(&pulse->options, IOTIDE_ADAPT_AUTO, 1);
    }
    struct iotide_rate before = pulse->total;
    pulse->span_s = job->wall_s - (is_first ? 0 : pulse->job->wall_s);
    iotide_job_free(pulse->job);
    pulse->job = job;
    if (measure_job(pulse) < 0)
        return iotide_fail_memory(error);
    if (is_first || memcmp(before.bytes, pulse->total.bytes, sizeof before.bytes) != 0)
        predict(pulse);
    return 0;
}

void iotide_live_sample_free(struct iotide_live_sample *pulse)
{
    iotide_job_free(pulse->job);
    iotide_predictor_free(&pulse->predictor);
    iotide_map_free(&pulse->marks.by_key);
    free(pulse->marks.all.items);
    free(pulse->ranks.items);
    free(pulse->files.items);
    memset(pulse, 0, sizeof *pulse);
}
