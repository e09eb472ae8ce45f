/* accesses.c: the report's section on the sizes, order and latency of reads and writes. */
#include <math.h>

#include "output/report/sections.h"

const char *iotide_size_bin_title(struct iotide_doc *doc, size_t bin)
{
    static const int64_t LIMITS[] = {IOTIDE_SIZE_BINS(IOTIDE_SIZE_BIN_LIMIT)};
    if (bin == 0)
        return iotide_doc_format(doc, "up to %s", iotide_size_text(LIMITS[0]).text);
    if (bin >= IOTIDE_SIZE_BIN_COUNT - 1)
        return iotide_doc_format(doc, "over %s",
                                 iotide_size_text(LIMITS[IOTIDE_SIZE_BIN_COUNT - 2]).text);
    return iotide_doc_format(doc, "%s – %s", iotide_size_text(LIMITS[bin - 1]).text,
                             iotide_size_text(LIMITS[bin]).text);
}

static void add_layer_sizes(struct iotide_doc *doc, const struct iotide_layer_detail *detail,
                            size_t first, size_t count)
{
    enum { BIN_HEIGHT = 32 };
    const char *names[IOTIDE_SIZE_BIN_COUNT];
    double counts[IOTIDE_DIRECTION_COUNT][IOTIDE_SIZE_BIN_COUNT];
    struct iotide_series series[IOTIDE_DIRECTION_COUNT];
    for (size_t bin = 0; bin < count; bin++)
        names[bin] = iotide_size_bin_title(doc, first + bin);
    for (size_t i = 0; i < IOTIDE_DIRECTION_COUNT; i++) {
        for (size_t bin = 0; bin < count; bin++)
            counts[i][bin] = (double)detail->sizes[i][first + bin];
        series[i] = (struct iotide_series){IOTIDE_ACTIVITY_TITLES[i], (enum iotide_palette_colour)i,
                                           counts[i]};
    }
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){
                 .title = iotide_doc_format(doc, "Sizes · %s", iotide_layer_name(detail->layer)),
                 .panel_width = IOTIDE_HALF_WIDTH,
                 .x = {.title = "Calls", .quantity = IOTIDE_AS_COUNT},
                 .y = {.names = names, .name_count = count},
                 .height = BIN_HEIGHT * (unsigned)count});
    iotide_chart_bars(chart, series, IOTIDE_COUNT_OF(series), false);
}

/* Every layer shows the same bins, so that they can be compared. */
static void add_sizes(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    const struct iotide_layer_detail *layers = report_data->layers.items;
    size_t first = IOTIDE_SIZE_BIN_COUNT, past = 0;
    for (size_t i = 0; i < report_data->layers.count; i++) {
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++) {
            if (layers[i].sizes[IOTIDE_READING][bin] > 0 ||
                layers[i].sizes[IOTIDE_WRITING][bin] > 0) {
                first = bin < first ? bin : first;
                past = bin < past ? past : bin + 1;
            }
        }
    }
    for (size_t i = 0; past && i < report_data->layers.count; i++)
        add_layer_sizes(doc, &layers[i], first, past - first);
}

static void add_commonest(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    struct iotide_table_writer table =
        iotide_table_as_doc(doc, IOTIDE_HALF_WIDTH, "Commonest sizes",
                            "Each record keeps its own four commonest, so counts may be low.");
    for (size_t i = 0; i < report_data->layers.count; i++) {
        const struct iotide_layer_detail *detail = &report_data->layers.items[i];
        const int64_t *metrics = report_data->summary.layers[detail->layer].usage.metrics;
        int64_t calls = iotide_known_sum(metrics[IOTIDE_READS], metrics[IOTIDE_WRITES]);
        for (size_t k = 0; k < detail->commonest_count; k++) {
            iotide_col_text(&table, NULL, "Layer", IOTIDE_AS_WORDS,
                            iotide_layer_name(detail->layer));
            iotide_col_int(&table, NULL, "Size", IOTIDE_AS_BYTES, detail->commonest[k].bytes);
            iotide_col_int(&table, NULL, "Calls", IOTIDE_AS_COUNT, detail->commonest[k].count);
            iotide_col_double(
                &table, NULL, "Share", IOTIDE_AS_SHARE | IOTIDE_BAR,
                iotide_known_ratio((double)detail->commonest[k].count, (double)calls));
            iotide_end_row(&table);
        }
    }
}

static void add_patterns(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    enum { MOST = IOTIDE_LAYER_COUNT * IOTIDE_DIRECTION_COUNT };
    const char *names[MOST];
    double following[MOST], skipping[MOST], other[MOST];
    size_t count = 0;
    for (size_t i = 0; i < report_data->layers.count; i++) {
        const struct iotide_layer_detail *detail = &report_data->layers.items[i];
        for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++) {
            double calls = (double)detail->transfers[direction];
            if (calls <= 0 || detail->sequential[direction] < 0 ||
                detail->consecutive[direction] < 0)
                continue;
            following[count] = (double)detail->consecutive[direction] / calls;
            skipping[count] =
                fmax((double)detail->sequential[direction] / calls - following[count], 0);
            other[count] = 1 - following[count] - skipping[count];
            names[count++] = iotide_doc_format(doc, "%s %s", iotide_layer_name(detail->layer),
                                               direction == IOTIDE_READING ? "reads" : "writes");
        }
    }
    const struct iotide_series series[] = {
        {"Consecutive", IOTIDE_COLOUR_SKY, following},
        {"Forward, with a gap", IOTIDE_COLOUR_PURPLE, skipping},
        {"Backward, or a file's first", IOTIDE_COLOUR_GOLD, other}};
    struct iotide_chart *chart = iotide_doc_chart(
        doc,
        &(struct iotide_chart_plan){.title = "Patterns",
                                    .caption = "Where each transfer began, given the one before.",
                                    .panel_width = IOTIDE_HALF_WIDTH,
                                    .x = {"Share of transfers", IOTIDE_AS_SHARE, .high = 1},
                                    .y = {.names = names, .name_count = count},
                                    .height = 40 * (unsigned)count});
    iotide_chart_bars(chart, series, IOTIDE_COUNT_OF(series), true);
}

/* The first bin has no beginning on a logarithmic axis, and the last no end. */
static double latency_edge(unsigned bin)
{
    return (bin ? (double)iotide_latency_bin_start(bin) : 64) / 1e9;
}

static void add_latency(struct iotide_doc *doc, const struct iotide_layer_detail *detail)
{
    double most = 0;
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        for (size_t bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++)
            most = fmax(most, (double)detail->latencies[i][bin]);
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){
                 .title = iotide_doc_format(doc, "Latency · %s", iotide_layer_name(detail->layer)),
                 .panel_width = IOTIDE_HALF_WIDTH,
                 .x = {"Duration of a call", IOTIDE_AS_SECONDS, .is_log = true},
                 .y = {"Calls", IOTIDE_AS_COUNT, 0.6, fmax(1.5 * most, 10), .is_log = true},
                 .height = 150});
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
        struct iotide_mark *mark = iotide_chart_mark(
            chart, IOTIDE_SHAPE_AREA, (enum iotide_palette_colour)i, IOTIDE_ACTIVITY_TITLES[i]);
        for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++)
            if (detail->latencies[i][bin] > 0)
                iotide_mark_add(mark,
                                (struct iotide_datum){.x = latency_edge(bin),
                                                      .x2 = latency_edge(bin + 1),
                                                      .y = (double)detail->latencies[i][bin]});
    }
}

/* A percentile's upper bound: its bin's upper edge, or the slowest call if that is less. */
static double bound_of(double low_s, double high_s, double slowest_s)
{
    return slowest_s > 0 && slowest_s >= low_s ? fmin(high_s, slowest_s) : high_s;
}

static void add_percentiles(struct iotide_doc *doc, const struct iotide_summary *summary)
{
    const struct iotide_latency *all = summary->latencies;
    if (all[IOTIDE_READING].p50.low_s < 0 && all[IOTIDE_WRITING].p50.low_s < 0) {
        if (all[IOTIDE_READING].slowest_s > 0 || all[IOTIDE_WRITING].slowest_s > 0)
            iotide_doc_text(doc, IOTIDE_DOC_SEVERITY_QUIET,
                            "Of latencies, the input has only the slowest read (%s) and the "
                            "slowest write (%s).",
                            iotide_duration_text(all[IOTIDE_READING].slowest_s).text,
                            iotide_duration_text(all[IOTIDE_WRITING].slowest_s).text);
        return;
    }
    struct iotide_table_writer table =
        iotide_table_as_doc(doc, IOTIDE_HALF_WIDTH, "Latency of storage", NULL);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
        const struct iotide_latency *latency = &summary->latencies[i];
        if (latency->p50.low_s < 0 && latency->slowest_s < 0)
            continue;
        iotide_col_text(&table, NULL, "Calls", IOTIDE_AS_WORDS, IOTIDE_ACTIVITY_TITLES[i]);
        iotide_col_double(&table, NULL, "Half under", IOTIDE_AS_SECONDS,
                          bound_of(latency->p50.low_s, latency->p50.high_s, latency->slowest_s));
        iotide_col_double(&table, NULL, "99 % under", IOTIDE_AS_SECONDS,
                          bound_of(latency->p99.low_s, latency->p99.high_s, latency->slowest_s));
        iotide_col_double(&table, NULL, "Slowest", IOTIDE_AS_SECONDS, latency->slowest_s);
        iotide_end_row(&table);
    }
}

void iotide_add_accesses(struct iotide_doc *doc, const struct iotide_report_data *report_data)
{
    iotide_doc_section(doc, "accesses", "Accesses");
    add_sizes(doc, report_data);
    add_commonest(doc, report_data);
    add_patterns(doc, report_data);
    for (size_t i = 0; i < report_data->layers.count; i++)
        add_latency(doc, &report_data->layers.items[i]);
    add_percentiles(doc, &report_data->summary);
}
