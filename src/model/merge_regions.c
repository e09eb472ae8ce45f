/* merge_regions.c: copies one input's regions into the merged job. Equal paths become one. */
#include <stdlib.h>

#include "model/merger.h"

static int copy_column(struct iotide_job *to, const struct iotide_job *from,
                       const struct iotide_region_column *column, uint32_t first_row)
{
    if (to->regions.columns.count == IOTIDE_MOST_REGION_METRICS)
        return 0;
    uint32_t index = iotide_job_region_column(to, &column->metric);
    if (index == IOTIDE_NONE)
        return -1;
    enum iotide_cell_type type = to->regions.columns.items[index].metric.type;
    bool is_same_type = type == column->metric.type;
    /* Two inputs may give one name different types; text and numbers cannot share a column. */
    if (!is_same_type && (type == IOTIDE_CELL_TEXT || column->metric.type == IOTIDE_CELL_TEXT))
        return 0;
    for (uint32_t row = 0; row < from->regions.rows.count; row++) {
        if (!iotide_region_cell_exists(column, row))
            continue;
        int64_t cell = iotide_column_get(&column->cells, row);
        if (type == IOTIDE_CELL_TEXT) {
            struct iotide_blob text = iotide_job_blob(from, &column->cells, row);
            if ((cell = iotide_job_add_blob(to, text.bytes, text.size)) < 0)
                return -1;
        } else if (!is_same_type) {
            double number = iotide_region_number(column, row);
            cell = type == IOTIDE_CELL_DOUBLE ? iotide_bits_of(number) : llround(number);
        }
        if (iotide_job_set_region_cell(to, first_row + row, index, cell) < 0)
            return -1;
    }
    return 0;
}

static int copy_table(struct iotide_merger *merger, const struct iotide_merged_part *part)
{
    const struct iotide_regions *from = &part->job->regions;
    uint32_t first_row = (uint32_t)merger->job->regions.rows.count;
    for (size_t i = 0; i < from->rows.count; i++) {
        const struct iotide_region_row *row = &from->rows.items[i];
        uint32_t process = iotide_merged_process(part, row->process);
        if (iotide_job_add_region_row(merger->job, part->regions[row->region], process) ==
            IOTIDE_NONE)
            return -1;
    }
    /* A region's I/O covers all files, so a path filter drops it. */
    bool drops_io = iotide_filter_has_paths(&merger->filter);
    for (size_t i = 0; i < from->columns.count; i++)
        if (!(drops_io && iotide_measure_is_io(from->columns.items[i].metric.measure)) &&
            copy_column(merger->job, part->job, &from->columns.items[i], first_row) < 0)
            return -1;
    return 0;
}

static int copy_blocks(struct iotide_merger *merger, struct iotide_merged_part *part)
{
    struct iotide_regions *to = &merger->job->regions;
    part->loop_blocks.first = to->blocks.count;
    for (size_t i = 0; i < part->job->regions.blocks.count; i++) {
        struct iotide_loop_block *block = iotide_push(&to->blocks);
        if (!block)
            return -1;
        *block = part->job->regions.blocks.items[i];
        block->region = part->regions[block->region];
        block->process = iotide_merged_process(part, block->process);
        if (iotide_filter_has_paths(&merger->filter)) {
            block->bytes_read = block->bytes_written = IOTIDE_UNKNOWN;
            block->io_s = IOTIDE_UNKNOWN;
        }
    }
    part->loop_blocks.end = to->blocks.count;
    return 0;
}

int iotide_merge_regions(struct iotide_merger *merger, struct iotide_merged_part *part)
{
    const struct iotide_regions *from = &part->job->regions;
    if (!from->paths.count)
        return 0;
    part->regions = calloc(from->paths.count, sizeof *part->regions);
    if (!part->regions || iotide_job_start_regions(merger->job) < 0)
        return -1;
    for (size_t i = 1; i < from->paths.count; i++) {
        const struct iotide_region *region = &from->paths.items[i];
        part->regions[i] = iotide_job_region(merger->job, part->regions[region->parent],
                                             region->name, region->kind);
        if (part->regions[i] == IOTIDE_NONE)
            return -1;
    }
    for (size_t i = part->processes.first; i < part->processes.end; i++) {
        struct iotide_process *process = &merger->job->processes.items[i];
        process->region = part->regions[process->region];
    }
    return copy_table(merger, part) < 0 ? -1 : copy_blocks(merger, part);
}
