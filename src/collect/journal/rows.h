/* rows.h: writes a file's sums as a row of its layer's table, under the schema's names. */
#ifndef IOTIDE_COLLECT_JOURNAL_ROWS_H
#define IOTIDE_COLLECT_JOURNAL_ROWS_H

#include "collect/journal/collector.h"
#include "collect/journal/sums.h"

struct iotide_row {
    enum iotide_layer layer;
    uint32_t object, process, block_size;
    uint64_t renamed_from, renamed_to; /* objects' ids */
};

/* Returns -1 if memory ran out. The collector's `rows` is made on demand, and is freed by free().
 */
int iotide_write_row(struct iotide_collector *collector, const struct iotide_row *row,
                     struct iotide_sums *sums);

#endif
