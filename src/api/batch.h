/* batch.h: builds an Arrow record batch a cell at a time, from left to right.
 *
 * When memory runs out `failed` is set and stays set, so a writer adds everything and checks once.
 */
#ifndef IOTIDE_API_BATCH_H
#define IOTIDE_API_BATCH_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "iotide/arrow.h"

enum iotide_arrow_type {
    IOTIDE_ARROW_INT,
    IOTIDE_ARROW_UNSIGNED,
    IOTIDE_ARROW_DOUBLE,
    IOTIDE_ARROW_TEXT,
    IOTIDE_ARROW_LABEL, /* text that repeats: each batch has a dictionary of it */
};

struct iotide_heading {
    const char *name;
    enum iotide_arrow_type type;
};

struct iotide_batch_column {
    enum iotide_arrow_type type;
    void *cells;      /* numbers, or indexes of labels */
    uint8_t *present; /* a bit a row; NULL until there is a null */
    size_t null_count;
    struct iotide_buffer offsets, characters; /* of the texts, or of the labels */

    IOTIDE_ARRAY(const char *) labels;
    struct iotide_map label_by_address, label_by_hash;
    const char *last_label;
    uint32_t last_index;
};

struct iotide_batch {
    struct iotide_batch_column *columns, *next;
    size_t column_count, row_count, most_rows;
    size_t text_size;
    bool failed;
};

/* These return -1 if memory ran out. */
int iotide_schema_export(const struct iotide_heading *headings, size_t count,
                         struct ArrowSchema *schema);
/* Free the batch, whatever is returned. */
int iotide_batch_start(struct iotide_batch *batch, const struct iotide_heading *headings,
                       size_t count, size_t most_rows);
/* Moves the rows out. The batch can then only be freed. */
int iotide_batch_export(struct iotide_batch *batch, struct ArrowArray *array);
void iotide_batch_free(struct iotide_batch *batch);

void iotide_cell_null(struct iotide_batch *batch);
/* NULL and "" are null. Bytes that are not UTF-8 are written as JSON has them (base/json.h). */
void iotide_cell_text(struct iotide_batch *batch, const char *text);
/* Likewise, but the text must stay where it is, unchanged, until the batch is exported. */
void iotide_cell_label(struct iotide_batch *batch, const char *text);

static inline void iotide_cell_int(struct iotide_batch *batch, int64_t value)
{
    ((int64_t *)batch->next++->cells)[batch->row_count] = value;
}

/* For what cannot be negative: a negative value is unknown, and so null. */
static inline void iotide_cell_count(struct iotide_batch *batch, int64_t value)
{
    if (value < 0)
        iotide_cell_null(batch);
    else
        iotide_cell_int(batch, value);
}

/* 0 is null. */
static inline void iotide_cell_id(struct iotide_batch *batch, uint64_t id)
{
    if (id == 0)
        iotide_cell_null(batch);
    else
        iotide_cell_int(batch, (int64_t)id);
}

static inline void iotide_cell_double(struct iotide_batch *batch, double value)
{
    ((double *)batch->next++->cells)[batch->row_count] = value;
}

/* NaN is null. */
static inline void iotide_cell_number(struct iotide_batch *batch, double value)
{
    if (isnan(value))
        iotide_cell_null(batch);
    else
        iotide_cell_double(batch, value);
}

/* A negative value is null. */
static inline void iotide_cell_nonneg_double(struct iotide_batch *batch, double value)
{
    if (value >= 0)
        iotide_cell_double(batch, value);
    else
        iotide_cell_null(batch);
}

/* Ends a row. Returns whether there is room for another. */
static inline bool iotide_batch_end_row(struct iotide_batch *batch)
{
    enum { ENOUGH_TEXT = 64 << 20 }; /* offsets have 32 bits */
    batch->next = batch->columns;
    return ++batch->row_count < batch->most_rows && batch->text_size < ENOUGH_TEXT &&
           !batch->failed;
}

#endif
