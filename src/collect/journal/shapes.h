/* shapes.h: how often a dataset was accessed in each shape, added over a process's threads. */
#ifndef IOTIDE_COLLECT_JOURNAL_SHAPES_H
#define IOTIDE_COLLECT_JOURNAL_SHAPES_H

#include "base/array.h"
#include "collect/journal/view.h"

struct iotide_shape_counts {
    IOTIDE_ARRAY(struct iotide_journal_shape) entries;
    uint64_t untallied;
};

/* Takes a record of any layer. Returns -1 if memory ran out. */
int iotide_shape_counts_add(struct iotide_shape_counts *counts, struct iotide_journal_view *view,
                            const struct iotide_journal_record *record);
/* Leaves one entry a shape, by falling count and then falling size. */
void iotide_shape_counts_rank(struct iotide_shape_counts *counts);

#endif
