#include "output/diff.h"

#include <math.h>

#include "base/safe_text.h"
#include "output/summary/text.h"

/* Smaller changes are left without colour, since times never repeat exactly. */
static const double NOTABLE = 0.05;

static const char *const PRESENCES[] = {"", "gone", "new"};
static const char *const STATUSES[] = {"changed", "removed", "added"};

struct iotide_number iotide_metric_text(enum iotide_diff_unit unit, long double value)
{
    switch (unit) {
    case IOTIDE_DIFF_UNIT_COUNT:
        return iotide_count_text((int64_t)value);
    case IOTIDE_DIFF_UNIT_BYTES:
        return iotide_size_text((int64_t)value);
    case IOTIDE_DIFF_UNIT_SECONDS:
        return iotide_duration_text((double)value);
    default:
        return iotide_rate_text((double)value);
    }
}

struct iotide_number iotide_growth_text(double growth)
{
    struct iotide_number number = {"new"};
    if (growth < 9)
        snprintf(number.text, sizeof number.text, "%+.2f %%", growth * 100);
    else if (isfinite(growth))
        snprintf(number.text, sizeof number.text, growth < 1e6 ? "%.1fx" : "%.1ex", growth + 1);
    return number;
}

static void add_difference(struct iotide_grid *grid, enum iotide_diff_unit unit, long double before,
                           long double after, bool is_estimate)
{
    if (before < 0 || after < 0 || before == after)
        iotide_grid_cell(grid, "");
    else
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%s%c%s", is_estimate ? "~" : "",
                           after > before ? '+' : '-',
                           iotide_metric_text(unit, fabsl(after - before)).text);
}

static void add_metric(struct iotide_grid *grid, const struct iotide_metric_change *change,
                       bool regressed)
{
    const struct iotide_diff_metric *metric = change->metric;
    const char *about = change->is_estimate ? "~" : "";
    double worsening = iotide_metric_worsening(change);
    enum iotide_text_style tone = regressed || worsening > NOTABLE ? IOTIDE_STYLE_BAD
                                  : worsening < -NOTABLE           ? IOTIDE_STYLE_GOOD
                                                                   : IOTIDE_STYLE_PLAIN;
    iotide_grid_cell(grid, metric->label);
    iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%s%s", about,
                       iotide_metric_text(metric->unit, change->before).text);
    iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%s%s", about,
                       iotide_metric_text(metric->unit, change->after).text);
    iotide_grid_styled(grid, tone, iotide_growth_text(iotide_metric_growth(change)).text);
    iotide_grid_styled(grid, tone, regressed ? "regression" : "");
}

static void print_labels(const struct iotide_screen *screen, const struct iotide_diff *diff,
                         const char *title, double effect)
{
    char labels[256] = "";
    for (size_t i = 0, used = 0; i < IOTIDE_DIFF_METRIC_COUNT; i++, used = strlen(labels))
        if (diff->metrics[i].effect == effect)
            snprintf(labels + used, sizeof labels - used, "%s%s", used ? ", " : "",
                     diff->metrics[i].metric->label);
    if (*labels)
        iotide_screen_fact(screen, title, "%s", labels);
}

static int print_metrics(const struct iotide_screen *screen, const struct iotide_diff_page *page)
{
    static const struct iotide_grid_column COLUMNS[] = {{"job", IOTIDE_ALIGN_LEFT},
                                                        {"A", IOTIDE_ALIGN_RIGHT},
                                                        {"B", IOTIDE_ALIGN_RIGHT},
                                                        {"change", IOTIDE_ALIGN_RIGHT},
                                                        {"", IOTIDE_ALIGN_LEFT}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < IOTIDE_DIFF_METRIC_COUNT; i++) {
        const struct iotide_metric_change *change = &page->diff->metrics[i];
        if (change->effect > 0)
            add_metric(&grid, change, page->regressed[change->metric - iotide_diff_metrics]);
    }
    putc('\n', screen->out);
    int result = iotide_grid_print(&grid, screen);
    print_labels(screen, page->diff, "unchanged", 0);
    print_labels(screen, page->diff, "not in both inputs", IOTIDE_UNKNOWN);
    return result;
}

static int print_changes(const struct iotide_screen *screen,
                         const struct iotide_usage_changes *changes, size_t most)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"layer", IOTIDE_ALIGN_LEFT}, {"file", IOTIDE_ALIGN_PATH},  {"", IOTIDE_ALIGN_LEFT},
        {"ops", IOTIDE_ALIGN_RIGHT},  {"read", IOTIDE_ALIGN_RIGHT}, {"written", IOTIDE_ALIGN_RIGHT},
        {"time", IOTIDE_ALIGN_RIGHT}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    size_t count = changes->count < most ? changes->count : most;
    if (!count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct iotide_usage_change *change = &changes->items[i];
        const int64_t *before = change->before.metrics, *after = change->after.metrics;
        bool is_estimate = change->before.bytes_are_estimates || change->after.bytes_are_estimates;
        iotide_grid_cell(&grid, iotide_layer_name(change->layer));
        if (change->path)
            iotide_grid_path(&grid, change->path, change->kind);
        else
            iotide_grid_cell(&grid, "");
        iotide_grid_cell(&grid, change->path_before ? "moved" : PRESENCES[change->presence]);
        add_difference(&grid, IOTIDE_DIFF_UNIT_COUNT, before[IOTIDE_OPERATIONS],
                       after[IOTIDE_OPERATIONS], false);
        for (enum iotide_metric bytes = IOTIDE_BYTES_READ; bytes <= IOTIDE_BYTES_WRITTEN; bytes++)
            add_difference(&grid, IOTIDE_DIFF_UNIT_BYTES, before[bytes], after[bytes], is_estimate);
        add_difference(&grid, IOTIDE_DIFF_UNIT_SECONDS, iotide_usage_seconds(&change->before),
                       iotide_usage_seconds(&change->after), false);
    }
    putc('\n', screen->out);
    int result = iotide_grid_print(&grid, screen);
    iotide_print_rows_cut(screen, changes->count - count, "iotide diff --all");
    return result;
}

static double region_total(const struct iotide_region_change *change, int side,
                           enum iotide_measure measure)
{
    double total = change->totals[side][measure];
    return total >= 0 && total < 0x1p63 ? total : IOTIDE_UNKNOWN;
}

static int print_regions(const struct iotide_screen *screen, const struct iotide_diff_page *page)
{
    static const struct iotide_grid_column COLUMNS[] = {{"region (exclusive)", IOTIDE_ALIGN_PATH},
                                                        {"", IOTIDE_ALIGN_LEFT},
                                                        {"time", IOTIDE_ALIGN_RIGHT},
                                                        {"ops", IOTIDE_ALIGN_RIGHT},
                                                        {"read", IOTIDE_ALIGN_RIGHT},
                                                        {"written", IOTIDE_ALIGN_RIGHT}};
    static const struct {
        enum iotide_measure measure;
        enum iotide_diff_unit unit;
    } SHOWN[] = {{IOTIDE_MEASURE_TIME, IOTIDE_DIFF_UNIT_SECONDS},
                 {IOTIDE_MEASURE_OPERATIONS, IOTIDE_DIFF_UNIT_COUNT},
                 {IOTIDE_MEASURE_BYTES_READ, IOTIDE_DIFF_UNIT_BYTES},
                 {IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_DIFF_UNIT_BYTES}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    size_t all = page->diff->regions.count, count = all < page->most_files ? all : page->most_files;
    if (!count)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct iotide_region_change *change = &page->diff->regions.items[i];
        iotide_grid_cell(&grid, iotide_region_path(change->job, change->region).text);
        iotide_grid_cell(&grid, PRESENCES[change->presence]);
        for (size_t k = 0; k < IOTIDE_COUNT_OF(SHOWN); k++)
            add_difference(&grid, SHOWN[k].unit, region_total(change, 0, SHOWN[k].measure),
                           region_total(change, 1, SHOWN[k].measure), false);
    }
    putc('\n', screen->out);
    int result = iotide_grid_print(&grid, screen);
    iotide_print_rows_cut(screen, all - count, "iotide diff --all");
    return result;
}

static void print_side(const struct iotide_screen *screen, const char *letter, const char *path,
                       const struct iotide_job *job)
{
    size_t used = iotide_screen_print(screen, IOTIDE_STYLE_STRONG, letter);
    used += iotide_safe_print_elided(screen->out, path, screen->width / 2);
    if (*job->command) {
        used += iotide_screen_print(screen, IOTIDE_STYLE_PLAIN, ": ");
        iotide_safe_print_cut(screen->out, iotide_short_command(job->command),
                              screen->width - used);
    }
    putc('\n', screen->out);
}

int iotide_print_diff_text(const struct iotide_screen *screen, const struct iotide_diff_page *page)
{
    const struct iotide_diff *diff = page->diff;
    print_side(screen, "A  ", page->paths[0], diff->before);
    print_side(screen, "B  ", page->paths[1], diff->after);
    bool failed = print_metrics(screen, page) < 0 ||
                  print_changes(screen, &diff->layers, SIZE_MAX) < 0 ||
                  print_changes(screen, &diff->files, page->most_files) < 0 ||
                  print_regions(screen, page) < 0;
    return failed ? -1 : 0;
}

static void put_side(struct iotide_json *json, const char *key, const char *path,
                     const struct iotide_job *job)
{
    iotide_json_line_object(json, key);
    iotide_json_text(json, "input", path);
    iotide_json_text(json, "command", job->command);
    iotide_json_bool(json, "complete", iotide_job_is_complete(job));
    iotide_json_end(json);
}

static void put_value(struct iotide_json *json, const char *key, enum iotide_diff_unit unit,
                      long double value)
{
    if (unit == IOTIDE_DIFF_UNIT_COUNT || unit == IOTIDE_DIFF_UNIT_BYTES)
        iotide_json_nonneg_int(json, key, (int64_t)value);
    else
        iotide_json_nonneg_double(json, key, (double)value);
}

static void put_changes(struct iotide_json *json, const char *key,
                        const struct iotide_usage_changes *changes, size_t most)
{
    iotide_json_array(json, key);
    for (size_t i = 0; i < changes->count && i < most; i++) {
        const struct iotide_usage_change *change = &changes->items[i];
        iotide_json_line_object(json, NULL);
        if (change->path) {
            iotide_json_text(json, "path", change->path);
            iotide_json_text(json, "moved_from", change->path_before);
            iotide_json_text(json, "kind", iotide_file_kind_name(change->kind));
        }
        iotide_json_text(json, "layer", iotide_layer_name(change->layer));
        iotide_json_text(json, "status", STATUSES[change->presence]);
        iotide_json_double(json, "effect", change->effect);
        iotide_json_usage_object(json, "a", &change->before);
        iotide_json_usage_object(json, "b", &change->after);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void put_regions(struct iotide_json *json, const struct iotide_diff_page *page)
{
    iotide_json_array(json, "regions");
    for (size_t i = 0; i < page->diff->regions.count && i < page->most_files; i++) {
        const struct iotide_region_change *change = &page->diff->regions.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_text(json, "path", iotide_region_path(change->job, change->region).text);
        iotide_json_text(json, "status", STATUSES[change->presence]);
        iotide_json_double(json, "effect", change->effect);
        for (int side = 0; side < 2; side++) {
            iotide_json_object(json, side ? "b" : "a");
            for (int measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
                put_value(json, iotide_measure_name(measure),
                          iotide_measure_is_time(measure) ? IOTIDE_DIFF_UNIT_SECONDS
                                                          : IOTIDE_DIFF_UNIT_COUNT,
                          region_total(change, side, measure));
            iotide_json_end(json);
        }
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

void iotide_print_diff_json(FILE *out, const struct iotide_diff_page *page)
{
    const struct iotide_diff *diff = page->diff;
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    put_side(&json, "a", page->paths[0], diff->before);
    put_side(&json, "b", page->paths[1], diff->after);
    iotide_json_array(&json, "metrics");
    for (size_t i = 0; i < IOTIDE_DIFF_METRIC_COUNT; i++) {
        const struct iotide_metric_change *change = &diff->metrics[i];
        iotide_json_line_object(&json, NULL);
        iotide_json_text(&json, "name", change->metric->key);
        put_value(&json, "a", change->metric->unit, change->before);
        put_value(&json, "b", change->metric->unit, change->after);
        iotide_json_double(&json, "growth", iotide_metric_growth(change));
        iotide_json_bool(&json, "is_estimate", change->is_estimate);
        iotide_json_bool(&json, "regression",
                         page->regressed[change->metric - iotide_diff_metrics]);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
    put_changes(&json, "layers", &diff->layers, SIZE_MAX);
    put_changes(&json, "files", &diff->files, page->most_files);
    put_regions(&json, page);
    iotide_json_end(&json);
}
