/* merge_rows.c: appends one input's counter tables to the merged job's. A counter that only some
 * inputs have is marked as not measured in the rows of the others. */
#include <math.h>
#include <stdlib.h>

#include "model/merger.h"

static int fill_absent(struct iotide_counter_column *column, size_t first, size_t end)
{
    int64_t absent = iotide_absent_cell(column->counter);
    for (size_t row = first; absent && row < end; row++)
        if (iotide_column_set(&column->cells, row, absent) < 0)
            return -1;
    return 0;
}

static int add_columns(struct iotide_table *to, const struct iotide_table *from, size_t old_rows)
{
    for (size_t i = 0; i < from->columns.count; i++) {
        size_t count = to->columns.count;
        if (!iotide_table_column_named(to, from->columns.items[i]->name) ||
            (to->columns.count > count && fill_absent(to->columns.items[count], 0, old_rows) < 0))
            return -1;
    }
    return 0;
}

/* Fills `rows` of the merged column from the input's rows that `kept` lists. */
static int copy_cells(struct iotide_job *job, const struct iotide_job *input,
                      const struct iotide_column *from, const uint32_t *kept,
                      struct iotide_counter_column *to, struct iotide_merged_range rows)
{
    bool is_blob = to->counter->unit == IOTIDE_UNIT_BLOB;
    int64_t last_blob = 0, last_copy = 0;
    for (size_t i = 0; from->page_count && i < rows.end - rows.first; i++) {
        int64_t value = iotide_column_get(from, kept[i]);
        if (is_blob && value && value != last_blob) {
            struct iotide_blob blob = iotide_job_blob(input, from, kept[i]);
            last_blob = value;
            if ((last_copy = iotide_job_add_blob(job, blob.bytes, blob.size)) < 0)
                return -1;
        }
        if (value && iotide_column_set(&to->cells, rows.first + i, is_blob ? last_copy : value) < 0)
            return -1;
    }
    return 0;
}

int iotide_merge_rows(struct iotide_merger *merger, struct iotide_merged_part *part,
                      enum iotide_layer layer)
{
    const struct iotide_table *from = &part->job->layers[layer];
    struct iotide_table *to = &merger->job->layers[layer];
    size_t first = to->row_count;
    uint32_t *kept = calloc(from->row_count + 1, sizeof *kept); /* the rows that pass the filter */
    int result = kept ? 0 : -1;
    to->partial = to->partial || from->partial;
    for (size_t row = 0; result == 0 && row < from->row_count; row++) {
        uint32_t object = part->objects[iotide_table_object(from, row)];
        uint32_t process = iotide_merged_process(part, iotide_table_process(from, row));
        kept[to->row_count - first] = (uint32_t)row;
        if (object != IOTIDE_NONE && iotide_table_add_row(to, object, process) == IOTIDE_NONE)
            result = -1;
    }
    part->rows[layer] = (struct iotide_merged_range){first, to->row_count};
    bool has_rows = to->row_count > first;
    if (result == 0 && has_rows)
        result = add_columns(to, from, first);
    for (size_t i = 0; result == 0 && has_rows && i < to->columns.count; i++) {
        struct iotide_counter_column *column = to->columns.items[i];
        const struct iotide_column *source = iotide_table_find_named(from, column->name);
        result = source
                     ? copy_cells(merger->job, part->job, source, kept, column, part->rows[layer])
                     : fill_absent(column, first, to->row_count);
    }
    free(kept);
    return result;
}

int iotide_shift_rows(struct iotide_table *table, struct iotide_merged_range rows, double shift_s,
                      int64_t rank_offset)
{
    int result = 0;
    for (size_t i = 0; rows.first < rows.end && i < table->columns.count; i++) {
        const struct iotide_counter *counter = table->columns.items[i]->counter;
        struct iotide_column *cells = &table->columns.items[i]->cells;
        bool is_time = shift_s != 0 && counter->unit == IOTIDE_UNIT_TIMESTAMP;
        bool is_rank = rank_offset && counter->merge == IOTIDE_MERGE_RANKS &&
                       counter->unit == IOTIDE_UNIT_NUMBER;
        for (size_t row = rows.first; (is_time || is_rank) && row < rows.end; row++) {
            int64_t cell = iotide_column_get(cells, row);
            /* A timestamp of 0 means never, so a shifted one must stay above 0. */
            if (is_time && iotide_double_of(cell) > 0)
                result |= iotide_column_set_double(cells, row,
                                                   fmax(iotide_double_of(cell) + shift_s, 1e-9));
            if (is_rank && cell >= 0 && cell <= INT32_MAX &&
                iotide_table_process(table, row) == IOTIDE_NONE)
                result |= iotide_column_set(cells, row, cell + rank_offset);
        }
    }
    return result;
}
