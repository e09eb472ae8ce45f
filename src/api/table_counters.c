/* table_counters.c: a row for each layer, object and process, and a column for each counter that
 * any of the layers has. */
#include <stdlib.h>

#include "analysis/files.h"
#include "api/tables.h"

static const struct iotide_heading KEYS[] = {
    {"layer", IOTIDE_ARROW_TEXT}, IOTIDE_PROCESS_HEADINGS,       {"path", IOTIDE_ARROW_TEXT},
    {"kind", IOTIDE_ARROW_TEXT},  {"id", IOTIDE_ARROW_UNSIGNED},
};

static enum iotide_arrow_type type_of(enum iotide_unit unit)
{
    return iotide_unit_is_double(unit) ? IOTIDE_ARROW_DOUBLE
           : unit == IOTIDE_UNIT_ID    ? IOTIDE_ARROW_UNSIGNED
                                       : IOTIDE_ARROW_INT;
}

/* In the schema's order, and a family's members by their names. */
static int compare_columns(const void *a, const void *b)
{
    const struct iotide_counter_column *x = *(void *const *)a, *y = *(void *const *)b;
    return x->counter != y->counter ? (x->counter < y->counter ? -1 : 1)
                                    : strverscmp(x->name, y->name);
}

static int add_headings(struct iotide_sheet *sheet)
{
    IOTIDE_ARRAY(const void *) all = {0};
    int result = iotide_sheet_add_headings(sheet, KEYS, IOTIDE_COUNT_OF(KEYS));
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &sheet->job->layers[layer];
        for (size_t i = 0; iotide_sheet_wants(sheet, layer) && i < table->columns.count; i++) {
            const void **column = iotide_push(&all);
            if (column)
                *column = table->columns.items[i];
            else
                result = iotide_fail_memory(&sheet->error);
        }
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_columns);
    for (size_t i = 0; result == 0 && i < all.count; i++) {
        const struct iotide_counter_column *column = all.items[i];
        struct iotide_heading heading = {column->name, type_of(column->counter->unit)};
        if (column->counter->unit != IOTIDE_UNIT_BLOB &&
            (i == 0 || compare_columns(&all.items[i - 1], &all.items[i]) != 0))
            result = iotide_sheet_add_headings(sheet, &heading, 1);
    }
    free(all.items);
    return result;
}

struct source {
    const struct iotide_column *cells; /* NULL if the layer lacks the counter */
    enum iotide_unit unit;
};

static void add_cell(struct iotide_batch *batch, struct source source, size_t row)
{
    int64_t cell = source.cells ? iotide_column_get(source.cells, row) : 0;
    bool zero_is_none = source.unit == IOTIDE_UNIT_ID || source.unit == IOTIDE_UNIT_TIMESTAMP;
    bool is_unknown = iotide_unit_is_double(source.unit)
                          ? iotide_double_of(cell) == IOTIDE_UNKNOWN
                          : cell == IOTIDE_UNKNOWN && source.unit != IOTIDE_UNIT_ID;
    if (!source.cells || is_unknown || (zero_is_none && cell == 0))
        iotide_cell_null(batch);
    else
        iotide_cell_int(batch, cell); /* a real's bits are as Arrow wants them */
}

static int add_layer(struct iotide_sheet *sheet, enum iotide_layer layer, struct source *sources)
{
    const struct iotide_table *table = &sheet->job->layers[layer];
    for (size_t i = IOTIDE_COUNT_OF(KEYS); i < sheet->headings.count; i++) {
        const char *name = sheet->headings.items[i].name;
        sources[i] =
            (struct source){iotide_table_find_named(table, name), iotide_counter_named(name)->unit};
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const struct iotide_object *object =
            &sheet->job->objects.items[iotide_table_object(table, row)];
        iotide_cell_text(&sheet->batch, iotide_layer_name(layer));
        iotide_cells_process(sheet, iotide_table_process(table, row));
        iotide_cell_text(&sheet->batch, object->name);
        iotide_cell_text(&sheet->batch, iotide_file_kind_name((enum iotide_file_kind)object->kind));
        iotide_cell_id(&sheet->batch, object->id);
        for (size_t i = IOTIDE_COUNT_OF(KEYS); i < sheet->headings.count; i++)
            add_cell(&sheet->batch, sources[i], row);
        if (iotide_sheet_end_row(sheet) < 0)
            return -1;
    }
    return 0;
}

static int add_rows(struct iotide_sheet *sheet)
{
    struct source *sources = calloc(sheet->headings.count, sizeof *sources);
    int result = sources ? 0 : iotide_fail_memory(&sheet->error);
    for (enum iotide_layer layer = 0; result == 0 && layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_sheet_wants(sheet, layer) && sheet->job->layers[layer].columns.count)
            result = add_layer(sheet, layer, sources);
    free(sources);
    return result;
}

const struct iotide_sheet_type iotide_sheet_counters = {"counters", true, add_headings, add_rows};
