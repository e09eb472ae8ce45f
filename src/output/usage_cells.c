#include "output/usage_cells.h"

#include <math.h>

#include "base/units.h"

static const char *const TIME_KEYS[IOTIDE_ACTIVITY_COUNT] = {"read_s", "write_s", "metadata_s"};

/* Digits below a nanosecond are only the rounding of sums. */
static double to_ns(double seconds)
{
    return seconds < 1e6 ? round(seconds * 1e9) / 1e9 : seconds;
}

void iotide_json_usage(struct iotide_json *json, const struct iotide_usage *usage)
{
    for (enum iotide_metric figure = 0; figure < IOTIDE_METRIC_COUNT; figure++)
        iotide_json_nonneg_int(json, iotide_metric_key(figure), usage->metrics[figure]);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        iotide_json_nonneg_double(json, TIME_KEYS[i], to_ns(usage->seconds[i]));
    if (usage->bytes_are_estimates)
        iotide_json_bool(json, "bytes_are_estimates", true);
}

void iotide_json_usage_object(struct iotide_json *json, const char *key,
                              const struct iotide_usage *usage)
{
    iotide_json_line_object(json, key);
    iotide_json_usage(json, usage);
    iotide_json_end(json);
}

void iotide_json_top_files(struct iotide_json *json, const struct iotide_file *files, size_t count)
{
    iotide_json_array(json, "top_files");
    for (const struct iotide_file *file = files; count--; file++) {
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "path", file->path);
        iotide_json_text(json, "kind", iotide_file_kind_name(file->kind));
        iotide_json_usage(json, &file->usage);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

void iotide_csv_usage_titles(struct iotide_csv *csv)
{
    for (enum iotide_metric figure = 0; figure < IOTIDE_METRIC_COUNT; figure++)
        iotide_csv_text(csv, iotide_metric_key(figure));
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        iotide_csv_text(csv, TIME_KEYS[i]);
    iotide_csv_text(csv, "bytes_are_estimates");
}

void iotide_csv_usage(struct iotide_csv *csv, const struct iotide_usage *usage)
{
    for (enum iotide_metric figure = 0; figure < IOTIDE_METRIC_COUNT; figure++)
        iotide_csv_count(csv, usage->metrics[figure]);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        iotide_csv_nonneg_double(csv, to_ns(usage->seconds[i]));
    iotide_csv_text(csv, usage->bytes_are_estimates ? "true" : "false");
}

void iotide_grid_count(struct iotide_grid *grid, int64_t count)
{
    iotide_grid_styled(grid, count > 0 ? IOTIDE_STYLE_PLAIN : IOTIDE_STYLE_FAINT,
                       iotide_short_count_text(count).text);
}

void iotide_grid_bytes(struct iotide_grid *grid, const struct iotide_usage *usage)
{
    int64_t read = usage->metrics[IOTIDE_BYTES_READ];
    int64_t written = usage->metrics[IOTIDE_BYTES_WRITTEN];
    const char *about = usage->bytes_are_estimates ? "~" : "";
    iotide_grid_format(grid, read > 0 ? IOTIDE_STYLE_READ : IOTIDE_STYLE_FAINT, "%s%s", about,
                       iotide_size_text(read).text);
    iotide_grid_format(grid, written > 0 ? IOTIDE_STYLE_WRITE : IOTIDE_STYLE_FAINT, "%s%s", about,
                       iotide_size_text(written).text);
}

void iotide_grid_errors(struct iotide_grid *grid, const struct iotide_usage *usage)
{
    int64_t errors = usage->metrics[IOTIDE_ERRORS];
    iotide_grid_styled(grid, IOTIDE_STYLE_WARNING,
                       errors > 0 ? iotide_short_count_text(errors).text : "");
}

const char *iotide_path_mark(const char *path, enum iotide_file_kind kind)
{
    static const char *const MARKS[] = {[IOTIDE_FILE_PLAIN] = "",
                                        [IOTIDE_FILE_DIRECTORY] = "/",
                                        [IOTIDE_FILE_SYSTEM] = "/** (system)",
                                        [IOTIDE_FILE_FOLDED] = "/* (folded)",
                                        [IOTIDE_FILE_FAILED] = " (failed)",
                                        [IOTIDE_FILE_GROUP] = ""};
    return MARKS[kind] + (*MARKS[kind] == '/' && strcmp(path, "/") == 0);
}

void iotide_grid_path(struct iotide_grid *grid, const char *path, enum iotide_file_kind kind)
{
    const char *mark = iotide_path_mark(path, kind);
    bool is_minor = kind == IOTIDE_FILE_SYSTEM || kind == IOTIDE_FILE_FAILED || !*path;
    iotide_grid_format(grid, is_minor ? IOTIDE_STYLE_FAINT : IOTIDE_STYLE_PLAIN, "%s%s",
                       *path ? path : "(unnamed)", mark);
}
