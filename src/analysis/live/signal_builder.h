/* signal_builder.h: turns the transfers that trace parsers put in a sink into growing signals,
 * for the file and ZeroMQ sources. */
#ifndef IOTIDE_ANALYSIS_LIVE_SIGNAL_BUILDER_H
#define IOTIDE_ANALYSIS_LIVE_SIGNAL_BUILDER_H

#include "analysis/live/source.h"
#include "formats/stream/sink.h"

struct iotide_signal_builder {
    const struct iotide_live_options *options;
    struct iotide_sink *sink;
    /* One transfer appears in several layers, so layers are never added together. The signals used
     * are those of the requested layer; if those are empty and the request was only a default, the
     * storage layers', unless the model counts a library layer. */
    struct iotide_traffic requested, storage, library;
    iotide_layer_set seen_layers;
    int64_t bytes[IOTIDE_LAYER_COUNT]; /* so far */
    bool may_start_over;               /* a file was truncated or replaced; see settle_restart() */
    bool changed;
};

/* Close the builder even if this fails. */
int iotide_signal_builder_open(struct iotide_signal_builder *builder,
                               const struct iotide_live_options *options,
                               struct iotide_error *error);
/* Drains the sink into the signals, and sets the source's `traffic` and `job`. */
int iotide_signal_builder_drain(struct iotide_signal_builder *builder,
                                struct iotide_live_source *source, struct iotide_error *error);
void iotide_signal_builder_close(struct iotide_signal_builder *builder);

#endif
