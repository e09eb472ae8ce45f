/* write_records.c: writes the rows of a layer as the records of its Darshan module. */
#include <stdlib.h>

#include "formats/darshan/reader.h"
#include "formats/darshan/writer.h"
#include "model/stripes.h"

struct record_writer {
    struct iotide_darshan_writer *writer;
    const struct iotide_darshan_module *module;
    const struct iotide_table *table;
    const struct iotide_darshan_layout *layout;
    struct iotide_darshan_cells *cells; /* one a field */
};

static void put_field(const struct record_writer *records, size_t index, size_t row)
{
    struct iotide_darshan_writer *writer = records->writer;
    const struct iotide_darshan_field *field = &records->layout->fields.items[index];
    const struct iotide_darshan_cells *cells = &records->cells[index];
    if (field->type >= IOTIDE_DARSHAN_BYTES) {
        struct iotide_blob blob = iotide_job_blob(writer->view.job, cells->column, row);
        size_t most = field->size - (field->type == IOTIDE_DARSHAN_TEXT);
        iotide_darshan_put_padded(writer, blob.bytes, blob.size < most ? blob.size : most,
                                  field->size);
    } else if (field->type == IOTIDE_DARSHAN_LETTERS) {
        iotide_buffer_u64(&writer->pending, iotide_darshan_letters(field));
    } else {
        iotide_buffer_u64(&writer->pending, (uint64_t)iotide_darshan_cell(cells, row));
    }
}

static int put_servers(const struct record_writer *records, size_t row)
{
    struct iotide_darshan_writer *writer = records->writer;
    int64_t count =
        iotide_table_get_or(records->table, IOTIDE_COUNTER_SERVERS, row, IOTIDE_UNKNOWN);
    struct iotide_blob blob = iotide_job_blob(
        writer->view.job, iotide_table_find(records->table, IOTIDE_COUNTER_SERVER_OPERATIONS), row);
    if (count > IOTIDE_DARSHAN_MOST_ITEMS)
        return iotide_fail(writer->error, "%s: a record has more than %d servers",
                           writer->output->path, IOTIDE_DARSHAN_MOST_ITEMS);
    iotide_darshan_put_padded(writer, blob.bytes, blob.size, 8 * (size_t)(count < 1 ? 1 : count));
    return 0;
}

static void put_stripes(const struct record_writer *records, size_t row)
{
    struct iotide_darshan_writer *writer = records->writer;
    struct iotide_stripes stripes = iotide_stripes_of(writer->view.job, records->table, row);
    const uint8_t *osts = stripes.osts.bytes;
    iotide_buffer_u64(&writer->pending, stripes.component_count);
    iotide_buffer_u64(&writer->pending, stripes.ost_count);
    for (struct iotide_stripe_component component; iotide_stripes_next(&stripes, &component);) {
        for (int field = 0; field < IOTIDE_STRIPE_FIELDS; field++)
            iotide_buffer_u64(&writer->pending, (uint64_t)component.fields[field]);
        iotide_buffer_add(&writer->pending, component.pool, IOTIDE_POOL_NAME_BYTES);
    }
    iotide_darshan_put_padded(writer, osts, 8 * stripes.ost_count, 8 * stripes.ost_count);
}

static int put_row(const struct record_writer *records, size_t row)
{
    const struct iotide_job *job = records->writer->view.job;
    iotide_darshan_put_key(records->writer,
                           job->objects.items[iotide_table_object(records->table, row)].id,
                           iotide_table_process(records->table, row));
    for (size_t i = 0; i < records->layout->fields.count; i++)
        put_field(records, i, row);
    if (records->module->shape == IOTIDE_DARSHAN_STRIPES)
        put_stripes(records, row);
    return records->module->shape == IOTIDE_DARSHAN_SERVERS ? put_servers(records, row) : 0;
}

static bool has_field(const struct record_writer *records, const char *name)
{
    for (size_t i = 0; i < records->layout->fields.count; i++)
        if (strcmp(records->layout->fields.items[i].name, name) == 0)
            return true;
    return false;
}

/* Warns of the counters that the module has no field for. A family is named once, and a counter
 * that is 0 in every row is not named. */
static void warn_of_other_counters(const struct record_writer *records)
{
    char list[768] = "";
    size_t size = 0;
    for (size_t i = 0; i < records->table->columns.count && size < sizeof list; i++) {
        const struct iotide_counter_column *column = records->table->columns.items[i];
        bool is_family = iotide_counter_is_family(column->counter);
        const char *name = is_family ? column->counter->name : column->name;
        if (column->cells.page_count && column->counter->unit != IOTIDE_UNIT_BLOB &&
            !has_field(records, column->name) && !(is_family && strstr(list, name)))
            size += (size_t)snprintf(list + size, sizeof list - size, size ? ", %s" : "%s", name);
    }
    if (size)
        iotide_darshan_warn(records->writer, "these %s counters are left out: %s",
                            records->module->name, list);
}

static int use_layout(struct record_writer *records, bool of_summary)
{
    records->layout = iotide_darshan_layout(records->module, records->module->newest, of_summary);
    if (!records->layout ||
        !(records->cells = calloc(records->layout->fields.count + 1, sizeof *records->cells)))
        return iotide_fail_memory(records->writer->error);
    for (size_t i = 0; i < records->layout->fields.count; i++)
        if (iotide_darshan_is_counter(&records->layout->fields.items[i]))
            records->cells[i] =
                iotide_darshan_cells(records->table, records->layout->fields.items[i].name);
    return 0;
}

/* Puts the first summary row, or all the other rows. Returns how many. */
static int64_t put_rows(struct record_writer records, bool of_summary)
{
    const struct iotide_column *is_summary =
        iotide_table_find(records.table, IOTIDE_COUNTER_IS_SUMMARY);
    int64_t count = use_layout(&records, of_summary);
    for (size_t row = 0; count >= 0 && row < records.table->row_count; row++)
        if (of_summary == (is_summary && iotide_column_get(is_summary, row) > 0) &&
            !(of_summary && count))
            count = put_row(&records, row) < 0 ? -1 : count + 1;
    if (count > 0 && !records.module->summary_fields)
        warn_of_other_counters(&records);
    free(records.cells);
    return count;
}

int iotide_darshan_put_records(struct iotide_darshan_writer *writer,
                               const struct iotide_darshan_module *module)
{
    struct record_writer records = {writer, module, .table = writer->view.tables[module->layer]};
    if (!records.table->row_count)
        return 0;
    int64_t summaries = module->summary_fields ? put_rows(records, true) : 1;
    if (summaries == 0)
        iotide_darshan_warn(writer, "the %s layer lacks its summary row, and is left out",
                            module->name);
    return summaries < 0 || (summaries > 0 && put_rows(records, false) < 0) ? -1 : 0;
}
