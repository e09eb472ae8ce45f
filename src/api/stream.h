/* stream.h: turns a function that writes a table's rows into an Arrow stream.
 *
 * Traces push their operations and Arrow pulls its batches, so the function runs on a thread, which
 * waits whenever a batch is ready and not yet taken.
 */
#ifndef IOTIDE_API_STREAM_H
#define IOTIDE_API_STREAM_H

#include "api/batch.h"
#include "api/call.h"

struct iotide_table_request {
    struct iotide_table_writer *table;
    const struct iotide_job *job;
    enum iotide_layer layer;   /* IOTIDE_LAYER_COUNT for all */
    struct iotide_error error; /* "out of memory" until another cause is set */
};

/* Called twice: for the header row alone, and then on the stream's thread for the rows.
 * Returns 0, or -1 for the request's error. */
typedef int iotide_table_source(struct iotide_table_request *request);

static inline bool iotide_request_has_layer(const struct iotide_table_request *request,
                                            enum iotide_layer layer)
{
    return request->layer == IOTIDE_LAYER_COUNT || request->layer == layer;
}

/* `batch_rows` is 0 for a size that suits the table's width. */
int iotide_stream_export(struct iotide_log *log, iotide_table_source *source,
                         enum iotide_layer layer, size_t batch_rows, struct ArrowArrayStream *out,
                         struct iotide_error *error);

#endif
