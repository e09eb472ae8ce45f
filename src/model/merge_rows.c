#include <math.h>
#include <stdlib.h>

#include "model/merger.h"

static int fill(struct iotide_counter_column *column, size_t first, size_t end)
{
    int64_t absent = iotide_absent_cell(column->counter);
    for (size_t row = first; absent && row < end; row++)
        if (iotide_column_set(&column->cells, row, absent) < 0)
            return -1;
    return 0;
}

/* Parts of one job mostly have their columns in the same order, hence the guess. */
static size_t index_of(const struct iotide_table *table, const char *name, size_t guess)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        size_t at = (guess + i) % table->columns.count;
        if (strcmp(table->columns.items[at]->name, name) == 0)
            return at;
    }
    return table->columns.count;
}

static int add_columns(struct iotide_table *to, const struct iotide_table *from, size_t old_rows)
{
    for (size_t i = 0, at = 0; i < from->columns.count; i++, at++) {
        const char *name = from->columns.items[i]->name;
        at = index_of(to, name, at);
        if (at == to->columns.count &&
            (!iotide_table_column_named(to, name) || fill(to->columns.items[at], 0, old_rows) < 0))
            return -1;
    }
    return 0;
}

/* Those of an input's table that the filter leaves, which may be very few of them. */
struct kept_rows {
    uint32_t *items;
    size_t count, capacity;
};

static int copy_cells(struct iotide_job *job, const struct iotide_merged_part *part,
                      const struct kept_rows *kept, const struct iotide_counter_column *source,
                      struct iotide_column *to, size_t to_row)
{
    bool is_blob = source->counter->unit == IOTIDE_UNIT_BLOB;
    int64_t last_blob = 0, last_copy = 0;
    for (size_t i = 0; source->cells.page_count && i < kept->count; i++) {
        uint32_t row = kept->items[i];
        int64_t value = iotide_column_get(&source->cells, row);
        if (is_blob && value && value != last_blob) {
            struct iotide_blob blob = iotide_job_blob(part->job, &source->cells, row);
            last_blob = value;
            if ((last_copy = iotide_job_add_blob(job, blob.bytes, blob.size)) < 0)
                return -1;
        }
        if (value && iotide_column_set(to, to_row, is_blob ? last_copy : value) < 0)
            return -1;
        to_row++;
    }
    return 0;
}

static int merge_rows(struct iotide_merger *merger, struct iotide_merged_part *part,
                      enum iotide_layer layer, struct kept_rows *kept)
{
    const struct iotide_table *from = &part->job->layers[layer];
    struct iotide_table *to = &merger->job->layers[layer];
    struct iotide_span *span = &part->rows[layer];
    to->partial = to->partial || from->partial;
    span->first = to->row_count;
    for (size_t row = 0; row < from->row_count; row++) {
        uint32_t object = part->objects[iotide_table_object(from, row)];
        if (object == IOTIDE_NONE)
            continue;
        uint32_t process = iotide_table_process(from, row);
        process += process == IOTIDE_NONE ? 0 : (uint32_t)part->processes.first;
        if (!iotide_push(kept) || iotide_table_add_row(to, object, process) == IOTIDE_NONE)
            return -1;
        kept->items[kept->count - 1] = (uint32_t)row;
    }
    span->end = to->row_count;
    if (span->end == span->first)
        return 0;
    int result = add_columns(to, from, span->first);
    for (size_t i = 0, guess = 0; result == 0 && i < to->columns.count; i++) {
        struct iotide_counter_column *column = to->columns.items[i];
        size_t at = index_of(from, column->name, guess);
        if (at == from->columns.count) {
            result = fill(column, span->first, span->end);
            continue;
        }
        result = copy_cells(merger->job, part, kept, from->columns.items[at], &column->cells,
                            span->first);
        guess = at + 1;
    }
    return result;
}

int iotide_merge_rows(struct iotide_merger *merger, struct iotide_merged_part *part,
                      enum iotide_layer layer)
{
    struct kept_rows kept = {0};
    int result = merge_rows(merger, part, layer, &kept);
    free(kept.items);
    return result;
}

int iotide_shift_rows(struct iotide_table *table, struct iotide_span rows, double shift_s,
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
