/* collector.h: moves what parsers find into signals as it comes, counting each byte once. */
#ifndef IOTIDE_CLI_LIVE_COLLECTOR_H
#define IOTIDE_CLI_LIVE_COLLECTOR_H

#include "cli/live/feed.h"
#include "formats/stream/sink.h"

struct iotide_collector {
    const struct iotide_feed_options *options;
    struct iotide_sink *sink;
    /* The second, of all that reaches storage or else of a library, serves if the first is empty.
     */
    struct iotide_traffic asked_for, storage, library;
    bool may_start_over; /* the next intervals may repeat those so far, or be a new run's */
    bool changed;
};

/* Close the collector, whatever is returned. */
int iotide_collector_open(struct iotide_collector *collector,
                          const struct iotide_feed_options *options, struct iotide_error *error);
/* Empties the sink into the signals, and points the feed at them. */
int iotide_collector_take(struct iotide_collector *collector, struct iotide_feed *feed,
                          struct iotide_error *error);
void iotide_collector_close(struct iotide_collector *collector);

/* Says on stderr that a record or message was passed over. */
void iotide_collector_complain(const struct iotide_error *error);

#endif
