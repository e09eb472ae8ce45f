/* job_digest.c: keeps a job's headline metrics and bandwidth curves, and TMIO's modes. */
#include "analysis/report/job_digest.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/advice/advice.h"
#include "analysis/period/statistics.h"
#include "analysis/period/traffic.h"
#include "base/order.h"

enum { CURVE_BINS = 512 };

static int earliest_first(const void *left, const void *right)
{
    const struct iotide_interval *a = left, *b = right;
    return iotide_order(a->start_s, b->start_s);
}

/* The length of the union of the signal's intervals. Unknown if the signal did not keep them
 * all. */
static double union_length(struct iotide_signal *signal)
{
    struct iotide_interval *intervals = signal->kept.items;
    if (signal->kept.count != signal->interval_count)
        return IOTIDE_UNKNOWN;
    qsort(intervals, signal->kept.count, sizeof *intervals, earliest_first);
    struct iotide_span_union spans = {0};
    for (size_t i = 0; i < signal->kept.count; i++)
        iotide_span_union_add(&spans,
                              (struct iotide_span){intervals[i].start_s, intervals[i].end_s});
    return iotide_span_union_length(&spans);
}

static int take_mode(struct iotide_signal *signal, struct iotide_mode_stats *use)
{
    double origin_s = fmin(signal->span.start_s, 0);
    double width_s = (signal->span.end_s - origin_s) / (CURVE_BINS - 1);
    if (!signal->interval_count || !isnormal(width_s))
        return 0;
    *use = (struct iotide_mode_stats){{origin_s, width_s, CURVE_BINS, NULL}, signal->bytes, 0};
    if (iotide_signal_integrate(signal, &use->curve) != 0)
        return -1;
    for (size_t i = 0; i < CURVE_BINS; i++)
        use->curve.values[i] /= width_s;
    use->active_s = union_length(signal);
    return 0;
}

int iotide_modes_add(struct iotide_modes *modes, enum iotide_mode mode,
                     const struct iotide_job *job, struct iotide_error *error)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_traffic traffic;
    int status = iotide_traffic_of(job, &options, &traffic, error);
    for (size_t i = 0; status == 0 && !traffic.is_relative && i < IOTIDE_DIRECTION_COUNT; i++)
        if (take_mode(&traffic.signals[i], &modes->of[mode][i]) < 0)
            status = iotide_fail_memory(error);
    iotide_traffic_free(&traffic);
    return status;
}

void iotide_modes_free(struct iotide_modes *modes)
{
    for (size_t mode = 0; mode < IOTIDE_MODE_COUNT; mode++)
        for (size_t i = 0; i < IOTIDE_DIRECTION_COUNT; i++)
            free(modes->of[mode][i].curve.values);
}

/* Copies a curve of rates into the arena, merging bins to leave at most CURVE_BINS. */
static int keep_curve(struct iotide_arena *arena, const struct iotide_bins *from,
                      struct iotide_bins *to)
{
    size_t stride = (from->count - 1) / CURVE_BINS + 1, count = (from->count - 1) / stride + 1;
    *to = (struct iotide_bins){from->origin_s, from->width_s * (double)stride, count,
                               iotide_doubles(arena, count)};
    for (size_t i = 0; to->values && i < from->count; i++)
        iotide_bins_add(to, NULL, iotide_bin_span(from, i), from->values[i] / (double)stride);
    return to->values ? 0 : -1;
}

static int keep_metrics(const struct iotide_summary *summary, const struct iotide_heatmap *heatmap,
                        struct iotide_job_digest *digest)
{
    const struct iotide_job *job = summary->job;
    const struct iotide_advice *advice = &summary->advice;
    digest->is_complete = iotide_job_is_complete(job);
    digest->ranks = summary->ranks.by_process ? summary->process_count : job->rank_count;
    digest->files = summary->files;
    digest->wall_s = job->wall_s;
    digest->io_s = advice->io_s;
    digest->total = summary->total;
    digest->busy_bytes_per_s = summary->busy_bytes_per_s;
    digest->source = job->trace.amounts_are_relative ? IOTIDE_FROM_NOTHING : heatmap->source;

    if (advice->findings.count) {
        const char *title = advice->findings.items[0].title;
        if (!(digest->top_finding = iotide_arena_text(&digest->arena, title, strlen(title))))
            return -1;
    }
    for (size_t i = 0; digest->source && i < IOTIDE_DIRECTION_COUNT; i++)
        if (keep_curve(&digest->arena, &heatmap->curves[i], &digest->curves[i]) < 0)
            return -1;
    return 0;
}

int iotide_job_digest_of(const struct iotide_job *job, const char *name,
                         struct iotide_job_digest *digest, struct iotide_error *error)
{
    struct iotide_summary summary;

    struct iotide_traffic_map map = {0};
    *digest = (struct iotide_job_digest){0};
    digest->name = iotide_arena_text(&digest->arena, name, strlen(name));
    int status =
        iotide_summarise(job, &(struct iotide_summary_options){.with_advice = true}, &summary);
    if (status < 0 || !digest->name)
        status = iotide_fail_memory(error);
    if (status == 0)
        status = iotide_traffic_map_of(&summary, &map, error);
    if (status == 0 && keep_metrics(&summary, &map.heatmaps[0], digest) < 0)
        status = iotide_fail_memory(error);
    iotide_traffic_map_free(&map);

    iotide_summary_free(&summary);
    return status;
}

void iotide_job_digest_free(struct iotide_job_digest *digest)
{
    iotide_modes_free(&digest->modes);
    iotide_arena_free(&digest->arena);
}
