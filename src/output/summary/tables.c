/* tables.c: the middle of the summary's screen: the chart, and all tables but the ranks. */
#include <math.h>

#include "output/summary/text.h"

enum { MOST_FILE_SYSTEMS = 4, CHART_INDENT = 9 };

#define RIGHT(title)              \
    {                             \
        title, IOTIDE_ALIGN_RIGHT \
    }

static const char *const ACTIVITIES[IOTIDE_ACTIVITY_COUNT] = {"read", "write", "metadata"};
static const enum iotide_text_style TONES[IOTIDE_ACTIVITY_COUNT] = {
    IOTIDE_STYLE_READ, IOTIDE_STYLE_WRITE, IOTIDE_STYLE_PLAIN};

static int print_grid(struct iotide_grid *grid, const struct iotide_screen *screen)
{
    if (grid->cell_count)
        putc('\n', screen->out);
    return iotide_grid_print(grid, screen);
}

static bool print_series(const struct iotide_screen *screen, size_t direction, const double *rates)
{
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const PLAIN[] = {" ", "_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t levels = IOTIDE_COUNT_OF(BLOCKS);
    double peak = 0, top = (double)(levels - 1);
    for (size_t bin = 0; bin < IOTIDE_CHART_BINS; bin++)
        peak = fmax(peak, rates[bin]);
    if (peak <= 0)
        return false;
    fprintf(screen->out, "  %-*s|", CHART_INDENT - 3, ACTIVITIES[direction]);
    iotide_screen_style(screen, TONES[direction]);
    for (size_t bin = 0; bin < IOTIDE_CHART_BINS; bin++) {
        size_t level = rates[bin] > 0 ? (size_t)fmin(top, ceil(rates[bin] / peak * top)) : 0;
        fputs((screen->unicode ? BLOCKS : PLAIN)[level], screen->out);
    }
    iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    fprintf(screen->out, "| peak %s\n", iotide_rate_text(peak).text);
    return true;
}

static void print_chart(const struct iotide_screen *screen, const struct iotide_summary *summary)
{
    if (summary->chart_bin_s < 0 || iotide_usage_bytes(&summary->total) <= 0)
        return;
    putc('\n', screen->out);
    bool drawn = false;
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        drawn |= print_series(screen, direction, summary->chart[direction]);
    char axis[128];
    snprintf(axis, sizeof axis, "%*s0 s%*s", CHART_INDENT - 1, "", IOTIDE_CHART_BINS - 1,
             iotide_duration_text(summary->chart_bin_s * IOTIDE_CHART_BINS).text);
    iotide_screen_print(screen, IOTIDE_STYLE_FAINT, drawn ? axis : "  the timelines are empty");
    putc('\n', screen->out);
}

static void add_time(struct iotide_grid *grid, const struct iotide_usage *usage)
{
    iotide_grid_cell(grid, iotide_duration_text(iotide_usage_seconds(usage)).text);
}

static int print_layers(const struct iotide_screen *screen, const struct iotide_summary *summary)
{
    static const struct iotide_grid_column COLUMNS[] = {{"layer", IOTIDE_ALIGN_WORDS},
                                                        RIGHT("files"),
                                                        RIGHT("opens"),
                                                        RIGHT("reads"),
                                                        RIGHT("writes"),
                                                        RIGHT("read"),
                                                        RIGHT("written"),
                                                        RIGHT("time")};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    bool any_above = false;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_layer_summary *sum = &summary->layers[layer];
        if (!sum->present || (!summary->job->layers[layer].row_count && sum->files == 0))
            continue;
        bool is_above = !sum->counted && !sum->usage.bytes_are_estimates;
        any_above = any_above || is_above;
        iotide_grid_format(&grid, IOTIDE_STYLE_PLAIN, "%s%s", iotide_layer_name(layer),
                           is_above ? "*" : "");
        iotide_grid_count(&grid, sum->files);
        iotide_grid_count(&grid, sum->usage.metrics[IOTIDE_OPENS]);
        iotide_grid_count(&grid, sum->usage.metrics[IOTIDE_READS]);
        iotide_grid_count(&grid, sum->usage.metrics[IOTIDE_WRITES]);
        iotide_grid_bytes(&grid, &sum->usage);
        add_time(&grid, &sum->usage);
    }
    int result = print_grid(&grid, screen);
    if (any_above) {
        iotide_screen_print(screen, IOTIDE_STYLE_FAINT,
                            "  * counted in the totals as what it became in a layer below");
        putc('\n', screen->out);
    }
    if (summary->job->layers[IOTIDE_LAYER_MMAP].row_count)
        iotide_print_estimate_footnote(screen);
    return result;
}

static int print_file_systems(const struct iotide_summary_page *page)
{
    static const struct iotide_grid_column COLUMNS[] = {{"file system", IOTIDE_ALIGN_PATH},
                                                        {"type", IOTIDE_ALIGN_WORDS},
                                                        RIGHT("ops"),
                                                        RIGHT("read"),
                                                        RIGHT("written"),
                                                        RIGHT("time")};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    const struct iotide_file_system *systems = page->summary->file_systems.items;
    size_t count = page->summary->file_systems.count;
    if (count == 1 && !systems->mount)
        return 0;
    size_t shown = page->all || count <= MOST_FILE_SYSTEMS + 1 ? count : MOST_FILE_SYSTEMS;
    for (const struct iotide_file_system *system = systems; system < systems + shown; system++) {
        iotide_grid_cell(&grid, system->mount ? system->mount->path : "(unknown)");
        iotide_grid_format(&grid, IOTIDE_STYLE_PLAIN, "%s%s",
                           system->mount ? system->mount->type : "",
                           system->in_memory ? " (memory)" : "");
        iotide_grid_count(&grid, system->usage.metrics[IOTIDE_OPERATIONS]);
        iotide_grid_bytes(&grid, &system->usage);
        add_time(&grid, &system->usage);
    }
    int result = print_grid(&grid, page->screen);
    iotide_print_rows_cut(page->screen, count - shown, "iotide summary --all");
    return result;
}

/* Bins are up to a half wider than their beginning, so two digits are all that they justify. */
static void add_percentile(struct iotide_grid *grid, struct iotide_time_range range)
{
    static const char *const UNITS[] = {"ns", "us", "ms", "s"};
    double low = range.low_s * 1e9, high = range.high_s * 1e9;
    size_t unit = 0;
    for (; fmax(low, high) >= 1000 && unit + 1 < IOTIDE_COUNT_OF(UNITS); unit++) {
        low /= 1000;
        high /= 1000;
    }
    int decimals = high < 10;
    if (low < 0)
        iotide_grid_cell(grid, "");
    else if (high < 0)
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "over %.0f %s", floor(low), UNITS[unit]);
    else
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%.*f-%.*f %s", decimals, low, decimals, high,
                           UNITS[unit]);
}

static int print_latencies(const struct iotide_screen *screen, const struct iotide_summary *summary)
{
    static const struct iotide_grid_column COLUMNS[] = {{"calls", IOTIDE_ALIGN_LEFT},
                                                        RIGHT("time"),
                                                        RIGHT("share"),
                                                        RIGHT("p50"),
                                                        RIGHT("p99"),
                                                        RIGHT("slowest")};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
        const struct iotide_latency *latency = &summary->latencies[i];
        double seconds = summary->total.seconds[i];
        if (seconds <= 0)
            continue;
        iotide_grid_styled(&grid, TONES[i], ACTIVITIES[i]);
        iotide_grid_cell(&grid, iotide_duration_text(seconds).text);
        iotide_grid_format(&grid, IOTIDE_STYLE_PLAIN, "%.0f %%",
                           seconds / iotide_usage_seconds(&summary->total) * 100);
        add_percentile(&grid, latency->p50);
        add_percentile(&grid, latency->p99);
        iotide_grid_cell(
            &grid, latency->slowest_s > 0 ? iotide_duration_text(latency->slowest_s).text : "");
    }
    return print_grid(&grid, screen);
}

static int print_sizes(const struct iotide_screen *screen, const struct iotide_summary *summary)
{
    static const struct iotide_grid_column COLUMNS[1 + IOTIDE_SIZE_BIN_COUNT] = {
        {"size up to", IOTIDE_ALIGN_LEFT},
        RIGHT("100"),
        RIGHT("1K"),
        RIGHT("10K"),
        RIGHT("100K"),
        RIGHT("1M"),
        RIGHT("4M"),
        RIGHT("10M"),
        RIGHT("100M"),
        RIGHT("1G"),
        RIGHT("more")};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
        const int64_t *bins = summary->sizes[direction];
        int64_t total = 0;
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
            total = iotide_known_sum(total, bins[bin]);
        if (!total)
            continue;
        iotide_grid_styled(&grid, TONES[direction], ACTIVITIES[direction]);
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++) {
            double percent = (double)bins[bin] / (double)total * 100;
            if (percent < 1)
                iotide_grid_styled(&grid, IOTIDE_STYLE_FAINT, percent > 0 ? "<1%" : ".");
            else
                iotide_grid_format(&grid, percent >= 50 ? IOTIDE_STYLE_STRONG : IOTIDE_STYLE_PLAIN,
                                   "%.0f%%", percent);
        }
    }
    return print_grid(&grid, screen);
}

static int print_top_files(const struct iotide_screen *screen, const struct iotide_summary *summary)
{
    static const struct iotide_grid_column COLUMNS[] = {{"top files", IOTIDE_ALIGN_PATH},
                                                        RIGHT("ops"),
                                                        RIGHT("read"),
                                                        RIGHT("written"),
                                                        RIGHT("time")};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < summary->top_files.count; i++) {
        const struct iotide_file *file = &summary->top_files.items[i];
        iotide_grid_path(&grid, file->path, file->kind);
        iotide_grid_count(&grid, file->usage.metrics[IOTIDE_OPERATIONS]);
        iotide_grid_bytes(&grid, &file->usage);
        add_time(&grid, &file->usage);
    }
    int result = print_grid(&grid, screen);
    if (summary->top_files.count)
        iotide_print_rows_cut(screen, summary->listable_files - summary->top_files.count,
                              "iotide files");
    return result;
}

int iotide_print_summary_tables(const struct iotide_summary_page *page)
{
    const struct iotide_screen *screen = page->screen;
    const struct iotide_summary *summary = page->summary;
    print_chart(screen, summary);
    if (print_layers(screen, summary) < 0)
        return -1;
    iotide_print_summary_amplifications(page);
    bool failed = print_file_systems(page) < 0 || print_latencies(screen, summary) < 0 ||
                  print_sizes(screen, summary) < 0 || print_top_files(screen, summary) < 0 ||
                  iotide_print_summary_mapped_files(page) < 0 ||
                  iotide_print_summary_shared_files(page) < 0;
    return failed ? -1 : 0;
}
