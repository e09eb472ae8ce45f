/* files.c: the description of the files table, and `iotide files` in each of its forms. */
#include "output/files.h"

#include "output/usage_columns.h"

/* A narrower terminal gets one count of calls, so that the path has room. */
enum { WIDE_TERMINAL = 110 };

static int file_row(struct iotide_table_writer *table, const struct iotide_job *job,
                    const struct iotide_file *file, unsigned shown)
{
    bool is_arrow = table->form == IOTIDE_IN_ARROW;
    int64_t files = file->kind == IOTIDE_FILE_GROUP ? (int64_t)file->members : IOTIDE_UNKNOWN;
    int64_t processes = files < 0 && file->members ? (int64_t)file->members : IOTIDE_UNKNOWN;
    struct iotide_mount mount = {0};
    if (job && file->mount != IOTIDE_NONE)
        mount = job->mounts.items[file->mount];
    iotide_col_text(table, "path", NULL, IOTIDE_AS_PATH, file->path);
    iotide_col_text(table, "layer", "layer", IOTIDE_AS_NAME, iotide_layer_name(file->layer));
    iotide_col_int(table, NULL, "files", IOTIDE_AS_COUNT | IOTIDE_BLANK_ZERO, files);
    iotide_usage_columns(table, &file->usage, shown | IOTIDE_SHOW_ERRORS | IOTIDE_SHOW_TIME);
    iotide_col_text(table, "kind", NULL, IOTIDE_AS_NAME, iotide_file_kind_name(file->kind));
    iotide_col_int(table, "processes", NULL, IOTIDE_AS_COUNT, processes);
    iotide_col_int(table, is_arrow ? NULL : "files", NULL, IOTIDE_AS_COUNT, files);
    iotide_col_text(table, "mount", NULL, IOTIDE_AS_PATH, mount.path);
    iotide_col_text(table, "file_system", NULL, IOTIDE_AS_NAME, mount.type);
    if (is_arrow)
        iotide_col_bool(table, "bytes_are_estimates", NULL,
                        iotide_layer_role(file->layer) == IOTIDE_ROLE_ESTIMATE);
    iotide_path_column(table, "path", file->path, file->kind);
    return iotide_end_row(table);
}

int iotide_files_table(struct iotide_table_writer *table, const struct iotide_job *job,
                       const struct iotide_files *files, size_t count)
{
    const struct iotide_screen *screen = table->screen;
    bool is_narrow = screen && screen->is_terminal && screen->width < WIDE_TERMINAL;
    unsigned shown = is_narrow ? IOTIDE_SHOW_OPS : IOTIDE_SHOW_CALLS | IOTIDE_SHOW_STATS;
    int result = 0;
    if (table->wants_header)
        result = file_row(table, job, &(struct iotide_file){"", .mount = IOTIDE_NONE}, shown);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = file_row(table, job, &files->rows.items[i], shown);
    return result | iotide_table_end(table);
}

int iotide_print_files_text(const struct iotide_screen *screen, const struct iotide_files *files,
                            size_t count)
{
    struct iotide_table_writer table =
        iotide_table_as_text(screen, screen->is_terminal ? 0 : IOTIDE_TABLE_UNCUT);
    if (iotide_files_table(&table, NULL, files, count) < 0)
        return -1;
    bool has_estimates = false;
    for (size_t i = 0; i < count; i++)
        has_estimates |= files->rows.items[i].usage.bytes_are_estimates;
    if (has_estimates)
        iotide_print_estimate_footnote(screen);
    if (!files->rows.count)
        fputs("  no files\n", screen->out);
    if (count < files->rows.count)
        fprintf(screen->out, "  ... and %s more (--all shows them)\n",
                iotide_count_text((int64_t)(files->rows.count - count)).text);
    return 0;
}

void iotide_print_files_json(FILE *out, const struct iotide_job *job,
                             const struct iotide_files *files, size_t count)
{
    struct iotide_json json = {.out = out};
    struct iotide_table_writer table = iotide_table_as_json(&json, NULL);
    iotide_files_table(&table, job, files, count);
}

void iotide_print_files_csv(FILE *out, const struct iotide_job *job,
                            const struct iotide_files *files, size_t count)
{
    struct iotide_table_writer table = iotide_table_as_csv(out);
    iotide_files_table(&table, job, files, count);
}
