/* traffic.c: feeds the period signals from a job's trace, or else from its timelines. */
#include "analysis/period/traffic.h"

#include <math.h>
#include <stdlib.h>

#include "model/rollup.h"
#include "model/timeline.h"

enum { MOST_MERGED_BINS = 1 << 18, WIDTH_CLASSES = 128 };

/* Timelines with less than this share of the bytes do not set the resolution. */
static const double MINOR_SHARE = 0.1;

struct signal_feeder {
    const struct iotide_job *job;
    const struct iotide_period_options *options;
    struct iotide_traffic *traffic;
    iotide_layer_set layers;                                       /* that the signals are of */
    double traced[IOTIDE_LAYER_COUNT], binned[IOTIDE_LAYER_COUNT]; /* bytes, wanted or not */
};

static double bytes_in(const double *by_layer, iotide_layer_set layers)
{
    double bytes = 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        bytes += iotide_has_layer(layers, layer) ? by_layer[layer] : 0;
    return bytes;
}

static bool wants(const struct signal_feeder *feeder, enum iotide_layer layer, uint32_t process)
{
    int64_t limit = feeder->options->rank_limit;
    return iotide_has_layer(feeder->layers, layer) &&
           (limit == 0 || process >= feeder->job->processes.count ||
            feeder->job->processes.items[process].rank < limit);
}

static int feed(const struct signal_feeder *feeder, enum iotide_activity direction, double start_s,
                double end_s, double bytes)
{
    const struct iotide_period_options *options = feeder->options;
    bool wanted = options->wanted[direction] || options->reads_if_no_writes;
    if (!wanted || end_s < options->window.start_s || start_s > options->window.end_s)
        return 0;
    return iotide_signal_add(&feeder->traffic->signals[direction], start_s, end_s, bytes);
}

static int feed_operations(void *context, const struct iotide_operation *block, size_t count,
                           struct iotide_error *error)
{
    struct signal_feeder *feeder = context;
    for (const struct iotide_operation *it = block; it < block + count; it++) {
        if (!iotide_kind_moves_data(it->kind) || it->moved <= 0)
            continue;
        feeder->traced[it->layer] += (double)it->moved;
        if (wants(feeder, it->layer, it->process) &&
            feed(feeder, it->kind == IOTIDE_KIND_READ ? IOTIDE_READING : IOTIDE_WRITING,
                 it->start_s, it->end_s, (double)it->moved) != 0)
            return iotide_fail_memory(error);
    }
    return 0;
}

/* A damaged timeline, with times that no job has, counts as empty. */
static double timeline_bytes(const struct iotide_timeline *timeline, enum iotide_activity direction)
{
    struct iotide_span span = iotide_timeline_span(timeline);
    bool is_sound = timeline->width_s > 1e-12 && fabs(span.start_s) < 1e12 && span.end_s < 1e12;
    return is_sound
               ? (double)iotide_timeline_sum(timeline, iotide_timeline_series(timeline, direction))
               : 0;
}

/* Bins in step with the coarsest timelines that matter, over all the time that any covers. */
static struct iotide_bins common_bins(const struct signal_feeder *feeder,
                                      enum iotide_activity direction)
{
    struct {
        double bytes;
        const struct iotide_timeline *widest;
    } classes[WIDTH_CLASSES] = {0};
    double total = 0, from_s = INFINITY, to_s = -INFINITY;
    for (size_t i = 0; i < feeder->job->timelines.count; i++) {
        const struct iotide_timeline *it = &feeder->job->timelines.items[i];
        double bytes = wants(feeder, it->layer, it->process) ? timeline_bytes(it, direction) : 0;
        if (bytes == 0)
            continue;
        int at = ilogb(it->width_s) + WIDTH_CLASSES / 2;
        if (!classes[at].widest || it->width_s > classes[at].widest->width_s)
            classes[at].widest = it;
        classes[at].bytes += bytes;
        total += bytes;
        from_s = fmin(from_s, it->origin_s);
        to_s = fmax(to_s, iotide_timeline_span(it).end_s);
    }
    double coarser = 0;
    for (int at = WIDTH_CLASSES - 1; at >= 0; at--) {
        const struct iotide_timeline *model = classes[at].widest;
        if (!model || (coarser += classes[at].bytes) < MINOR_SHARE * total)
            continue;
        double width_s = model->width_s * ceil((to_s - from_s) / model->width_s / MOST_MERGED_BINS);
        double origin_s = model->origin_s - ceil((model->origin_s - from_s) / width_s) * width_s;
        return (struct iotide_bins){origin_s, width_s, (size_t)((to_s - origin_s) / width_s) + 1,
                                    NULL};
    }
    return (struct iotide_bins){0};
}

static bool may_lie_within_call(const struct iotide_timeline *timeline, size_t bin)
{
    return !timeline->busy_ns || (double)timeline->busy_ns[bin] >= 0.99e9 * timeline->width_s;
}

/* Bins hold integers, so a long call's bins differ by one byte in a regular pattern that would pass
 * for a period. Returns the end of such a stretch from `start`, and sets its mean. */
static size_t level_stretch(const struct iotide_timeline *timeline, const int64_t *bins,
                            size_t start, double *mean)
{
    double least = (double)bins[start], most = least, total = least;
    size_t end = start + 1;
    if (may_lie_within_call(timeline, start)) {
        for (; end < timeline->bin_count && may_lie_within_call(timeline, end); end++) {
            least = fmin(least, (double)bins[end]);
            most = fmax(most, (double)bins[end]);
            if (most - least > 1 || least < 0)
                break;
            total += (double)bins[end];
        }
    }
    *mean = total / (double)(end - start);
    return end;
}

static void add_timeline(const struct iotide_bins *sum, const struct iotide_timeline *timeline,
                         const int64_t *bins)
{
    double bytes = 0;
    for (size_t i = 0, level_until = 0; i < timeline->bin_count; i++) {
        if (i == level_until)
            level_until = level_stretch(timeline, bins, i, &bytes);
        if (bytes > 0)
            iotide_bins_add(sum, NULL, iotide_timeline_bin(timeline, i), bytes);
    }
}

static int feed_timelines(const struct signal_feeder *feeder, enum iotide_activity direction)
{
    struct iotide_bins sum = common_bins(feeder, direction);
    if (sum.count == 0)
        return 0;
    if (!(sum.values = calloc(sum.count, sizeof *sum.values)))
        return -1;
    for (size_t i = 0; i < feeder->job->timelines.count; i++) {
        const struct iotide_timeline *it = &feeder->job->timelines.items[i];
        if (wants(feeder, it->layer, it->process) && timeline_bytes(it, direction) > 0)
            add_timeline(&sum, it, iotide_timeline_series(it, direction));
    }
    int status = 0;
    for (size_t i = 0; status == 0 && i < sum.count; i++)
        status = feed(feeder, direction, sum.origin_s + (double)i * sum.width_s,
                      sum.origin_s + (double)(i + 1) * sum.width_s, sum.values[i]);
    feeder->traffic->signals[direction].resolution_s = sum.width_s;
    free(sum.values);
    return status;
}

/* IOTIDE_LAYER_COUNT stands for the counted layers, which are named after their library if they
 * include one. */
static int feed_layer(struct signal_feeder *feeder, enum iotide_layer layer,
                      struct iotide_error *error)
{
    struct iotide_traffic *traffic = feeder->traffic;
    feeder->layers =
        layer == IOTIDE_LAYER_COUNT ? iotide_counted_layers(feeder->job) : iotide_only_layer(layer);
    iotide_layer_set library = feeder->layers & iotide_layers_with_role(IOTIDE_ROLE_LIBRARY);
    traffic->layer = library ? (enum iotide_layer)__builtin_ctzll(library) : layer;
    for (enum iotide_layer each = 0; each < IOTIDE_LAYER_COUNT; each++)
        feeder->traced[each] = 0;
    if (!feeder->options->timelines_only &&
        iotide_trace_scan(&feeder->job->trace, feed_operations, feeder, error) != 0)
        return -1;
    double traced = bytes_in(feeder->traced, feeder->layers),
           binned = bytes_in(feeder->binned, feeder->layers);
    traffic->source = traced > 0 ? "trace" : NULL;
    if (traced >= IOTIDE_NEARLY_ALL_BYTES * binned)
        return 0;
    traffic->source = "timelines";
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        iotide_signal_free(&traffic->signals[direction]);
        if (feed_timelines(feeder, direction) != 0)
            return iotide_fail_memory(error);
    }
    return 0;
}

/* The layer with most bytes, or IOTIDE_LAYER_COUNT if none has any. */
static enum iotide_layer busiest_layer(const struct signal_feeder *feeder)
{
    enum iotide_layer busiest = IOTIDE_LAYER_COUNT;
    double most = 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        double bytes = fmax(feeder->traced[layer], feeder->binned[layer]);
        if (bytes > most) {
            most = bytes;
            busiest = layer;
        }
    }
    return busiest;
}

int iotide_traffic_of(const struct iotide_job *job, const struct iotide_period_options *options,
                      struct iotide_traffic *traffic, struct iotide_error *error)
{
    *traffic = (struct iotide_traffic){.is_relative = job->trace.amounts_are_relative};
    struct signal_feeder feeder = {.job = job, .options = options, .traffic = traffic};
    for (size_t i = 0; i < job->timelines.count; i++) {
        const struct iotide_timeline *it = &job->timelines.items[i];
        feeder.binned[it->layer] +=
            timeline_bytes(it, IOTIDE_READING) + timeline_bytes(it, IOTIDE_WRITING);
    }
    if (feed_layer(&feeder, options->layer, error) != 0)
        return -1;
    enum iotide_layer busiest = busiest_layer(&feeder);
    if (traffic->source || busiest == IOTIDE_LAYER_COUNT)
        return 0;
    if (options->layer != IOTIDE_LAYER_COUNT && !options->layer_is_optional)
        return iotide_fail(error,
                           "no reads or writes of %s were recorded with both times and sizes, "
                           "but some were for %s",
                           iotide_layer_name(options->layer), iotide_layer_name(busiest));
    /* The layers that were asked for have no times, as when Darshan traced MPI-IO alone. */
    return feed_layer(&feeder, iotide_layer_is_storage(busiest) ? IOTIDE_LAYER_COUNT : busiest,
                      error);
}

void iotide_traffic_free(struct iotide_traffic *traffic)
{
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        iotide_signal_free(&traffic->signals[direction]);
}

int iotide_periods_of(const struct iotide_job *job, const struct iotide_period_options *options,
                      struct iotide_traffic *traffic, struct iotide_periods *periods,
                      struct iotide_error *error)
{
    *periods = (struct iotide_periods){0};
    int status = iotide_traffic_of(job, options, traffic, error);
    if (status == 0)
        status = iotide_periods_find(traffic->signals, options, periods, error);
    iotide_traffic_free(traffic);
    for (int direction = 0; !traffic->source && direction < IOTIDE_DIRECTION_COUNT; direction++)
        periods->of[direction].verdict = IOTIDE_VERDICT_NO_TIMES;
    return status;
}
