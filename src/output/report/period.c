/* period.c: the report's section on one direction's period: key metrics, phases and four charts. */
#include "output/period/period.h"

#include <math.h>

#include "output/report/sections.h"

enum { MOST_PHASES = 50, SHOWN_RECONSTRUCTIONS = 3 };

/* A wavelet's power below this share of the greatest is left blank. */
static const double FAINTEST = 0.01;

static void add_key_metrics(struct iotide_doc *doc, const struct iotide_period *period,
                            bool is_relative)
{
    const struct iotide_phase *main = &period->main;
    iotide_doc_key_metric(doc, "Period", iotide_period_text(main->period_s).text,
                          iotide_frequency_text(1 / main->period_s).text);
    iotide_doc_key_metric(
        doc, "Confidence", iotide_confidence_text(main->confidence).text,
        isnan(main->jitter)
            ? NULL
            : iotide_doc_format(doc, "gaps vary by %s", iotide_percent_text(main->jitter).text));
    if (main->bursts <= 0)
        return;
    iotide_doc_key_metric(doc, "Bursts", iotide_count_text(main->bursts).text,
                          iotide_doc_format(doc, "from %s to %s",
                                            iotide_moment_text(main->span.start_s).text,
                                            iotide_moment_text(main->span.end_s).text));
    iotide_doc_key_metric(doc, "Burst length", iotide_duration_text(main->burst_s).text,
                          iotide_doc_format(doc, "%s of the period",
                                            iotide_percent_text(iotide_duty_cycle(main)).text));
    if (!is_relative)
        iotide_doc_key_metric(doc, "Bytes a burst",
                              iotide_quantity_text(IOTIDE_AS_BYTES, main->burst_bytes).text,
                              "median");
}

static void add_phases(struct iotide_doc *doc, const struct iotide_period *period)
{
    struct iotide_table_writer table = iotide_table_as_doc(doc, IOTIDE_FULL_WIDTH, "Phases", NULL);
    for (size_t i = 0; i < period->phases.count && i < MOST_PHASES; i++) {
        const struct iotide_phase *phase = &period->phases.items[i];
        iotide_col_double(&table, NULL, "From", IOTIDE_AS_SECONDS, fmax(phase->span.start_s, 0));
        iotide_col_double(&table, NULL, "To", IOTIDE_AS_SECONDS, phase->span.end_s);
        iotide_col_double(&table, NULL, "Period", IOTIDE_AS_SECONDS | IOTIDE_BAR, phase->period_s);
        iotide_col_int(&table, NULL, "Bursts", IOTIDE_AS_COUNT, phase->bursts);
        iotide_col_double(&table, NULL, "Confidence", IOTIDE_AS_SHARE, phase->confidence);
        iotide_end_row(&table);
    }
}

static void add_line(struct iotide_chart *chart, const struct iotide_series *series, size_t count,
                     double origin, double step)
{
    struct iotide_mark *mark =
        iotide_chart_mark(chart, IOTIDE_SHAPE_LINE, series->colour, series->name);
    for (size_t i = 0; i < count; i++)
        iotide_mark_add(
            mark, (struct iotide_datum){.x = origin + (double)i * step, .y = series->values[i]});
}

/* A place of NaN adds nothing. */
static void add_rule(struct iotide_chart *chart, double place, const char *name)
{
    iotide_mark_add(iotide_chart_mark(chart, IOTIDE_SHAPE_RULES, IOTIDE_COLOUR_STRONG, name),
                    (struct iotide_datum){.x = place});
}

static double length_of(const struct iotide_bins *samples)
{
    return (double)samples->count * samples->width_s;
}

static struct iotide_axis time_axis_of(const struct iotide_bins *samples)
{
    return iotide_time_axis(
        (struct iotide_span){samples->origin_s, samples->origin_s + length_of(samples)});
}

static void add_reconstruction(struct iotide_doc *doc, enum iotide_palette_colour colour,
                               const struct iotide_period_view *view, bool is_relative)
{
    static const enum iotide_palette_colour COLOURS[SHOWN_RECONSTRUCTIONS] = {
        IOTIDE_COLOUR_STRONG, IOTIDE_COLOUR_METADATA, IOTIDE_COLOUR_PURPLE};
    const struct iotide_bins *samples = &view->samples;
    struct iotide_chart *chart = iotide_doc_chart(
        doc,
        &(struct iotide_chart_plan){
            .title = "Signal and reconstruction",
            .caption = iotide_doc_format(
                doc, "In steps of %s.%s",
                iotide_quantity_text(IOTIDE_AS_SECONDS, samples->width_s).text,
                view->is_excerpt ? " These charts show only a part, as there are so many periods."
                                 : ""),
            .x = time_axis_of(samples),
            .y = iotide_bandwidth_axis(is_relative)});
    iotide_chart_steps(chart, &(struct iotide_series){"Signal", colour, samples->values},
                       samples->count, samples->origin_s, samples->width_s);
    for (size_t i = 0; i < view->reconstructed.reconstructions.count; i++) {
        const struct iotide_reconstruction *it = &view->reconstructed.reconstructions.items[i];
        const char *name = iotide_doc_format(doc, "%zu strongest wave%s: %s of its variance",
                                             it->wave_count, it->wave_count == 1 ? "" : "s",
                                             iotide_confidence_text(fmax(it->explained, 0)).text);
        if (it->wave_count)
            add_line(chart,
                     &(struct iotide_series){name, COLOURS[i % SHOWN_RECONSTRUCTIONS], it->values},
                     samples->count, samples->origin_s + samples->width_s / 2, samples->width_s);
    }
}

static void add_spectrum(struct iotide_doc *doc, enum iotide_palette_colour colour, double period_s,
                         const struct iotide_period_view *view)
{
    double step_hz = 1 / length_of(&view->samples);
    struct iotide_chart *chart = iotide_doc_chart(
        doc, &(struct iotide_chart_plan){
                 .title = "Spectrum",
                 .caption = "Short bursts also show at multiples of their frequency.",
                 .panel_width = IOTIDE_HALF_WIDTH,
                 .x = {"Frequency", IOTIDE_AS_HERTZ, .is_log = true},
                 .y = {.title = "Share of the spectrum", .quantity = IOTIDE_AS_SHARE},
                 .height = 160});
    add_rule(chart, 1 / period_s, iotide_frequency_text(1 / period_s).text);
    add_line(chart, &(struct iotide_series){NULL, colour, view->spectrum}, view->line_count,
             step_hz, step_hz);
}

static void add_autocorrelation(struct iotide_doc *doc, enum iotide_palette_colour colour,
                                double period_s, const struct iotide_period_view *view)
{
    enum { SHOWN_PERIODS = 12 };
    const struct iotide_bins *samples = &view->samples;
    double lags = fmin((double)samples->count / 2, SHOWN_PERIODS * period_s / samples->width_s);
    struct iotide_chart *chart = iotide_doc_chart(
        doc,
        &(struct iotide_chart_plan){.title = "Autocorrelation",
                                    .caption = "How closely the signal matches itself after a lag.",
                                    .panel_width = IOTIDE_HALF_WIDTH,
                                    .x = {.title = "Lag", .quantity = IOTIDE_AS_SECONDS},
                                    .y = {.title = "Correlation", .quantity = IOTIDE_AS_NUMBER},
                                    .height = 160});
    add_rule(chart, period_s, iotide_period_text(period_s).text);
    add_line(chart, &(struct iotide_series){NULL, colour, view->autocorrelation}, (size_t)lags + 1,
             0, samples->width_s);
}

static void add_wavelets(struct iotide_doc *doc, enum iotide_palette_colour colour,
                         const struct iotide_period_view *view)
{
    const struct iotide_scalogram *it = &view->scalogram;
    struct iotide_axis time = time_axis_of(&view->samples);
    struct iotide_chart *chart = iotide_doc_chart(
        doc,
        &(struct iotide_chart_plan){
            .title = "Wavelet view",
            .caption = "The power of a Morlet wavelet, against the greatest. A level band is a "
                       "steady rhythm.",
            .x = time,
            .y = {"Period", IOTIDE_AS_SECONDS, it->shortest_s, it->longest_s, .is_log = true}});
    iotide_chart_cells(
        chart, colour,
        (struct iotide_datum){time.low, it->shortest_s, time.high, it->longest_s, NULL},
        &(struct iotide_cells){it->columns, it->rows, it->power, IOTIDE_AS_SHARE, .low = FAINTEST});
}

void iotide_doc_period(struct iotide_doc *doc, enum iotide_activity direction,
                       const struct iotide_period *period, const struct iotide_period_view *view,
                       bool is_relative)
{
    char line[200];
    enum iotide_palette_colour colour = (enum iotide_palette_colour)direction;
    bool repeats = period->verdict == IOTIDE_VERDICT_PERIODIC;
    double period_s = repeats ? period->main.period_s : NAN;
    iotide_doc_banner(doc, IOTIDE_DOC_SEVERITY_NOTICE,
                      iotide_period_headline(line, sizeof line, period, direction),
                      period->disputed ? "iotide's own detector does not agree with this method."
                                       : NULL);
    if (repeats)
        add_key_metrics(doc, period, is_relative);
    if (repeats && period->phases.count > 1)
        add_phases(doc, period);
    if (!view->samples.count)
        return;
    add_reconstruction(doc, colour, view, is_relative);
    add_wavelets(doc, colour, view);
    add_spectrum(doc, colour, period_s, view);
    add_autocorrelation(doc, colour, period_s, view);
}
