/* table_counters.c: the Arrow table with a row for each layer, object and process, and a column for
 * each counter that any of the chosen layers has. */
#include <stdlib.h>

#include "api/tables.h"
#include "base/order.h"
#include "model/file_list.h"

struct counter_source {
    const char *name;
    const struct iotide_counter *counter;
    const struct iotide_column
        *cells; /* of the layer being written; NULL if it lacks the counter */
};

struct counter_sources {
    struct counter_source *items;
    size_t count, capacity;
};

/* In the schema's order, and a family's members by their names. */
static int compare_sources(const void *a, const void *b)
{
    const struct counter_source *x = a, *y = b;
    return x->counter != y->counter ? (x->counter < y->counter ? -1 : 1)
                                    : strverscmp(x->name, y->name);
}

static int find_counters(const struct iotide_table_request *request, struct counter_sources *all)
{
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *rows = &request->job->layers[layer];
        for (size_t i = 0; iotide_request_has_layer(request, layer) && i < rows->columns.count;
             i++) {
            const struct iotide_counter_column *column = rows->columns.items[i];
            struct counter_source source = {column->name, column->counter, NULL};
            if (iotide_append(all, source) < 0)
                return -1;
        }
    }
    iotide_sort_items(all, compare_sources);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].counter->unit != IOTIDE_UNIT_BLOB &&
            (!kept || compare_sources(&all->items[kept - 1], &all->items[i]) != 0))
            all->items[kept++] = all->items[i];
    all->count = kept;
    return 0;
}

static void counter_column(struct iotide_table_writer *table, const struct counter_source *source,
                           size_t row)
{
    enum iotide_unit unit = source->counter->unit;
    int64_t bits = source->cells ? iotide_column_get(source->cells, row) : 0;
    bool is_known = source->cells && (bits != 0 || unit != IOTIDE_UNIT_TIMESTAMP);
    if (unit == IOTIDE_UNIT_ID)
        iotide_col_id(table, source->name, NULL, (uint64_t)bits);
    else if (iotide_unit_is_double(unit))
        iotide_col(table, source->name, NULL,
                   (struct iotide_table_cell){0, IOTIDE_TABLE_DOUBLE,
                                              is_known && iotide_double_of(bits) != IOTIDE_UNKNOWN,
                                              .integer = bits});
    else
        iotide_col(table, source->name, NULL,
                   (struct iotide_table_cell){0, IOTIDE_TABLE_INT,
                                              is_known && bits != IOTIDE_UNKNOWN, .integer = bits});
}

static int counter_row(struct iotide_table_request *request, const struct counter_sources *all,
                       enum iotide_layer layer, size_t row)
{
    static const struct iotide_object PLACEHOLDER;
    struct iotide_table_writer *table = request->table;
    const struct iotide_job *job = request->job;
    const struct iotide_table *rows = table->wants_header ? NULL : &job->layers[layer];
    const struct iotide_object *object =
        rows ? &job->objects.items[iotide_table_object(rows, row)] : &PLACEHOLDER;
    iotide_col_text(table, "layer", NULL, IOTIDE_AS_NAME, iotide_layer_name(layer));
    iotide_process_columns(table, job, rows ? iotide_table_process(rows, row) : IOTIDE_NONE);
    iotide_col_text(table, "path", NULL, IOTIDE_AS_PATH, object->name);
    iotide_col_text(table, "kind", NULL, IOTIDE_AS_NAME,
                    iotide_file_kind_name((enum iotide_file_kind)object->kind));
    iotide_col_id(table, "id", NULL, object->id);
    for (size_t i = 0; i < all->count; i++)
        counter_column(table, &all->items[i], row);
    return iotide_end_row(table);
}

static int layer_rows(struct iotide_table_request *request, struct counter_sources *all)
{
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *rows = &request->job->layers[layer];
        if (!iotide_request_has_layer(request, layer) || !rows->columns.count)
            continue;
        for (size_t i = 0; i < all->count; i++)
            all->items[i].cells = iotide_table_find_named(rows, all->items[i].name);
        for (size_t row = 0; row < rows->row_count; row++)
            if (counter_row(request, all, layer, row) < 0)
                return -1;
    }
    return 0;
}

int iotide_arrow_counters(struct iotide_table_request *request)
{
    struct counter_sources all = {0};
    int result = find_counters(request, &all);
    if (result == 0)
        result = request->table->wants_header ? counter_row(request, &all, 0, 0)
                                              : layer_rows(request, &all);
    free(all.items);
    return result;
}
