/* signal_builder.c: sorts transfers into signals by layer; see signal_builder.h. */
#include "analysis/live/signal_builder.h"

#include <math.h>

int iotide_collector_open(struct iotide_collector *collector,
                          const struct iotide_feed_options *options, struct iotide_error *error)
{
    *collector =
        (struct iotide_collector){.options = options,
                                  .sink = iotide_sink_new(&options->inputs, ""),
                                  .asked_for = {.source = "trace", .layer = options->period.layer},
                                  .storage = {.source = "trace", .layer = IOTIDE_LAYER_COUNT},
                                  .library = {.source = "trace", .layer = IOTIDE_LAYER_MPIIO}};
    return collector->sink ? 0 : iotide_fail_memory(error);
}

static void free_signals(struct iotide_collector *collector)
{
    iotide_traffic_free(&collector->asked_for);
    iotide_traffic_free(&collector->storage);
    iotide_traffic_free(&collector->library);
}

void iotide_collector_close(struct iotide_collector *collector)
{
    free_signals(collector);
    iotide_sink_free(collector->sink);
}

static bool is_empty(const struct iotide_traffic *traffic)
{
    return !traffic->signals[IOTIDE_READING].interval_count &&
           !traffic->signals[IOTIDE_WRITING].interval_count;
}

static struct iotide_traffic *traffic_in_use(struct iotide_collector *collector)
{
    const struct iotide_period_options *options = &collector->options->period;
    if (!is_empty(&collector->asked_for) ||
        (options->layer != IOTIDE_LAYER_COUNT && !options->layer_is_a_wish))
        return &collector->asked_for;
    return is_empty(&collector->storage) && !is_empty(&collector->library) ? &collector->library
                                                                           : &collector->storage;
}

/* Tells log rotation from a new run, by the first transfer of the new file. A rotated file
 * continues where the old one ended. One that starts in the first half of the known span is a
 * new run or a rewrite, so the signals so far are discarded. */
static void settle_restart(struct iotide_collector *collector, double start_s)
{
    struct iotide_span known = {INFINITY, -INFINITY};
    const struct iotide_signal *signals = traffic_in_use(collector)->signals;
    for (const struct iotide_signal *it = signals; it < signals + IOTIDE_DIRECTION_COUNT; it++)
        if (it->interval_count > 0)
            known = (struct iotide_span){fmin(known.start_s, it->span.start_s),
                                         fmax(known.end_s, it->span.end_s)};
    if (start_s < (known.start_s + known.end_s) / 2)
        free_signals(collector);
    collector->may_start_over = false;
}

static int take_block(void *context, const struct iotide_kept_transfer *block, size_t count,
                      struct iotide_error *error)
{
    struct iotide_collector *collector = context;
    for (const struct iotide_kept_transfer *it = block; it < block + count; it++) {
        if (it->failed || !iotide_kind_moves_data(it->kind))
            continue;
        if (collector->may_start_over)
            settle_restart(collector, it->start_s);
        struct iotide_traffic *traffic =
            it->layer == collector->asked_for.layer               ? &collector->asked_for
            : iotide_layer_role(it->layer) == IOTIDE_ROLE_STORAGE ? &collector->storage
                                                                  : &collector->library;
        enum iotide_activity direction =
            it->kind == IOTIDE_KIND_READ ? IOTIDE_READING : IOTIDE_WRITING;
        if (iotide_signal_add(&traffic->signals[direction], it->start_s, it->end_s, it->amount) < 0)
            return iotide_fail_memory(error);
        collector->changed |= it->amount > 0;
    }
    return 0;
}

int iotide_collector_take(struct iotide_collector *collector, struct iotide_feed *feed,
                          struct iotide_error *error)
{
    struct iotide_sink *sink = collector->sink;
    int result = iotide_sink_scan(sink, take_block, collector, error);
    iotide_sink_drop(sink);
    if (sink->epoch_s > 0)
        sink->job->start_unix_ns = (int64_t)sink->epoch_s * 1000000000;
    feed->job = sink->job;
    feed->traffic = traffic_in_use(collector);
    feed->traffic->is_relative = sink->amounts_are_levels;
    return result;
}
