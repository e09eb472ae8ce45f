/* batch.h: the writer of output/table.h for Arrow. It builds one record batch at a time.
 *
 * The header row gives the schema. When memory runs out `failed` is set and stays set, so a caller
 * adds everything and checks once.
 */
#ifndef IOTIDE_API_BATCH_H
#define IOTIDE_API_BATCH_H

#include "iotide/arrow.h"
#include "output/table.h"

struct iotide_arrow_field {
    const char *name;   /* the column's key, which must outlive the batch */
    const char *format; /* Arrow's format string */
};

struct iotide_batch {
    struct iotide_table_writer table; /* first: callbacks cast it to the batch */
    IOTIDE_ARRAY(struct iotide_arrow_field) fields;
    struct iotide_batch_column *columns;
    void **vectors; /* each column's numbers, or its dictionary indexes */
    size_t most_rows, text_size;
    bool failed;
};

/* A batch that awaits its header row. `end_row` is called after that row and every other. */
struct iotide_batch iotide_batch_new(int (*end_row)(struct iotide_table_writer *table));
/* Frees the rows that are left, and keeps the fields. */
void iotide_batch_clear(struct iotide_batch *batch);

/* These return -1 if memory ran out. */
int iotide_batch_export_schema(const struct iotide_batch *batch, struct ArrowSchema *schema);
/* Clears the batch, and makes room for `most_rows` rows. */
int iotide_batch_start(struct iotide_batch *batch);
/* Moves the rows out. The batch must be started again before it takes more. */
int iotide_batch_export(struct iotide_batch *batch, struct ArrowArray *array);

/* Call after each row. Returns whether there is room for another. */
static inline bool iotide_batch_next_row(struct iotide_batch *batch)
{
    enum { ENOUGH_TEXT = 64 << 20 }; /* offsets have 32 bits */
    batch->table.next_vector = batch->vectors;
    return batch->table.row_count < batch->most_rows && batch->text_size < ENOUGH_TEXT &&
           !batch->failed;
}

#endif
