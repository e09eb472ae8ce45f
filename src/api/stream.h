/* stream.h: a function that writes a table's rows, as an Arrow stream.
 *
 * Traces push their operations and Arrow pulls its batches, so the function runs on a thread, which
 * waits whenever a batch is ready and not yet taken.
 */
#ifndef IOTIDE_API_STREAM_H
#define IOTIDE_API_STREAM_H

#include "api/batch.h"
#include "api/call.h"

/* One reading of a table. */
struct iotide_sheet {
    const struct iotide_job *job;
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for all */
    IOTIDE_ARRAY(struct iotide_heading) headings;
    struct iotide_batch batch;
    struct iotide_error error;
};

struct iotide_sheet_type {
    const char *name;
    bool has_layers;
    /* These return 0, or -1 with the sheet's error set. */
    int (*add_headings)(struct iotide_sheet *sheet);
    int (*add_rows)(struct iotide_sheet *sheet);
};

int iotide_sheet_add_headings(struct iotide_sheet *sheet, const struct iotide_heading *headings,
                              size_t count);

int iotide_sheet_pass_batch(struct iotide_sheet *sheet);

/* Returns -1 if no more rows can be taken. */
static inline int iotide_sheet_end_row(struct iotide_sheet *sheet)
{
    return iotide_batch_end_row(&sheet->batch) ? 0 : iotide_sheet_pass_batch(sheet);
}

static inline bool iotide_sheet_wants(const struct iotide_sheet *sheet, enum iotide_layer layer)
{
    return sheet->layer == IOTIDE_LAYER_COUNT || sheet->layer == layer;
}

/* `batch_rows` is 0 for a size that suits the table's width. */
int iotide_stream_export(struct iotide_log *log, const struct iotide_sheet_type *type,
                         enum iotide_layer layer, size_t batch_rows, struct ArrowArrayStream *out,
                         struct iotide_error *error);

#endif
