/* loads.c: shares a job's bytes out over its file systems and over a few bins of time. */
#include "fleet/analysis/loads.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = IOTIDE_CHART_BINS };
static const double LEAST_BIN_S = 1, LEAST_SPAN_S = 1e-3;

static const enum iotide_counter_id NAME_CALLS[] = {
    IOTIDE_COUNTER_ACCESSES,       IOTIDE_COUNTER_UNLINKS,   IOTIDE_COUNTER_MKDIRS,
    IOTIDE_COUNTER_RMDIRS,         IOTIDE_COUNTER_TRUNCATES, IOTIDE_COUNTER_READDIRS,
    IOTIDE_COUNTER_RENAME_SOURCES, IOTIDE_COUNTER_READLINKS, IOTIDE_COUNTER_LINKS,
    IOTIDE_COUNTER_MKNODS,         IOTIDE_COUNTER_SETATTRS,  IOTIDE_COUNTER_XATTRS,
    IOTIDE_COUNTER_STATFSES,       IOTIDE_COUNTER_LOCKS};

/* One file system's bytes, spread evenly over the time in which each file was read or written. */
struct bin_weights {
    double of[IOTIDE_DIRECTION_COUNT][BINS];
};

static double span_of(const struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    double span_s = job->wall_s > 0 ? job->wall_s : summary->chart_bin_s * BINS;
    if (!(span_s > 0))
        span_s = fmax(iotide_rollup_max(&summary->rollup, IOTIDE_ALL_LAYERS,
                                        IOTIDE_COUNTER_F_READ_END_TIMESTAMP),
                      iotide_rollup_max(&summary->rollup, IOTIDE_ALL_LAYERS,
                                        IOTIDE_COUNTER_F_WRITE_END_TIMESTAMP));
    return isfinite(span_s) && span_s > LEAST_SPAN_S ? span_s : LEAST_SPAN_S;
}

static size_t file_system_of(const struct iotide_summary *summary, uint32_t object)
{
    uint32_t index = summary->job->objects.items[object].mount;
    const struct iotide_mount *mount =
        index == IOTIDE_NONE ? NULL : &summary->job->mounts.items[index];
    size_t file_system = 0;
    while (file_system < summary->file_systems.count &&
           summary->file_systems.items[file_system].mount != mount)
        file_system++;
    return file_system;
}

static int64_t calls_of(const struct iotide_usage *usage)
{
    const int64_t *metrics = usage->metrics;
    return iotide_known_sum(iotide_known_sum(metrics[IOTIDE_OPENS], metrics[IOTIDE_STATS]),
                            metrics[IOTIDE_ERRORS]);
}

/* `weights` and the loads have a spare item, for rows that are on no listed file system. */
static void add_row(const struct iotide_summary *summary, const struct iotide_row_cursor *it,
                    struct iotide_file_system_loads *loads, struct bin_weights *weights)
{
    const struct iotide_layer_view *view = summary->rollup.views[it->layer];
    size_t file_system = file_system_of(summary, it->object);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        struct iotide_bins bins = {0, loads->bin_s, loads->bin_count,
                                   weights[file_system].of[direction]};
        struct iotide_span span = {
            iotide_row_double(view, it->row,
                              iotide_counter_for(IOTIDE_COUNTER_F_READ_START_TIMESTAMP, direction)),
            iotide_row_double(view, it->row,
                              iotide_counter_for(IOTIDE_COUNTER_F_READ_END_TIMESTAMP, direction))};
        int64_t bytes = it->usage.metrics[IOTIDE_BYTES_READ + direction];
        if (bytes > 0)
            iotide_bins_add(&bins, NULL, span.end_s > 0 ? span : (struct iotide_span){0, INFINITY},
                            (double)bytes);
    }
    for (size_t i = 0; i < IOTIDE_COUNT_OF(NAME_CALLS); i++) {
        int64_t count = iotide_row_int(view, it->row, NAME_CALLS[i]);
        if (count <= 0)
            continue;
        loads->items[file_system].metadata_ops =
            iotide_known_sum(loads->items[file_system].metadata_ops, count);
        loads->metadata_ops = iotide_known_sum(loads->metadata_ops, count);
    }
}

/* For each bin, the factor that scales the weights to the traffic in the job's timelines. */
static void find_scales(const struct iotide_summary *summary,
                        const struct iotide_file_system_loads *loads,
                        const struct bin_weights *weights, size_t direction, double *scales)
{
    size_t group = BINS / loads->bin_count;
    for (size_t bin = 0; bin < loads->bin_count; bin++) {
        double weight = 0, moved = 0;
        for (size_t file_system = 0; file_system < summary->file_systems.count; file_system++)
            weight += weights[file_system].of[direction][bin];
        for (size_t i = 0; summary->chart_bin_s > 0 && i < group; i++)
            moved += summary->chart[direction][bin * group + i];
        scales[bin] = weight > 0 ? moved / weight : 0;
    }
}

/* Without timelines the scaled weights are all zero, and the weights alone decide. */
static void share_out(int64_t bytes, double *weights, const double *scales, size_t count,
                      int64_t *bins)
{
    double scaled[BINS];
    for (size_t bin = 0; bin < count; bin++)
        scaled[bin] = weights[bin] * scales[bin];
    if (iotide_bins_apportion(&(struct iotide_bins){.count = count, .values = scaled}, bytes,
                              bins) < 0)
        iotide_bins_apportion(&(struct iotide_bins){.count = count, .values = weights}, bytes,
                              bins);
}

int iotide_file_system_loads_of(const struct iotide_summary *summary,
                                struct iotide_file_system_loads *loads)
{
    size_t count = summary->file_systems.count;
    *loads = (struct iotide_file_system_loads){.span_s = span_of(summary),
                                               .bin_count = BINS,
                                               .metadata_ops = calls_of(&summary->total),
                                               .items = calloc(count + 1, sizeof *loads->items)};
    while (loads->bin_count > 1 &&
           (BINS % loads->bin_count || loads->span_s < LEAST_BIN_S * (double)loads->bin_count))
        loads->bin_count--;
    loads->bin_s = loads->span_s / (double)loads->bin_count;
    struct bin_weights *weights = loads->items ? calloc(count + 1, sizeof *weights) : NULL;
    if (!weights)
        return -1;
    for (size_t file_system = 0; file_system < count; file_system++)
        loads->items[file_system].metadata_ops =
            calls_of(&summary->file_systems.items[file_system].usage);
    for (struct iotide_row_cursor it = {0};
         iotide_next_row(&summary->rollup, summary->rollup.counted, &it);)
        add_row(summary, &it, loads, weights);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        double scales[BINS];
        find_scales(summary, loads, weights, direction, scales);
        for (size_t file_system = 0; file_system < count; file_system++) {
            int64_t bytes = summary->file_systems.items[file_system]
                                .usage.metrics[IOTIDE_BYTES_READ + direction];
            if (bytes > 0)
                share_out(bytes, weights[file_system].of[direction], scales, loads->bin_count,
                          loads->items[file_system].bins[direction]);
        }
    }
    free(weights);
    return 0;
}
