/* tables.h: the tables of a log. docs/tables.md describes their columns. */
#ifndef IOTIDE_API_TABLES_H
#define IOTIDE_API_TABLES_H

#include "api/stream.h"

extern const struct iotide_sheet_type iotide_sheet_processes, iotide_sheet_files,
    iotide_sheet_counters, iotide_sheet_timeline, iotide_sheet_trace, iotide_sheet_regions,
    iotide_sheet_regions_by_rank, iotide_sheet_metadata, iotide_sheet_notes;

/* clang-format off */
#define IOTIDE_PROCESS_HEADINGS {"process", IOTIDE_ARROW_INT}, {"rank", IOTIDE_ARROW_INT}
/* clang-format on */

/* The two cells under those. Both are null for IOTIDE_NONE. */
static inline void iotide_cells_process(struct iotide_sheet *sheet, uint32_t process)
{
    bool is_one = process != IOTIDE_NONE;
    iotide_cell_count(&sheet->batch, is_one ? (int64_t)process : IOTIDE_UNKNOWN);
    iotide_cell_count(&sheet->batch,
                      is_one ? sheet->job->processes.items[process].rank : IOTIDE_UNKNOWN);
}

static inline void iotide_cell_estimated(struct iotide_batch *batch, enum iotide_layer layer)
{
    iotide_cell_int(batch, iotide_layer_role(layer) == IOTIDE_ROLE_ESTIMATE);
}

#endif
