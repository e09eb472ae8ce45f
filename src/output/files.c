#include "output/files.h"

#include "base/units.h"
#include "output/usage_cells.h"

int iotide_print_files_text(const struct iotide_screen *screen, const struct iotide_files *files,
                            size_t count)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"layer", IOTIDE_ALIGN_LEFT},    {"files", IOTIDE_ALIGN_RIGHT},
        {"opens", IOTIDE_ALIGN_RIGHT},   {"reads", IOTIDE_ALIGN_RIGHT},
        {"writes", IOTIDE_ALIGN_RIGHT},  {"stats", IOTIDE_ALIGN_RIGHT},
        {"errors", IOTIDE_ALIGN_RIGHT},  {"read", IOTIDE_ALIGN_RIGHT},
        {"written", IOTIDE_ALIGN_RIGHT}, {"time", IOTIDE_ALIGN_RIGHT},
        {"path", IOTIDE_ALIGN_PATH}};
    /* A narrow terminal gets one count of calls, so that the path has room. */
    static const struct iotide_grid_column NARROW[] = {
        {"layer", IOTIDE_ALIGN_LEFT}, {"files", IOTIDE_ALIGN_RIGHT},
        {"ops", IOTIDE_ALIGN_RIGHT},  {"errors", IOTIDE_ALIGN_RIGHT},
        {"read", IOTIDE_ALIGN_RIGHT}, {"written", IOTIDE_ALIGN_RIGHT},
        {"time", IOTIDE_ALIGN_RIGHT}, {"path", IOTIDE_ALIGN_PATH}};
    bool is_narrow = screen->is_terminal && screen->width < 110;
    struct iotide_grid grid = is_narrow ? (struct iotide_grid)IOTIDE_GRID(NARROW)
                                        : (struct iotide_grid)IOTIDE_GRID(COLUMNS);
    bool has_estimates = false;
    grid.whole = !screen->is_terminal;
    for (size_t i = 0; i < count; i++) {
        const struct iotide_file *file = &files->rows.items[i];
        const int64_t *figures = file->usage.metrics;
        iotide_grid_cell(&grid, iotide_layer_name(file->layer));
        iotide_grid_cell(&grid, file->kind == IOTIDE_FILE_GROUP && file->members
                                    ? iotide_short_count_text(file->members).text
                                    : "");
        iotide_grid_count(&grid, figures[is_narrow ? IOTIDE_OPERATIONS : IOTIDE_OPENS]);
        if (!is_narrow) {
            iotide_grid_count(&grid, figures[IOTIDE_READS]);
            iotide_grid_count(&grid, figures[IOTIDE_WRITES]);
            iotide_grid_count(&grid, figures[IOTIDE_STATS]);
        }
        has_estimates |= file->usage.bytes_are_estimates;
        iotide_grid_errors(&grid, &file->usage);
        iotide_grid_bytes(&grid, &file->usage);
        iotide_grid_cell(&grid, iotide_duration_text(iotide_usage_seconds(&file->usage)).text);
        iotide_grid_path(&grid, file->path, file->kind);
    }
    if (iotide_grid_print(&grid, screen) < 0)
        return -1;
    if (has_estimates)
        iotide_print_estimate_footnote(screen);
    if (!files->rows.count)
        fputs("  no files\n", screen->out);
    if (count < files->rows.count)
        fprintf(screen->out, "  ... and %s more (--all shows them)\n",
                iotide_count_text((int64_t)(files->rows.count - count)).text);
    return 0;
}

static struct iotide_mount mount_of(const struct iotide_job *job, const struct iotide_file *file)
{
    return file->mount == IOTIDE_NONE ? (struct iotide_mount){0} : job->mounts.items[file->mount];
}

static int64_t files_in(const struct iotide_file *file)
{
    return file->kind == IOTIDE_FILE_GROUP ? (int64_t)file->members : IOTIDE_UNKNOWN;
}

static int64_t processes_of(const struct iotide_file *file)
{
    return file->kind != IOTIDE_FILE_GROUP && file->members ? (int64_t)file->members
                                                            : IOTIDE_UNKNOWN;
}

void iotide_print_files_json(FILE *out, const struct iotide_job *job,
                             const struct iotide_files *files, size_t count)
{
    struct iotide_json json = {.out = out};
    iotide_json_array(&json, NULL);
    for (size_t i = 0; i < count; i++) {
        const struct iotide_file *file = &files->rows.items[i];
        iotide_json_line_object(&json, NULL);
        iotide_json_text(&json, "path", file->path);
        iotide_json_text(&json, "layer", iotide_layer_name(file->layer));
        iotide_json_usage(&json, &file->usage);
        iotide_json_text(&json, "kind", iotide_file_kind_name(file->kind));
        iotide_json_nonneg_int(&json, "processes", processes_of(file));
        iotide_json_nonneg_int(&json, "files", files_in(file));
        iotide_json_text(&json, "mount", mount_of(job, file).path);
        iotide_json_text(&json, "file_system", mount_of(job, file).type);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
}

void iotide_print_files_csv(FILE *out, const struct iotide_job *job,
                            const struct iotide_files *files, size_t count)
{
    struct iotide_csv csv = {.out = out};
    iotide_csv_text(&csv, "path");
    iotide_csv_text(&csv, "layer");
    iotide_csv_usage_titles(&csv);
    fputs(",kind,processes,files,mount,file_system", out);
    iotide_csv_end_row(&csv);
    for (size_t i = 0; i < count; i++) {
        const struct iotide_file *file = &files->rows.items[i];
        iotide_csv_text(&csv, file->path);
        iotide_csv_text(&csv, iotide_layer_name(file->layer));
        iotide_csv_usage(&csv, &file->usage);
        iotide_csv_text(&csv, iotide_file_kind_name(file->kind));
        iotide_csv_count(&csv, processes_of(file));
        iotide_csv_count(&csv, files_in(file));
        iotide_csv_text(&csv, mount_of(job, file).path);
        iotide_csv_text(&csv, mount_of(job, file).type);
        iotide_csv_end_row(&csv);
    }
}
