/* signal_builder.h: turns the transfers that trace parsers put in a sink into growing signals,
 * for the file and ZeroMQ sources. */
#ifndef IOTIDE_ANALYSIS_LIVE_SIGNAL_BUILDER_H
#define IOTIDE_ANALYSIS_LIVE_SIGNAL_BUILDER_H

#include "analysis/live/source.h"
#include "formats/stream/sink.h"

struct iotide_collector {
    const struct iotide_feed_options *options;
    struct iotide_sink *sink;
    /* One transfer appears in several layers, so layers are never added together. The signals used
     * are those of the requested layer; if those are empty and the request was only a default, the
     * storage layers'; failing that, the library layers'. */
    struct iotide_traffic asked_for, storage, library;
    bool may_start_over; /* a file was truncated or replaced; see settle_restart() */
    bool changed;
};

/* Close the builder even if this fails. */
int iotide_collector_open(struct iotide_collector *collector,
                          const struct iotide_feed_options *options, struct iotide_error *error);
/* Drains the sink into the signals, and sets the source's `traffic` and `job`. */
int iotide_collector_take(struct iotide_collector *collector, struct iotide_feed *feed,
                          struct iotide_error *error);
void iotide_collector_close(struct iotide_collector *collector);

#endif
