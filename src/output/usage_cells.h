/* usage_cells.h: a usage and a file, the same in every command's text, JSON and CSV. */
#ifndef IOTIDE_OUTPUT_USAGE_CELLS_H
#define IOTIDE_OUTPUT_USAGE_CELLS_H

#include "analysis/files.h"
#include "base/json.h"
#include "output/csv.h"
#include "output/grid.h"

void iotide_json_usage(struct iotide_json *json, const struct iotide_usage *usage);
void iotide_json_usage_object(struct iotide_json *json, const char *key,
                              const struct iotide_usage *usage);
/* The member "top_files". */
void iotide_json_top_files(struct iotide_json *json, const struct iotide_file *files, size_t count);

void iotide_csv_usage_titles(struct iotide_csv *csv);
void iotide_csv_usage(struct iotide_csv *csv, const struct iotide_usage *usage);

void iotide_grid_count(struct iotide_grid *grid, int64_t count);
/* Two cells: read, written. */
void iotide_grid_bytes(struct iotide_grid *grid, const struct iotide_usage *usage);
/* For below a grid that has such bytes. */
void iotide_print_estimate_footnote(const struct iotide_screen *screen);
/* Empty unless there were errors, so that the column shows only then. */
void iotide_grid_errors(struct iotide_grid *grid, const struct iotide_usage *usage);
/* What follows a path that is no plain file. */
const char *iotide_path_mark(const char *path, enum iotide_file_kind kind);
/* The path, with that mark. */
void iotide_grid_path(struct iotide_grid *grid, const char *path, enum iotide_file_kind kind);

#endif
