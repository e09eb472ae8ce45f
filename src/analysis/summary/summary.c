#include <stdlib.h>

#include "analysis/period/fourier.h"
#include "analysis/period/traffic.h"
#include "analysis/summary/parts.h"

/* Some traces have a layer's timelines and none of its counters. */
static void add_timelines(struct iotide_summary *summary, enum iotide_layer layer)
{
    struct iotide_layer_summary *sum = &summary->layers[layer];
    for (size_t i = 0; i < summary->job->timelines.count; i++) {
        const struct iotide_timeline *timeline = &summary->job->timelines.items[i];
        if (timeline->layer != layer)
            continue;
        struct iotide_usage usage = iotide_usage_unknown();
        usage.metrics[IOTIDE_BYTES_READ] = iotide_timeline_sum(timeline, timeline->read);
        usage.metrics[IOTIDE_BYTES_WRITTEN] = iotide_timeline_sum(timeline, timeline->written);
        iotide_usage_add(&sum->usage, &usage);
        sum->present = true;
        sum->files = IOTIDE_UNKNOWN;
    }
}

static void sum_layer(struct iotide_summary *summary, enum iotide_layer layer, uint64_t *seen)
{
    const struct iotide_job *job = summary->job;
    const struct iotide_table *table = &job->layers[layer];
    struct iotide_layer_summary *sum = &summary->layers[layer];
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    sum->present = table->row_count || table->columns.count;
    sum->usage = table->row_count ? iotide_usage_unknown() : iotide_usage_of_none(&reader);
    for (size_t row = 0; row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        uint32_t index = iotide_table_object(table, row);
        const struct iotide_object *object = &job->objects.items[index];
        iotide_usage_add(&sum->usage, &usage);
        if (object->kind != IOTIDE_OBJECT_FILE || iotide_usage_only_failed(&usage))
            continue;
        sum->files += !(seen[index] >> layer & 1);
        seen[index] |= UINT64_C(1) << layer;
    }
    /* A trace that names no files has them all under one empty name. */
    if (table->row_count && job->objects.count == 1 && !*job->objects.items[0].name)
        sum->files = IOTIDE_UNKNOWN;
    if (!table->row_count)
        add_timelines(summary, layer);
}

/* The storage layers; and the lowest library, if no layer below it accounts for its bytes. */
static void choose_counted(struct iotide_summary *summary)
{
    struct iotide_layer_summary *layers = summary->layers, *library = NULL;
    int64_t stored = IOTIDE_UNKNOWN;
    bool any = false;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        if (!layers[layer].present || iotide_layer_role(layer) == IOTIDE_ROLE_ESTIMATE)
            continue;
        int64_t bytes = iotide_usage_bytes(&layers[layer].usage);
        if (iotide_layer_role(layer) == IOTIDE_ROLE_STORAGE) {
            any = layers[layer].counted = true;
            stored = iotide_known_sum(stored, bytes);
        } else if (!library || (iotide_usage_bytes(&library->usage) <= 0 && bytes > 0)) {
            library = &layers[layer];
        }
    }
    bool has_below = layers[IOTIDE_LAYER_POSIX].present || layers[IOTIDE_LAYER_DAOS].present;
    if (library && !has_below && (!any || iotide_usage_bytes(&library->usage) > stored))
        library->counted = true;
}

/* iotide's recorder always watches these two, so with no records they did nothing. Only it counts
 * bytes that are not storage. */
static void add_idle_layers(struct iotide_summary *summary)
{
    static const enum iotide_layer ALWAYS[] = {IOTIDE_LAYER_POSIX, IOTIDE_LAYER_STDIO};
    for (size_t i = 0; summary->other_bytes[IOTIDE_READING] >= 0 && i < IOTIDE_COUNT_OF(ALWAYS);
         i++)
        if (!summary->layers[ALWAYS[i]].present)
            summary->layers[ALWAYS[i]] =
                (struct iotide_layer_summary){.present = true, .counted = true};
}

static int sum_layers(struct iotide_summary *summary)
{
    _Static_assert(IOTIDE_LAYER_COUNT <= 64, "a layer is a bit");
    const struct iotide_job *job = summary->job;
    uint64_t *seen = calloc(job->objects.count + 1, sizeof *seen), counted = 0;
    if (!seen)
        return -1;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_layer_role(layer) != IOTIDE_ROLE_FACTS)
            sum_layer(summary, layer, seen);
    choose_counted(summary);
    add_idle_layers(summary);
    bool files_known = true;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        if (summary->layers[layer].counted) {
            counted |= UINT64_C(1) << layer;
            iotide_usage_add(&summary->total, &summary->layers[layer].usage);
            files_known = files_known && summary->layers[layer].files >= 0;
        }
    }
    for (size_t i = 0; i < job->objects.count; i++)
        summary->files += (seen[i] & counted) != 0;
    summary->files = files_known ? summary->files : IOTIDE_UNKNOWN;
    /* A job that was watched and has no records did nothing. */
    if (!counted && iotide_job_is_complete(job) && !iotide_job_has_only_regions(job))
        summary->total = (struct iotide_usage){.metrics[IOTIDE_ERRORS] = IOTIDE_UNKNOWN};
    free(seen);
    return 0;
}

static void sum_processes(struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    bool has_pids = false;
    int64_t *other = summary->other_bytes, *network = summary->network_bytes;
    network[IOTIDE_READING] = network[IOTIDE_WRITING] = IOTIDE_UNKNOWN;
    summary->interrupted = other[IOTIDE_READING] = other[IOTIDE_WRITING] = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        has_pids = has_pids || process->pid >= 0;
        summary->interrupted = iotide_known_sum(summary->interrupted, process->interrupted);
        other[IOTIDE_READING] = iotide_known_sum(other[IOTIDE_READING], process->other_read);
        other[IOTIDE_WRITING] = iotide_known_sum(other[IOTIDE_WRITING], process->other_written);
        network[IOTIDE_READING] = iotide_known_sum(network[IOTIDE_READING], process->network_read);
        network[IOTIDE_WRITING] =
            iotide_known_sum(network[IOTIDE_WRITING], process->network_written);
        summary->killed += process->ending == IOTIDE_ENDING_KILLED;
        summary->running += process->ending == IOTIDE_ENDING_RUNNING;
    }
    /* Darshan's ranks are a process each, and it lists only those that have records. */
    summary->process_count = (int64_t)job->processes.count;
    if (!has_pids && job->rank_count > summary->process_count)
        summary->process_count = job->rank_count;
    /* A trace that names no processes has them all under one with no rank and no pid. */
    if (!has_pids && job->rank_count < 0 && job->processes.count == 1 &&
        job->processes.items[0].rank < 0)
        summary->process_count = IOTIDE_UNKNOWN;
}

/* A stream's calls ask for what the program wants, and its bytes are what libc moved. */
static int64_t asked_bytes(const struct iotide_summary *summary)
{
    struct iotide_summary unbuffered = *summary;
    struct iotide_layer_summary *stdio = &unbuffered.layers[IOTIDE_LAYER_STDIO];
    int64_t buffered = stdio->counted ? iotide_usage_bytes(&stdio->usage) : 0;
    stdio->counted = false;
    int64_t asked = iotide_known_sum(iotide_counted_sum(&unbuffered, "BYTES_ASKED_READ"),
                                     iotide_counted_sum(&unbuffered, "BYTES_ASKED_WRITE"));
    return asked < 0 ? asked : iotide_known_sum(asked, buffered);
}

static int find_periods(struct iotide_summary *summary, bool ignores_ripples)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_traffic traffic;
    struct iotide_error error;
    options.timelines_only = true;
    options.ignores_ripples = ignores_ripples;
    summary->has_periods = summary->job->timelines.count > 0 && iotide_fourier_is_built_in();
    if (!summary->has_periods)
        return 0;
    int status = iotide_periods_of(summary->job, &options, &traffic, &summary->periods, &error);
    /* Bins hold whole bytes, so a slow transfer of a few looks like one byte at even steps. */
    const struct iotide_period *found = &summary->periods.of[summary->periods.chosen];
    if (!traffic.is_relative && found->verdict == IOTIDE_VERDICT_PERIODIC &&
        found->main.burst_bytes < 1.5)
        summary->has_periods = false;
    return status;
}

static int find_advice(struct iotide_summary *summary)
{
    struct iotide_advice_options options = {.periods = &summary->periods};
    return summary->has_advice ? iotide_advise(summary->job, &options, &summary->advice) : 0;
}

static int look_at_files(struct iotide_summary *summary, size_t most)
{
    if (iotide_summarise_top_files(summary, most) < 0 ||
        iotide_summarise_amplifications(summary) < 0 || iotide_summarise_routes(summary, most) < 0)
        return -1;
    return iotide_summarise_shared_files(summary, most);
}

int iotide_summarise(const struct iotide_job *job, const struct iotide_summary_options *options,
                     struct iotide_summary *summary)
{
    *summary = (struct iotide_summary){
        .job = job,
        .total = iotide_usage_unknown(),
        .has_advice = options->with_advice,
        .folded_directories = iotide_folded_directories(job),
        .by_process = options->by_process || job->ranks_are_processes || job->rank_count <= 0};
    sum_processes(summary);
    if (sum_layers(summary) < 0 || iotide_summarise_failures(summary) < 0 ||
        iotide_summarise_file_systems(summary) < 0 || iotide_summarise_ranks(summary) < 0 ||
        iotide_summarise_profile(summary) < 0 || find_periods(summary, options->is_brief) < 0 ||
        find_advice(summary) < 0 ||
        (!options->is_brief && look_at_files(summary, options->top_files) < 0))
        return -1;
    iotide_summarise_histograms(summary);
    iotide_summarise_chart(summary);
    summary->asked_bytes = asked_bytes(summary);
    summary->busy_share = iotide_known_ratio(summary->busy.seconds, job->wall_s);
    summary->busy_bytes_per_s =
        iotide_known_ratio((double)iotide_usage_bytes(&summary->total), summary->busy.seconds);
    return 0;
}

void iotide_summary_free(struct iotide_summary *summary)
{
    free(summary->failures.items);
    free(summary->file_systems.items);
    free(summary->top_files.items);
    free(summary->amplifications.items);
    free(summary->shared_files.items);
    free(summary->ranks.items);
    iotide_files_free(&summary->mapped.files);
    iotide_periods_free(&summary->periods);
    iotide_advice_free(&summary->advice);
}
