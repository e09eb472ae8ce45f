#include "model/table.h"

#include <stdlib.h>

uint32_t iotide_table_add_row(struct iotide_table *table, uint32_t object, uint32_t process)
{
    size_t row = table->row_count;
    if (row >= IOTIDE_NONE || iotide_column_set(&table->objects, row, (int32_t)object) < 0 ||
        iotide_column_set(&table->processes, row, (int32_t)process) < 0)
        return IOTIDE_NONE;
    table->row_count++;
    return (uint32_t)row;
}

static struct iotide_column *find(const struct iotide_table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (*table->columns.items[i]->name == *name &&
            strcmp(table->columns.items[i]->name, name) == 0)
            return &table->columns.items[i]->cells;
    return NULL;
}

const struct iotide_column *iotide_table_find(const struct iotide_table *table, const char *name)
{
    return find(table, name);
}

struct iotide_column *iotide_table_column(struct iotide_table *table, const char *name)
{
    struct iotide_column *found = find(table, name);
    if (found)
        return found;
    const struct iotide_counter *counter = iotide_counter_named(name);
    size_t name_size = strlen(name) + 1;
    struct iotide_counter_column *column = counter ? calloc(1, sizeof *column + name_size) : NULL;
    struct iotide_counter_column **place = column ? iotide_push(&table->columns) : NULL;
    if (!place) {
        free(column);
        return NULL;
    }
    column->counter = counter;
    memcpy(column->name, name, name_size);
    *place = column;
    return &column->cells;
}

int64_t iotide_absent_cell(const struct iotide_counter *counter)
{
    if (iotide_counter_is_family(counter) || counter->unit == IOTIDE_UNIT_ID ||
        counter->unit == IOTIDE_UNIT_BLOB || counter->merge == IOTIDE_MERGE_TOP ||
        counter->merge == IOTIDE_MERGE_RANKS)
        return 0;
    return iotide_unit_is_real(counter->unit) ? iotide_bits_of(IOTIDE_UNKNOWN) : IOTIDE_UNKNOWN;
}

void iotide_table_free(struct iotide_table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        iotide_column_free(&table->columns.items[i]->cells);
        free(table->columns.items[i]);
    }
    free(table->columns.items);
    iotide_column_free(&table->objects);
    iotide_column_free(&table->processes);
    *table = (struct iotide_table){0};
}
