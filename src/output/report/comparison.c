/* comparison.c: the report of several jobs: side by side, and against their number of ranks. */
#include <math.h>
#include <stdlib.h>

#include "analysis/period/statistics.h"
#include "output/report/sections.h"

enum { MOST_BARS = 24, MOST_CURVES = 12 };

struct runs {
    struct iotide_doc *doc;
    const struct iotide_job_digest *all;
    size_t count, with_bars;
    size_t common; /* bytes of directory that all names begin with */
    const char *names[MOST_BARS];
    bool scales;            /* the runs differ in their number of ranks */
    double *values, *ranks; /* scratch, one for each run */
};

static size_t common_directory(const struct iotide_job_digest *all, size_t count)
{
    size_t length = strlen(all[0].name);
    for (size_t i = 1; i < count; i++)
        while (strncmp(all[i].name, all[0].name, length) != 0)
            length--;
    /* An input that is a directory may end in a slash; do not strip its whole name. */
    length -= length && length == strlen(all[0].name);
    while (length && all[0].name[length - 1] != '/')
        length--;
    return length;
}

static const char *name_of(const struct runs *runs, size_t run)
{
    const char *name = runs->all[run].name;
    name += name[runs->common] ? runs->common : 0;
    return runs->all[run].is_complete ? name
                                      : iotide_doc_format(runs->doc, "%s (incomplete)", name);
}

static double bandwidth_of(const struct iotide_job_digest *run)
{
    return run->busy_bytes_per_s;
}

static void add_verdict(const struct runs *runs)
{
    const struct iotide_job_digest *all = runs->all;
    size_t least = runs->count, most = runs->count;
    for (size_t i = 0; i < runs->count; i++) {
        if (bandwidth_of(&all[i]) <= 0)
            continue;
        least =
            least == runs->count || bandwidth_of(&all[i]) < bandwidth_of(&all[least]) ? i : least;
        most = most == runs->count || bandwidth_of(&all[i]) >= bandwidth_of(&all[most]) ? i : most;
    }
    if (least == most)
        return;
    iotide_doc_banner(runs->doc, IOTIDE_DOC_SEVERITY_NOTICE,
                      iotide_doc_format(runs->doc, "Bandwidth runs from %s to %s, a factor of %s",
                                        iotide_rate_text(bandwidth_of(&all[least])).text,
                                        iotide_rate_text(bandwidth_of(&all[most])).text,
                                        iotide_quantity_text(IOTIDE_AS_NUMBER,
                                                             round(100 * bandwidth_of(&all[most]) /
                                                                   bandwidth_of(&all[least])) /
                                                                 100)
                                            .text),
                      iotide_doc_format(runs->doc, "It is lowest in %s, and highest in %s.",
                                        name_of(runs, least), name_of(runs, most)));
}

static void add_table(const struct runs *runs)
{
    size_t shown = 0, name_bytes = 0;
    while (shown < runs->count && iotide_table_takes(shown, name_of(runs, shown), &name_bytes))
        shown++;
    struct iotide_table_writer table = iotide_table_as_doc(
        runs->doc, IOTIDE_FULL_WIDTH, "Runs",
        iotide_doc_format(
            runs->doc,
            "Time in I/O is an estimate of what it adds to the run, and bandwidth is "
            "the bytes over the busy time. A job without ranks counts its processes.%s",
            shown < runs->count ? iotide_doc_format(runs->doc, " These are the first %zu.", shown)
                                : ""));
    for (size_t i = 0; i < shown; i++) {
        const struct iotide_job_digest *run = &runs->all[i];
        iotide_col_text(&table, NULL, "Run", IOTIDE_AS_PATH, name_of(runs, i));
        iotide_col_int(&table, NULL, "Ranks", IOTIDE_AS_COUNT, run->ranks);
        iotide_col_double(&table, NULL, "Run time", IOTIDE_AS_SECONDS | IOTIDE_BAR, run->wall_s);
        iotide_col_double(&table, NULL, "In I/O", IOTIDE_AS_SECONDS | IOTIDE_BAR, run->io_s);
        iotide_usage_columns(&table, &run->total, IOTIDE_SHOW_BARS);
        iotide_col_double(&table, NULL, "Bandwidth", IOTIDE_AS_RATE | IOTIDE_BAR,
                          bandwidth_of(run));
        iotide_col_int(&table, NULL, "Calls", IOTIDE_AS_COUNT,
                       run->total.metrics[IOTIDE_OPERATIONS]);
        iotide_col_int(&table, NULL, "Files", IOTIDE_AS_COUNT, run->files);
        iotide_col_text(&table, NULL, "Top finding", IOTIDE_AS_WORDS, run->top_finding);
        iotide_end_row(&table);
    }
}

static struct iotide_chart *chart_by_run(const struct runs *runs, const char *title,
                                         struct iotide_axis axis)
{
    return iotide_doc_chart(
        runs->doc,
        &(struct iotide_chart_plan){
            .title = title,
            .caption = runs->with_bars < runs->count
                           ? iotide_doc_format(runs->doc, "The first %zu runs.", runs->with_bars)
                           : NULL,
            .panel_width = IOTIDE_HALF_WIDTH,
            .x = axis,
            .y = {.names = runs->names, .name_count = runs->with_bars}});
}

static void add_bars(const struct runs *runs)
{
    double io_s[MOST_BARS], other_s[MOST_BARS], rates[MOST_BARS];
    for (size_t i = 0; i < runs->with_bars; i++) {
        io_s[i] = runs->all[i].io_s;
        other_s[i] = runs->all[i].wall_s - fmax(io_s[i], 0);
        rates[i] = bandwidth_of(&runs->all[i]);
    }
    iotide_chart_bars(
        chart_by_run(runs, "Run time", (struct iotide_axis){.quantity = IOTIDE_AS_SECONDS}),
        (struct iotide_series[]){{"I/O", IOTIDE_COLOUR_PURPLE, io_s},
                                 {"Other", IOTIDE_COLOUR_FAINT, other_s}},
        2, true);
    iotide_chart_bars(chart_by_run(runs, "Bandwidth", iotide_bandwidth_axis(false)),
                      &(struct iotide_series){NULL, IOTIDE_COLOUR_SKY, rates}, 1, true);
}

static struct iotide_chart *chart_by_ranks(const struct runs *runs, const char *title,
                                           enum iotide_quantity quantity)
{
    return iotide_doc_chart(
        runs->doc, &(struct iotide_chart_plan){.title = title,
                                               .panel_width = IOTIDE_HALF_WIDTH,
                                               .x = {"Ranks", IOTIDE_AS_INDEX, .is_log = true},
                                               .y = {.quantity = quantity}});
}

/* A dot for each of `runs->values`, and a line through their mean at each number of ranks. */
static void add_trend(const struct runs *runs, struct iotide_chart *chart, const char *name,
                      enum iotide_palette_colour colour)
{
    struct iotide_mark *line = iotide_chart_mark(chart, IOTIDE_SHAPE_LINE, colour, name);
    struct iotide_mark *dots = iotide_chart_mark(chart, IOTIDE_SHAPE_DOTS, colour, name);
    for (size_t at = 0; chart && at < runs->count; at++) {
        double ranks = runs->ranks[at], sum = 0, count = 0;
        if (ranks <= 0 || (at && ranks == runs->ranks[at - 1]))
            continue;
        for (size_t i = 0; i < runs->count; i++) {
            double value = runs->values[i];
            if ((double)runs->all[i].ranks != ranks || !(value >= 0))
                continue;
            sum += value;
            count++;
            const char *label =
                iotide_doc_format(runs->doc, "%.200s, %.0f ranks: %s", name_of(runs, i), ranks,
                                  iotide_quantity_text(chart->y.quantity, value).text);
            if (i < IOTIDE_MOST_TABLE_ROWS)
                iotide_mark_add(dots,
                                (struct iotide_datum){.x = ranks, .y = value, .label = label});
        }
        if (count > 0)
            iotide_mark_add(line, (struct iotide_datum){.x = ranks, .y = sum / count});
    }
}

static double wall_of(const struct iotide_job_digest *run)
{
    return run->wall_s;
}

static double io_time_of(const struct iotide_job_digest *run)
{
    return run->io_s;
}

static double io_share_of(const struct iotide_job_digest *run)
{
    return iotide_known_ratio(run->io_s, run->wall_s);
}

static double bytes_of(const struct iotide_job_digest *run)
{
    return (double)iotide_usage_bytes(&run->total);
}

static void add_scaling(const struct runs *runs)
{
    static const struct {
        const char *chart, *series; /* with no chart title, the series joins the previous chart */
        enum iotide_quantity quantity;
        enum iotide_palette_colour colour;
        double (*value)(const struct iotide_job_digest *);
    } TRENDS[] = {
        {"Bandwidth by ranks", NULL, IOTIDE_AS_RATE, IOTIDE_COLOUR_SKY, bandwidth_of},
        {"Time by ranks", "Run", IOTIDE_AS_SECONDS, IOTIDE_COLOUR_STRONG, wall_of},
        {NULL, "I/O", IOTIDE_AS_SECONDS, IOTIDE_COLOUR_PURPLE, io_time_of},
        {"I/O's share of the run", NULL, IOTIDE_AS_SHARE, IOTIDE_COLOUR_PURPLE, io_share_of},
        {"Bytes moved", NULL, IOTIDE_AS_BYTES, IOTIDE_COLOUR_GOLD, bytes_of},
    };
    struct iotide_chart *chart = NULL;
    iotide_doc_section(runs->doc, "scaling", "Scaling");
    for (size_t k = 0; k < IOTIDE_COUNT_OF(TRENDS); k++) {
        if (TRENDS[k].chart)
            chart = chart_by_ranks(runs, TRENDS[k].chart, TRENDS[k].quantity);
        for (size_t i = 0; i < runs->count; i++)
            runs->values[i] = TRENDS[k].value(&runs->all[i]);
        add_trend(runs, chart, TRENDS[k].series, TRENDS[k].colour);
    }
}

static double mode_metric(const struct iotide_mode_stats *use, bool as_rate)
{
    if (!use->curve.values)
        return IOTIDE_UNKNOWN;
    return as_rate ? iotide_known_ratio(use->bytes, use->active_s) : use->active_s;
}

static void add_mode_chart(const struct runs *runs, enum iotide_activity direction, bool as_rate)
{
    enum iotide_quantity quantity = as_rate ? IOTIDE_AS_RATE : IOTIDE_AS_SECONDS;
    const char *title =
        iotide_doc_format(runs->doc, "%s %s by mode", IOTIDE_ACTIVITY_TITLES[direction],
                          as_rate ? "bandwidth" : "time");
    struct iotide_chart *chart =
        runs->scales ? chart_by_ranks(runs, title, quantity)
                     : chart_by_run(runs, title, (struct iotide_axis){.quantity = quantity});
    double bars[IOTIDE_MODE_COUNT][MOST_BARS];
    struct iotide_series series[IOTIDE_MODE_COUNT];
    for (enum iotide_mode mode = 0; mode < IOTIDE_MODE_COUNT; mode++) {
        for (size_t i = 0; i < runs->count; i++)
            runs->values[i] = mode_metric(&runs->all[i].modes.of[mode][direction], as_rate);
        memcpy(bars[mode], runs->values, runs->with_bars * sizeof *runs->values);
        series[mode] =
            (struct iotide_series){IOTIDE_MODE_TITLES[mode], IOTIDE_MODE_COLOURS[mode], bars[mode]};
        if (runs->scales)
            add_trend(runs, chart, series[mode].name, series[mode].colour);
    }
    if (!runs->scales)
        iotide_chart_bars(chart, series, IOTIDE_MODE_COUNT, false);
}

static void add_modes(const struct runs *runs)
{
    bool any = false;
    for (size_t i = 0; i < runs->count; i++)
        for (size_t mode = 0; mode < IOTIDE_MODE_COUNT; mode++)
            for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
                any |= runs->all[i].modes.of[mode][direction].curve.values != NULL;
    if (!any)
        return;
    iotide_doc_section(runs->doc, "modes", "Modes");
    iotide_doc_text(runs->doc, IOTIDE_DOC_SEVERITY_QUIET, "%s", IOTIDE_MODES_CAPTION);
    for (enum iotide_activity direction = 0; direction <= IOTIDE_WRITING; direction++) {
        add_mode_chart(runs, direction, true);
        add_mode_chart(runs, direction, false);
    }
}

static void add_curves(const struct runs *runs)
{
    size_t count = runs->count < MOST_CURVES ? runs->count : MOST_CURVES;
    struct iotide_span span = {0, 0};
    for (size_t i = 0; i < count; i++) {
        const struct iotide_bins *curve = &runs->all[i].curves[0];
        span.end_s = fmax(span.end_s, curve->origin_s + (double)curve->count * curve->width_s);
    }
    iotide_doc_section(runs->doc, "bandwidth", "Bandwidth over time");
    if (count < runs->count)
        iotide_doc_text(runs->doc, IOTIDE_DOC_SEVERITY_QUIET, "The first %zu runs.", count);
    for (size_t i = 0; i < count; i++) {
        bool is_estimate = runs->all[i].source == IOTIDE_FROM_SPANS;
        struct iotide_chart *chart = iotide_doc_chart(
            runs->doc, &(struct iotide_chart_plan){
                           .title = name_of(runs, i),
                           .caption = is_estimate ? "Estimated from first and last calls." : NULL,
                           .panel_width = count > 3 ? IOTIDE_HALF_WIDTH : IOTIDE_FULL_WIDTH,
                           .x = iotide_time_axis(span),
                           .y = iotide_bandwidth_axis(false),
                           .height = 120});
        iotide_chart_curves(chart, runs->all[i].curves);
    }
}

static void add_sections(struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        runs->ranks[i] = (double)runs->all[i].ranks;
    iotide_sort(runs->ranks, runs->count);
    for (size_t i = 1; i < runs->count; i++)
        runs->scales |= runs->ranks[i - 1] > 0 && runs->ranks[i] > runs->ranks[i - 1];
    for (size_t i = 0; i < runs->with_bars; i++)
        runs->names[i] = name_of(runs, i);
    add_verdict(runs);
    add_table(runs);
    add_bars(runs);
    if (runs->scales)
        add_scaling(runs);
    add_modes(runs);
    add_curves(runs);
}

struct iotide_doc *iotide_comparison_doc(const struct iotide_job_digest *digests, size_t count)
{
    struct iotide_doc *doc = iotide_doc_new("", NULL);
    struct runs runs = {.doc = doc,
                        .all = digests,
                        .count = count,
                        .with_bars = count < MOST_BARS ? count : MOST_BARS,
                        .common = common_directory(digests, count),
                        .values = calloc(count, sizeof *runs.values),
                        .ranks = calloc(count, sizeof *runs.ranks)};
    iotide_doc_retitle(doc, iotide_doc_format(doc, "I/O of %zu runs", count),
                       iotide_doc_format(doc, "%.*s", (int)runs.common, digests[0].name));
    if (runs.values && runs.ranks)
        add_sections(&runs);
    else if (doc)
        doc->failed = true;
    free(runs.values);
    free(runs.ranks);
    return doc;
}
