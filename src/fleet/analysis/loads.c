#include "fleet/analysis/loads.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = IOTIDE_CHART_BINS };
static const double LEAST_BIN_S = 1, LEAST_SPAN_S = 1e-3;

static const char *const STAMPS[IOTIDE_DIRECTION_COUNT][2] = {
    {"F_READ_START_TIMESTAMP", "F_READ_END_TIMESTAMP"},
    {"F_WRITE_START_TIMESTAMP", "F_WRITE_END_TIMESTAMP"}};
static const char *const NAME_CALLS[] = {"ACCESSES",  "UNLINKS",  "MKDIRS",        "RMDIRS",
                                         "TRUNCATES", "READDIRS", "RENAME_SOURCES"};

/* One file system's bytes, spread evenly over the time in which each file was read or written. */
struct weights {
    double of[IOTIDE_DIRECTION_COUNT][BINS];
};

static double span_of(const struct iotide_summary *summary)
{
    const struct iotide_job *job = summary->job;
    double span_s = job->wall_s > 0 ? job->wall_s : summary->chart_bin_s * BINS;
    for (size_t i = 0; !(job->wall_s > 0 || summary->chart_bin_s > 0) &&
                       i < (size_t)IOTIDE_LAYER_COUNT * IOTIDE_DIRECTION_COUNT;
         i++) {
        const struct iotide_table *table = &job->layers[i / IOTIDE_DIRECTION_COUNT];
        const struct iotide_column *ends =
            iotide_table_find_named(table, STAMPS[i % IOTIDE_DIRECTION_COUNT][1]);
        for (size_t row = 0; ends && row < table->row_count; row++)
            span_s = fmax(span_s, iotide_column_get_double(ends, row));
    }
    return isfinite(span_s) && span_s > LEAST_SPAN_S ? span_s : LEAST_SPAN_S;
}

static void spread(const struct iotide_loads *loads, double start_s, double end_s, double bytes,
                   double *bins)
{
    double limit = (double)loads->bin_count;
    double from = end_s > 0 ? fmin(fmax(start_s / loads->bin_s, 0), limit) : 0;
    double to = end_s > 0 ? fmin(fmax(end_s / loads->bin_s, from), limit) : limit;
    size_t bin = from < limit ? (size_t)from : loads->bin_count - 1;
    if (to <= (double)bin + 1) {
        bins[bin] += bytes;
        return;
    }
    for (; (double)bin < to; bin++) {
        double left = from > (double)bin ? from : (double)bin;
        bins[bin] += bytes * ((to < (double)bin + 1 ? to : (double)bin + 1) - left) / (to - from);
    }
}

static size_t place_of(const struct iotide_summary *summary, uint32_t object)
{
    uint32_t index = summary->job->objects.items[object].mount;
    const struct iotide_mount *mount =
        index == IOTIDE_NONE ? NULL : &summary->job->mounts.items[index];
    size_t place = 0;
    while (place < summary->file_systems.count && summary->file_systems.items[place].mount != mount)
        place++;
    return place;
}

static int64_t calls_of(const struct iotide_usage *usage)
{
    const int64_t *figures = usage->metrics;
    return iotide_known_sum(iotide_known_sum(figures[IOTIDE_OPENS], figures[IOTIDE_STATS]),
                            figures[IOTIDE_ERRORS]);
}

/* `weights` and the loads have a spare item, for rows that are on no listed file system. */
static void add_layer(const struct iotide_summary *summary, const struct iotide_table *table,
                      struct iotide_loads *loads, struct weights *weights)
{
    static const char *const BYTES[] = {"BYTES_READ", "BYTES_WRITTEN"};
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        const struct iotide_column *bytes = iotide_table_find_named(table, BYTES[way]),
                                   *start = iotide_table_find_named(table, STAMPS[way][0]),
                                   *end = iotide_table_find_named(table, STAMPS[way][1]);
        for (size_t row = 0; bytes && row < table->row_count; row++)
            if (iotide_column_get(bytes, row) > 0)
                spread(loads, iotide_column_get_double_or(start, row, 0),
                       end ? iotide_column_get_double(end, row) : 0,
                       (double)iotide_column_get(bytes, row),
                       weights[place_of(summary, iotide_table_object(table, row))].of[way]);
    }
    for (size_t i = 0; i < IOTIDE_COUNT_OF(NAME_CALLS); i++) {
        const struct iotide_column *calls = iotide_table_find_named(table, NAME_CALLS[i]);
        for (size_t row = 0; calls && calls->page_count && row < table->row_count; row++) {
            int64_t count = iotide_column_get(calls, row);
            if (count <= 0)
                continue;
            struct iotide_load *load =
                &loads->items[place_of(summary, iotide_table_object(table, row))];
            load->metadata_ops = iotide_known_sum(load->metadata_ops, count);
            loads->metadata_ops = iotide_known_sum(loads->metadata_ops, count);
        }
    }
}

/* How much the job's timelines say moved in each bin, for each byte of weight there. */
static void find_scales(const struct iotide_summary *summary, const struct iotide_loads *loads,
                        const struct weights *weights, size_t way, double *scales)
{
    size_t group = BINS / loads->bin_count;
    for (size_t bin = 0; bin < loads->bin_count; bin++) {
        double weight = 0, moved = 0;
        for (size_t place = 0; place < summary->file_systems.count; place++)
            weight += weights[place].of[way][bin];
        for (size_t i = 0; summary->chart_bin_s > 0 && i < group; i++)
            moved += summary->chart[way][bin * group + i];
        scales[bin] = weight > 0 ? moved / weight : 0;
    }
}

/* Rounds running sums, so that no byte is lost. False if there are no weights to go by. */
static bool share_out(int64_t bytes, const double *weights, const double *scales, size_t count,
                      int64_t *bins)
{
    double sums[BINS], total = 0;
    for (size_t bin = 0; bin < count; bin++)
        sums[bin] = total += weights[bin] * (scales ? scales[bin] : 1);
    if (!isnormal(total))
        return false;
    int64_t given = 0;
    for (size_t bin = 0; bin < count; bin++) {
        double due = sums[bin] / total * (double)bytes;
        bins[bin] = (due < (double)bytes ? (int64_t)due : bytes) - given;
        given += bins[bin];
    }
    return true;
}

int iotide_loads_of(const struct iotide_summary *summary, struct iotide_loads *loads)
{
    size_t count = summary->file_systems.count;
    *loads = (struct iotide_loads){.span_s = span_of(summary),
                                   .bin_count = BINS,
                                   .metadata_ops = calls_of(&summary->total),
                                   .items = calloc(count + 1, sizeof *loads->items)};
    while (loads->bin_count > 1 &&
           (BINS % loads->bin_count || loads->span_s < LEAST_BIN_S * (double)loads->bin_count))
        loads->bin_count--;
    loads->bin_s = loads->span_s / (double)loads->bin_count;
    struct weights *weights = loads->items ? calloc(count + 1, sizeof *weights) : NULL;
    if (!weights)
        return -1;
    for (size_t place = 0; place < count; place++)
        loads->items[place].metadata_ops = calls_of(&summary->file_systems.items[place].usage);
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (summary->layers[layer].counted)
            add_layer(summary, &summary->job->layers[layer], loads, weights);
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        double scales[BINS];
        find_scales(summary, loads, weights, way, scales);
        for (size_t place = 0; place < count; place++) {
            int64_t bytes =
                summary->file_systems.items[place].usage.metrics[IOTIDE_BYTES_READ + way];
            int64_t *bins = loads->items[place].bins[way];
            const double *own = weights[place].of[way];
            if (bytes > 0 && !share_out(bytes, own, scales, loads->bin_count, bins))
                share_out(bytes, own, NULL, loads->bin_count, bins);
        }
    }
    free(weights);
    return 0;
}
