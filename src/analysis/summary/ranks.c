/* ranks.c: a row for each rank or process, and the busy time of each and of the job. */
#include <math.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"
#include "base/order.h"

/* A log states its number of ranks, so rows are made for ranks without records only up to this. */
enum { MOST_SILENT_RANKS = 1 << 17 };

/* What bounds the busy time of some processes. */
struct group {
    double largest_s, sum_s, first_s, last_s;
    size_t busy_count;
    bool unmeasured;
};

struct work {
    struct iotide_summary *summary;
    uint32_t *row_of; /* for each process; IOTIDE_NONE if it has no rank */
    struct group *groups;
    const struct iotide_timeline **timelines; /* those that count; then those of busy time */
    size_t timeline_count;
    double slowest_shared_s; /* the slowest rank's time in each folded record, added up */
};

static int by_rank(const void *left, const void *right)
{
    const struct iotide_rank *a = left, *b = right;
    if (a->rank != b->rank)
        return (uint64_t)a->rank < (uint64_t)b->rank ? -1 : 1;
    return iotide_order(a->process, b->process);
}

static int add_row(struct iotide_summary *summary, int64_t rank,
                   const struct iotide_process *process)
{
    struct iotide_rank *row = iotide_push(&summary->ranks);
    if (!row)
        return -1;
    bool is_lost = !process && !iotide_job_is_complete(summary->job);
    *row = (struct iotide_rank){.rank = rank,
                                .process = process,
                                .mpi_s = IOTIDE_UNKNOWN,
                                .usage = is_lost ? iotide_usage_unknown()
                                                 : iotide_usage_zero_like(&summary->total)};
    return 0;
}

static int add_rows(struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    struct iotide_map seen = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        uint64_t rank = (uint64_t)process->rank;
        if (summary->by_process)
            result = add_row(summary, process->rank, process);
        else if (process->rank >= 0 && iotide_map_get(&seen, rank) == IOTIDE_NONE)
            result = add_row(summary, process->rank, process) | iotide_map_put(&seen, rank, 0);
    }
    if (!summary->by_process && job->rank_count - (int64_t)seen.count <= MOST_SILENT_RANKS)
        for (int64_t rank = 0; result == 0 && rank < job->rank_count; rank++)
            if (iotide_map_get(&seen, (uint64_t)rank) == IOTIDE_NONE)
                result = add_row(summary, rank, NULL);
    iotide_map_free(&seen);
    if (summary->ranks.count)
        qsort(summary->ranks.items, summary->ranks.count, sizeof *summary->ranks.items, by_rank);
    return result;
}

static int has_rank(const void *rank, const void *row)
{
    int64_t a = *(const int64_t *)rank, b = ((const struct iotide_rank *)row)->rank;
    return iotide_order(a, b);
}

static uint32_t row_for(const struct iotide_summary *summary, const struct iotide_process *process)
{
    struct iotide_rank wanted = {.rank = process->rank, .process = process};
    const struct iotide_rank *rows = summary->ranks.items, *row = NULL;
    if (rows)
        row = summary->by_process
                  ? bsearch(&wanted, rows, summary->ranks.count, sizeof *rows, by_rank)
                  : bsearch(&wanted.rank, rows, summary->ranks.count, sizeof *rows, has_rank);
    return row ? (uint32_t)(row - rows) : IOTIDE_NONE;
}

static void join(struct group *group, const struct iotide_process *process)
{
    if (process->start_s >= 0 && process->end_s >= process->start_s) {
        group->first_s =
            group->last_s > 0 ? fmin(group->first_s, process->start_s) : process->start_s;
        group->last_s = fmax(group->last_s, process->end_s);
    }
    group->unmeasured = group->unmeasured || !(process->busy_s >= 0);
    if (process->busy_s > 0) {
        group->largest_s = fmax(group->largest_s, process->busy_s);
        group->sum_s += process->busy_s;
        group->busy_count++;
    }
}

/* The group after those of the rows is the whole job. */
static void place_processes(struct work *work)
{
    struct iotide_summary *summary = work->summary;
    for (size_t i = 0; i < summary->job->processes.count; i++) {
        const struct iotide_process *process = &summary->job->processes.items[i];
        uint32_t place = work->row_of[i] = row_for(summary, process);
        join(&work->groups[summary->ranks.count], process);
        if (place == IOTIDE_NONE)
            continue;
        struct iotide_rank *row = &summary->ranks.items[place];
        join(&work->groups[place], process);
        row->process_count++;
        if (process->ending == IOTIDE_ENDING_KILLED)
            row->process = process;
    }
}

static struct iotide_usage *usage_of_process(const struct work *work, uint32_t process)
{
    uint32_t place = work->row_of[process];
    return place == IOTIDE_NONE ? &work->summary->outside_ranks
                                : &work->summary->ranks.items[place].usage;
}

/* Adds the layer's timelines to the rows if `add`. Returns their bytes. */
static int64_t timeline_bytes(const struct work *work, enum iotide_layer layer, bool add)
{
    int64_t total = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < work->timeline_count; i++) {
        const struct iotide_timeline *timeline = work->timelines[i];
        if (timeline->layer != layer)
            continue;
        struct iotide_usage usage = iotide_usage_unknown();
        usage.metrics[IOTIDE_BYTES_READ] = iotide_timeline_sum(timeline, timeline->read);
        usage.metrics[IOTIDE_BYTES_WRITTEN] = iotide_timeline_sum(timeline, timeline->written);
        total = iotide_known_sum(total, iotide_usage_bytes(&usage));
        if (add)
            iotide_usage_add(usage_of_process(work, timeline->process), &usage);
    }
    return total;
}

/* Timelines tell each rank's bytes where records cannot, provided that they add up. */
static bool needs_timelines(const struct work *work, enum iotide_layer layer)
{
    const struct iotide_table *table = &work->summary->job->layers[layer];
    bool needed = !table->row_count;
    for (size_t row = 0; !needed && row < table->row_count; row++)
        needed = iotide_table_process(table, row) == IOTIDE_NONE;
    double bytes = (double)iotide_usage_bytes(&work->summary->layers[layer].usage);
    return needed && fabs((double)timeline_bytes(work, layer, false) - bytes) < bytes / 100;
}

/* `untold` gathers what is in no rank's row. */
static void add_layer(struct work *work, enum iotide_layer layer, struct iotide_usage *untold)
{
    struct iotide_summary *summary = work->summary;
    const struct iotide_table *table = &summary->job->layers[layer];
    const struct iotide_column *slowest =
        iotide_table_find(table, IOTIDE_COUNTER_F_SLOWEST_RANK_TIME);
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(summary->job, layer, &reader);
    bool from_timelines = needs_timelines(work, layer);
    if (from_timelines)
        timeline_bytes(work, layer, true);
    summary->bytes_from_timelines |= from_timelines && table->row_count;
    for (size_t row = 0; row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        uint32_t process = iotide_table_process(table, row);
        if (process == IOTIDE_NONE) {
            summary->has_shared = true;
            iotide_usage_add(&summary->shared, &usage);
            double mean_s =
                iotide_usage_seconds(&usage) / fmax(1, (double)summary->job->rank_count);
            work->slowest_shared_s +=
                fmax(0, fmax(mean_s, iotide_column_get_double_or(slowest, row, 0)));
        }
        if (from_timelines)
            usage.metrics[IOTIDE_BYTES_READ] = usage.metrics[IOTIDE_BYTES_WRITTEN] = 0;
        iotide_usage_add(process == IOTIDE_NONE ? untold : usage_of_process(work, process), &usage);
    }
}

/* A rank's zero is no zero if it may have a share in folded records. */
static void hide_false_zeros(struct iotide_usage *usage, const struct iotide_usage *untold)
{
    for (size_t i = 0; i < IOTIDE_METRIC_COUNT; i++)
        if (usage->metrics[i] == 0 && untold->metrics[i] > 0)
            usage->metrics[i] = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        if (usage->seconds[i] == 0 && untold->seconds[i] > 0)
            usage->seconds[i] = IOTIDE_UNKNOWN;
}

/* `in_calls_s` is the best guess for processes whose busy time was not measured. */
static struct iotide_busy busy_of(const struct group *group,
                                  const struct iotide_timeline *const *timelines, size_t count,
                                  double in_calls_s, double wall_s)
{
    struct iotide_busy busy = {group->sum_s, group->unmeasured || group->busy_count > 1};
    if (busy.is_estimate) {
        double united_s = count ? iotide_busy_of_timelines(timelines, count) : IOTIDE_UNKNOWN;
        if (group->unmeasured)
            busy.seconds = united_s >= 0 ? united_s : in_calls_s;
        else
            busy.seconds = fmin(united_s, group->sum_s);
        if (group->busy_count)
            busy.seconds = fmax(busy.seconds, group->largest_s);
    }
    if (wall_s >= 0 && busy.seconds > wall_s)
        busy.seconds = wall_s;
    return busy;
}

static void find_busy_times(const struct work *work)
{
    struct iotide_summary *summary = work->summary;
    const struct iotide_job *job = summary->job;
    double shared_s = iotide_usage_seconds(&summary->shared) / fmax(1, (double)job->rank_count);
    double slowest_s = iotide_usage_seconds(&summary->outside_ranks);
    for (size_t i = 0, next = 0; i < summary->ranks.count; i++) {
        struct iotide_rank *row = &summary->ranks.items[i];
        struct group *group = &work->groups[i];
        size_t first = next;
        while (next < work->timeline_count && work->row_of[work->timelines[next]->process] == i)
            next++;
        double own_s = iotide_usage_seconds(&row->usage);
        slowest_s = fmax(slowest_s, own_s);
        group->unmeasured = group->unmeasured || !row->process;
        row->wall_s = group->last_s > 0 ? group->last_s - group->first_s : job->wall_s;
        row->busy = busy_of(group, work->timelines + first, next - first,
                            iotide_known_double_sum(own_s, shared_s), row->wall_s);
        /* Recorded processes have pids, so a rank with none is absent, and not just silent. */
        if (!row->process && own_s < 0 && job->processes.count && job->processes.items[0].pid >= 0)
            row->wall_s = row->busy.seconds = IOTIDE_UNKNOWN;
    }
    struct group *all = &work->groups[summary->ranks.count];
    all->unmeasured = all->unmeasured || !job->processes.count;
    summary->busy =
        busy_of(all, work->timelines, work->timeline_count,
                slowest_s >= 0 ? slowest_s + work->slowest_shared_s : IOTIDE_UNKNOWN, job->wall_s);
}

static struct iotide_skew skew_of(const struct iotide_summary *summary, enum iotide_metric figure,
                                  const struct iotide_usage *untold)
{
    struct iotide_skew skew = {.ratio = IOTIDE_UNKNOWN};
    if (untold->metrics[figure] > summary->total.metrics[figure] / 100)
        return skew;
    size_t active = 0;
    for (size_t i = 0; i < summary->ranks.count; i++) {
        const struct iotide_rank *row = &summary->ranks.items[i];
        int64_t bytes = row->usage.metrics[figure];
        skew.idle += bytes == 0;
        active += bytes > 0;
        if (bytes > 0 && (!skew.most || bytes > skew.most->usage.metrics[figure]))
            skew.most = row;
        if (bytes > 0 && (!skew.least || bytes <= skew.least->usage.metrics[figure]))
            skew.least = row;
    }
    if (active > 1)
        skew.ratio =
            (double)skew.most->usage.metrics[figure] / (double)skew.least->usage.metrics[figure];
    return skew;
}

static int by_row(const void *left, const void *right, void *row_of)
{
    uint32_t a = ((uint32_t *)row_of)[(*(const struct iotide_timeline *const *)left)->process];
    uint32_t b = ((uint32_t *)row_of)[(*(const struct iotide_timeline *const *)right)->process];
    return iotide_order(a, b);
}

static int fill_rows(struct work *work)
{
    struct iotide_summary *summary = work->summary;
    const struct iotide_job *job = summary->job;
    struct iotide_usage untold = summary->shared = summary->outside_ranks =
        iotide_usage_zero_like(&summary->total);
    place_processes(work);
    for (size_t i = 0; i < job->timelines.count; i++)
        if (summary->layers[job->timelines.items[i].layer].counted)
            work->timelines[work->timeline_count++] = &job->timelines.items[i];
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (summary->layers[layer].counted)
            add_layer(work, layer, &untold);
    /* The only rank's share is the whole. */
    if (summary->has_shared && summary->ranks.count == 1 && job->rank_count == 1) {
        iotide_usage_add(&summary->ranks.items[0].usage, &untold);
        untold = summary->shared = iotide_usage_zero_like(&summary->total);
        summary->has_shared = false;
        work->slowest_shared_s = 0;
    }
    if (iotide_choose_busy_timelines(summary, work->timelines, &work->timeline_count) < 0)
        return -1;
    qsort_r(work->timelines, work->timeline_count, sizeof(void *), by_row, work->row_of);
    find_busy_times(work);
    iotide_summarise_communication(summary, work->row_of);
    for (size_t i = 0; i < summary->ranks.count; i++)
        hide_false_zeros(&summary->ranks.items[i].usage, &untold);
    summary->skews[IOTIDE_READING] = skew_of(summary, IOTIDE_BYTES_READ, &untold);
    summary->skews[IOTIDE_WRITING] = skew_of(summary, IOTIDE_BYTES_WRITTEN, &untold);
    return 0;
}

bool iotide_rank_is_idle(const struct iotide_summary *summary, const struct iotide_rank *rank)
{
    const int64_t *figures = rank->usage.metrics;
    return !summary->by_process && iotide_usage_bytes(&summary->total) > 0 &&
           figures[IOTIDE_BYTES_READ] == 0 && figures[IOTIDE_BYTES_WRITTEN] == 0;
}

int iotide_summarise_ranks(struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    if (add_rows(summary) < 0)
        return -1;
    struct work work = {.summary = summary,
                        .row_of = calloc(job->processes.count + 1, sizeof *work.row_of),
                        .groups = calloc(summary->ranks.count + 1, sizeof *work.groups),
                        .timelines = calloc(job->timelines.count + 1, sizeof(void *))};
    bool enough = work.row_of && work.groups && work.timelines && fill_rows(&work) == 0;
    free(work.row_of);
    free(work.groups);
    free(work.timelines);
    return enough ? 0 : -1;
}
