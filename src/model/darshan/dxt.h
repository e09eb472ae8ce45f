/* dxt.h: a trace in DXT's shape: successful reads and writes, in a record for each layer, rank and
 * file. Records are in the order of the Darshan log, else of their first operations.
 */
#ifndef IOTIDE_MODEL_DARSHAN_DXT_H
#define IOTIDE_MODEL_DARSHAN_DXT_H

#include "model/darshan/segments.h"
#include "model/darshan/view.h"

struct iotide_dxt_record {
    uint32_t object, process;
    uint64_t counts[2]; /* writes, reads */
    uint64_t thread_count, last_thread;
};

struct iotide_dxt {
    const struct iotide_darshan_view *view;
    struct iotide_dxt_layer {
        IOTIDE_ARRAY(struct iotide_dxt_record) records;
        struct iotide_map by_key;
        bool is_wanted;
    } layers[IOTIDE_LAYER_COUNT];
    struct iotide_map threads;
    /* Layer by layer and record by record: its writes, then its reads. */
    struct iotide_segments *segments;
    uint64_t left_out; /* operations */
};

/* `every_layer` takes those that Darshan does not trace as well. Free the result on failure too. */
int iotide_dxt_gather(const struct iotide_darshan_view *view, bool every_layer,
                      struct iotide_dxt *dxt, struct iotide_error *error);
void iotide_dxt_free(struct iotide_dxt *dxt);

#endif
