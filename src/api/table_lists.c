/* table_lists.c: the Arrow tables of processes, files, metadata and notes. */
#include "api/tables.h"
#include "model/facts.h"
#include "output/caveats.h"
#include "output/files.h"
#include "output/usage_columns.h"

static int process_row(struct iotide_table_request *request, uint32_t index,
                       const struct iotide_process *it)
{
    struct iotide_table_writer *table = request->table;
    iotide_process_columns(table, request->job, index);
    iotide_identity_columns(table, it);
    iotide_col_double(table, "start_s", NULL, IOTIDE_AS_SECONDS, it->start_s);
    iotide_col_double(table, "end_s", NULL, IOTIDE_AS_SECONDS, it->end_s);
    iotide_col_double(table, "busy_s", NULL, IOTIDE_AS_SECONDS, it->busy_s);
    iotide_ending_columns(table, it);
    iotide_col_int(table, "interrupted_operations", NULL, IOTIDE_AS_COUNT, it->interrupted);
    iotide_col_int(table, "other_bytes_read", NULL, IOTIDE_AS_BYTES, it->other_read);
    iotide_col_int(table, "other_bytes_written", NULL, IOTIDE_AS_BYTES, it->other_written);
    iotide_col_int(table, "network_bytes_read", NULL, IOTIDE_AS_BYTES, it->network_read);
    iotide_col_int(table, "network_bytes_written", NULL, IOTIDE_AS_BYTES, it->network_written);
    iotide_col_int(table, "kernel_bytes_read", NULL, IOTIDE_AS_BYTES, it->kernel.read);
    iotide_col_int(table, "kernel_bytes_written", NULL, IOTIDE_AS_BYTES, it->kernel.written);
    iotide_col_int(table, "device_bytes_read", NULL, IOTIDE_AS_BYTES, it->kernel.device_read);
    iotide_col_int(table, "device_bytes_written", NULL, IOTIDE_AS_BYTES, it->kernel.device_written);
    return iotide_end_row(table);
}

int iotide_arrow_processes(struct iotide_table_request *request)
{
    if (request->table->wants_header)
        return process_row(request, IOTIDE_NONE, &(struct iotide_process){0});
    for (uint32_t i = 0; i < request->job->processes.count; i++)
        if (process_row(request, i, &request->job->processes.items[i]) < 0)
            return -1;
    return 0;
}

int iotide_arrow_files(struct iotide_table_request *request)
{
    struct iotide_file_query query = {0};
    struct iotide_files files = {0};
    if (request->layer != IOTIDE_LAYER_COUNT)
        query.layers = UINT64_C(1) << request->layer;
    int result = request->table->wants_header ? 0 : iotide_files_of(request->job, &query, &files);
    if (result == 0)
        result = iotide_files_table(request->table, request->job, &files, files.rows.count);
    iotide_files_free(&files);
    return result;
}

static int metadata_row(struct iotide_table_writer *table, const struct iotide_metadata *fact)
{
    iotide_col_text(table, "key", NULL, IOTIDE_AS_NAME, fact->key);
    iotide_col_text(table, "value", NULL, IOTIDE_AS_WORDS, fact->value);
    iotide_col_text(table, "type", NULL, IOTIDE_AS_NAME, fact->type);
    return iotide_end_row(table);
}

int iotide_arrow_metadata(struct iotide_table_request *request)
{
    if (request->table->wants_header)
        return metadata_row(request->table, &(struct iotide_metadata){0});
    struct iotide_facts facts;
    int result = iotide_job_facts(request->job, &facts);
    for (size_t i = 0; result == 0 && i < facts.list.count; i++)
        result = metadata_row(request->table, &facts.list.items[i]);
    iotide_facts_free(&facts);
    return result;
}

int iotide_arrow_notes(struct iotide_table_request *request)
{
    return iotide_notes_table(request->table, request->job);
}
