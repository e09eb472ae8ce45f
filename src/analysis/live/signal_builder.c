/* signal_builder.c: sorts transfers into signals by layer; see signal_builder.h. */
#include "analysis/live/signal_builder.h"

#include <math.h>

#include "model/rollup.h"

int iotide_signal_builder_open(struct iotide_signal_builder *builder,
                               const struct iotide_live_options *options,
                               struct iotide_error *error)
{
    *builder = (struct iotide_signal_builder){
        .options = options,
        .sink = iotide_sink_new(&options->inputs, ""),
        .requested = {.source = "trace", .layer = options->period.layer},
        .storage = {.source = "trace", .layer = IOTIDE_LAYER_COUNT},
        .library = {.source = "trace", .layer = IOTIDE_LAYER_MPIIO}};
    return builder->sink ? 0 : iotide_fail_memory(error);
}

static void free_signals(struct iotide_signal_builder *builder)
{
    iotide_traffic_free(&builder->requested);
    iotide_traffic_free(&builder->storage);
    iotide_traffic_free(&builder->library);
    builder->seen_layers = 0;
    memset(builder->bytes, 0, sizeof builder->bytes);
}

void iotide_signal_builder_close(struct iotide_signal_builder *builder)
{
    free_signals(builder);
    iotide_sink_free(builder->sink);
}

static bool is_empty(const struct iotide_traffic *traffic)
{
    return !traffic->signals[IOTIDE_READING].interval_count &&
           !traffic->signals[IOTIDE_WRITING].interval_count;
}

static struct iotide_traffic *traffic_in_use(struct iotide_signal_builder *builder)
{
    const struct iotide_period_options *options = &builder->options->period;
    if (!is_empty(&builder->requested) ||
        (options->layer != IOTIDE_LAYER_COUNT && !options->layer_is_optional))
        return &builder->requested;
    iotide_layer_set counted = iotide_counted_layers_of(builder->seen_layers, builder->bytes);
    bool counts_library = counted & iotide_layers_with_role(IOTIDE_ROLE_LIBRARY);
    return counts_library || (is_empty(&builder->storage) && !is_empty(&builder->library))
               ? &builder->library
               : &builder->storage;
}

/* Tells log rotation from a new run, by the first transfer of the new file. A rotated file
 * continues where the old one ended. One that starts in the first half of the known span is a
 * new run or a rewrite, so the signals so far are discarded. */
static void settle_restart(struct iotide_signal_builder *builder, double start_s)
{
    struct iotide_span known = {INFINITY, -INFINITY};
    const struct iotide_signal *signals = traffic_in_use(builder)->signals;
    for (const struct iotide_signal *it = signals; it < signals + IOTIDE_DIRECTION_COUNT; it++)
        if (it->interval_count > 0)
            known = (struct iotide_span){fmin(known.start_s, it->span.start_s),
                                         fmax(known.end_s, it->span.end_s)};
    if (start_s < (known.start_s + known.end_s) / 2)
        free_signals(builder);
    builder->may_start_over = false;
}

static int take_block(void *context, const struct iotide_kept_transfer *block, size_t count,
                      struct iotide_error *error)
{
    struct iotide_signal_builder *builder = context;
    for (const struct iotide_kept_transfer *it = block; it < block + count; it++) {
        if (it->failed || !iotide_kind_moves_data(it->kind))
            continue;
        if (builder->may_start_over)
            settle_restart(builder, it->start_s);
        struct iotide_traffic *traffic = it->layer == builder->requested.layer ? &builder->requested
                                         : iotide_layer_is_storage(it->layer)  ? &builder->storage
                                                                               : &builder->library;
        enum iotide_activity direction =
            it->kind == IOTIDE_KIND_READ ? IOTIDE_READING : IOTIDE_WRITING;
        if (iotide_signal_add(&traffic->signals[direction], it->start_s, it->end_s, it->amount) < 0)
            return iotide_fail_memory(error);
        builder->seen_layers |= iotide_only_layer(it->layer);
        builder->bytes[it->layer] =
            iotide_known_sum(builder->bytes[it->layer], llrint(fmin(it->amount, 0x1p62)));
        builder->changed |= it->amount > 0;
    }
    return 0;
}

int iotide_signal_builder_drain(struct iotide_signal_builder *builder,
                                struct iotide_live_source *source, struct iotide_error *error)
{
    struct iotide_sink *sink = builder->sink;
    int result = iotide_sink_scan(sink, take_block, builder, error);
    iotide_sink_drop(sink);
    if (sink->epoch_s > 0)
        sink->job->start_unix_ns = (int64_t)sink->epoch_s * 1000000000;
    source->job = sink->job;
    source->traffic = traffic_in_use(builder);
    source->traffic->is_relative = sink->amounts_are_levels;
    return result;
}
