/* row_groups.h: internal to combine.c and its helpers: the groups of rows that each merge into
 * one row. */
#ifndef IOTIDE_MODEL_ROW_GROUPS_H
#define IOTIDE_MODEL_ROW_GROUPS_H

#include "model/job.h"

/* Group g is row g of `to`, and rows[starts[g]] up to rows[starts[g + 1]] of `from`. */
struct iotide_row_groups {
    const struct iotide_job *job;
    const struct iotide_table *from;
    struct iotide_table *to;
    uint32_t *rows, *starts;
};

/* For groups of several rows, these recompute the counters that cannot be merged one column at a
 * time: commonest values, and fastest and slowest ranks. They return -1 if memory ran out. */
int iotide_combine_commonest(const struct iotide_row_groups *groups, const char *table_name,
                             const char *untallied_name);
int iotide_combine_rank_metrics(const struct iotide_row_groups *groups);

#endif
