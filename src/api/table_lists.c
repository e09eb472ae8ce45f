/* table_lists.c: the tables of processes, files, metadata and notes. */
#include "analysis/files.h"
#include "api/tables.h"
#include "model/facts.h"
#include "output/caveats.h"

static int add_process_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading HEADINGS[] = {
        IOTIDE_PROCESS_HEADINGS,
        {"pid", IOTIDE_ARROW_INT},
        {"parent_pid", IOTIDE_ARROW_INT},
        {"host", IOTIDE_ARROW_TEXT},
        {"command", IOTIDE_ARROW_TEXT},
        {"start_s", IOTIDE_ARROW_DOUBLE},
        {"end_s", IOTIDE_ARROW_DOUBLE},
        {"busy_s", IOTIDE_ARROW_DOUBLE},
        {"ending", IOTIDE_ARROW_TEXT},
        {"exit_status", IOTIDE_ARROW_INT},
        {"signal", IOTIDE_ARROW_INT},
        {"interrupted_operations", IOTIDE_ARROW_INT},
        {"other_bytes_read", IOTIDE_ARROW_INT},
        {"other_bytes_written", IOTIDE_ARROW_INT},
        {"network_bytes_read", IOTIDE_ARROW_INT},
        {"network_bytes_written", IOTIDE_ARROW_INT},
        {"kernel_bytes_read", IOTIDE_ARROW_INT},
        {"kernel_bytes_written", IOTIDE_ARROW_INT},
        {"device_bytes_read", IOTIDE_ARROW_INT},
        {"device_bytes_written", IOTIDE_ARROW_INT},
    };
    return iotide_sheet_add_headings(sheet, HEADINGS, IOTIDE_COUNT_OF(HEADINGS));
}

static int add_processes(struct iotide_sheet *sheet)
{
    struct iotide_batch *batch = &sheet->batch;
    for (uint32_t i = 0; i < sheet->job->processes.count; i++) {
        const struct iotide_process *it = &sheet->job->processes.items[i];
        iotide_cells_process(sheet, i);
        iotide_cell_count(batch, it->pid);
        iotide_cell_count(batch, it->parent_pid);
        iotide_cell_text(batch, it->host);
        iotide_cell_text(batch, it->command);
        iotide_cell_nonneg_double(batch, it->start_s);
        iotide_cell_nonneg_double(batch, it->end_s);
        iotide_cell_nonneg_double(batch, it->busy_s);
        iotide_cell_text(batch, iotide_ending_name(it->ending));
        iotide_cell_count(batch, it->ending == IOTIDE_ENDING_EXITED ? it->ending_code : -1);
        iotide_cell_count(batch, it->ending == IOTIDE_ENDING_KILLED ? it->ending_code : -1);
        iotide_cell_count(batch, it->interrupted);
        iotide_cell_count(batch, it->other_read);
        iotide_cell_count(batch, it->other_written);
        iotide_cell_count(batch, it->network_read);
        iotide_cell_count(batch, it->network_written);
        iotide_cell_count(batch, it->kernel.read);
        iotide_cell_count(batch, it->kernel.written);
        iotide_cell_count(batch, it->kernel.device_read);
        iotide_cell_count(batch, it->kernel.device_written);
        if (iotide_sheet_end_row(sheet) < 0)
            return -1;
    }
    return 0;
}

const struct iotide_sheet_type iotide_sheet_processes = {"processes", false, add_process_headings,
                                                         add_processes};

#define FIGURE_HEADING(identifier, key) {key, IOTIDE_ARROW_INT},

static int add_file_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading HEADINGS[] = {
        {"path", IOTIDE_ARROW_TEXT},
        {"layer", IOTIDE_ARROW_TEXT},
        IOTIDE_METRICS(FIGURE_HEADING) /* as in `iotide files --json` */
        {"read_s", IOTIDE_ARROW_DOUBLE},
        {"write_s", IOTIDE_ARROW_DOUBLE},
        {"metadata_s", IOTIDE_ARROW_DOUBLE},
        {"kind", IOTIDE_ARROW_TEXT},
        {"processes", IOTIDE_ARROW_INT},
        {"mount", IOTIDE_ARROW_TEXT},
        {"file_system", IOTIDE_ARROW_TEXT},
        {"bytes_are_estimates", IOTIDE_ARROW_INT},
    };
    return iotide_sheet_add_headings(sheet, HEADINGS, IOTIDE_COUNT_OF(HEADINGS));
}

static int add_file(struct iotide_sheet *sheet, const struct iotide_file *file)
{
    struct iotide_batch *batch = &sheet->batch;
    struct iotide_mount mount = {0};
    if (file->mount != IOTIDE_NONE)
        mount = sheet->job->mounts.items[file->mount];
    iotide_cell_text(batch, file->path);
    iotide_cell_text(batch, iotide_layer_name(file->layer));
    for (size_t i = 0; i < IOTIDE_METRIC_COUNT; i++)
        iotide_cell_count(batch, file->usage.metrics[i]);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        iotide_cell_nonneg_double(batch, file->usage.seconds[i]);
    iotide_cell_text(batch, iotide_file_kind_name(file->kind));
    iotide_cell_id(batch, file->members);
    iotide_cell_text(batch, mount.path);
    iotide_cell_text(batch, mount.type);
    iotide_cell_estimated(batch, file->layer);
    return iotide_sheet_end_row(sheet);
}

static int add_files(struct iotide_sheet *sheet)
{
    struct iotide_file_query query = {0};
    if (sheet->layer != IOTIDE_LAYER_COUNT)
        query.layers = UINT64_C(1) << sheet->layer;
    struct iotide_files files;
    int result =
        iotide_files_of(sheet->job, &query, &files) < 0 ? iotide_fail_memory(&sheet->error) : 0;
    for (size_t i = 0; result == 0 && i < files.rows.count; i++)
        result = add_file(sheet, &files.rows.items[i]);
    iotide_files_free(&files);
    return result;
}

const struct iotide_sheet_type iotide_sheet_files = {"files", true, add_file_headings, add_files};

static int add_metadata_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading HEADINGS[] = {
        {"key", IOTIDE_ARROW_TEXT}, {"value", IOTIDE_ARROW_TEXT}, {"type", IOTIDE_ARROW_TEXT}};
    return iotide_sheet_add_headings(sheet, HEADINGS, IOTIDE_COUNT_OF(HEADINGS));
}

static int add_metadata(struct iotide_sheet *sheet)
{
    struct iotide_facts facts;
    int result = iotide_job_facts(sheet->job, &facts) < 0 ? iotide_fail_memory(&sheet->error) : 0;
    for (size_t i = 0; result == 0 && i < facts.list.count; i++) {
        iotide_cell_text(&sheet->batch, facts.list.items[i].key);
        iotide_cell_text(&sheet->batch, facts.list.items[i].value);
        iotide_cell_text(&sheet->batch, facts.list.items[i].type);
        result = iotide_sheet_end_row(sheet);
    }
    iotide_facts_free(&facts);
    return result;
}

const struct iotide_sheet_type iotide_sheet_metadata = {"metadata", false, add_metadata_headings,
                                                        add_metadata};

static int add_note_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading HEADINGS[] = {{"kind", IOTIDE_ARROW_TEXT},
                                                     {"text", IOTIDE_ARROW_TEXT}};
    return iotide_sheet_add_headings(sheet, HEADINGS, IOTIDE_COUNT_OF(HEADINGS));
}

struct noting {
    struct iotide_sheet *sheet;
    int result;
};

static void add_note(void *context, enum iotide_note_kind kind, const char *sentence)
{
    struct noting *noting = context;
    if (noting->result < 0)
        return;
    iotide_cell_text(&noting->sheet->batch, kind == IOTIDE_NOTE_LOSS ? "loss" : "info");
    iotide_cell_text(&noting->sheet->batch, sentence);
    noting->result = iotide_sheet_end_row(noting->sheet);
}

static int add_notes(struct iotide_sheet *sheet)
{
    struct noting noting = {sheet, 0};
    iotide_for_caveats(sheet->job, add_note, &noting);
    return noting.result;
}

const struct iotide_sheet_type iotide_sheet_notes = {"notes", false, add_note_headings, add_notes};
