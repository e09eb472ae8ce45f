/* methods.c: the part of the period's screen that FTIO's methods and flags add. */
#include <math.h>

#include "output/period/text.h"

enum { CHART_COLUMNS = 56, MOST_SLICES = 24 };

static void print_method(const struct iotide_period_page *page)
{
    const struct iotide_period_options *options = page->report->options;
    const struct iotide_period *period = page->period;
    bool has_outliers =
        options->method == IOTIDE_METHOD_DFT || options->method == IOTIDE_METHOD_WAVE_DISC;
    iotide_screen_fact(page->screen, "method", "%s%s%s, on %s at %s",
                       iotide_method_names[options->method], has_outliers ? " with " : "",
                       has_outliers ? iotide_outlier_names[options->outlier] : "",
                       options->at_instants ? "instants" : "bins",
                       iotide_frequency_text(period->sampling_hz).text);
    if (fabs(period->sampling_error) > (page->report->verbose ? 0 : 0.25))
        iotide_screen_fact(page->screen, "sampling error", "%+.1f %% of the bytes",
                           100 * period->sampling_error);
    if (options->autocorrelation && isnan(period->autocorrelation_period_s))
        iotide_screen_fact(page->screen, "autocorrelation", "no period");
    else if (options->autocorrelation)
        iotide_screen_fact(page->screen, "autocorrelation", "%s, confidence %s",
                           iotide_period_text(period->autocorrelation_period_s).text,
                           iotide_confidence_text(period->autocorrelation_confidence).text);
    if (period->disputed)
        iotide_screen_fact(page->screen, "disputed", "the default method finds %s",
                           isnan(period->own_period_s)
                               ? "no period"
                               : iotide_period_text(period->own_period_s).text);
}

/* Draws only the first cycles, so that each cycle is a few columns wide. */
static void print_chart(const struct iotide_period_page *page, const char *label,
                        const double *values)
{
    static const char *const BLOCKS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const MARKS[] = {"_", ".", ",", ":", "-", "=", "*", "#"};
    const struct iotide_bins *samples = &page->period->samples;
    double shown = fmin((double)samples->count, 7 * page->period->main.period_s / samples->width_s);
    size_t step = (size_t)fmax(ceil(shown / CHART_COLUMNS), 1), count = samples->count / step;
    double own[CHART_COLUMNS] = {0}, signal[CHART_COLUMNS] = {0}, top = 1e-300;
    count = count < CHART_COLUMNS ? count : CHART_COLUMNS;
    for (size_t i = 0; i < count * step; i++) {
        own[i / step] += values[i];
        signal[i / step] += samples->values[i];
        top = fmax(top, signal[i / step]);
    }
    fprintf(page->screen->out, "  %-21s", label);
    for (size_t i = 0; i < count; i++)
        fputs((page->screen->unicode ? BLOCKS : MARKS)[lround(7 * fmin(fmax(own[i] / top, 0), 1))],
              page->screen->out);
    putc('\n', page->screen->out);
}

static void print_reconstructions(const struct iotide_period_page *page)
{
    print_chart(page, "start of the signal", page->period->samples.values);
    for (size_t i = 0; i < page->period->reconstructions.count; i++) {
        const struct iotide_reconstruction *reconstruction =
            &page->period->reconstructions.items[i];
        char label[64];
        snprintf(label, sizeof label, "from %zu wave%s", reconstruction->wave_count,
                 reconstruction->wave_count == 1 ? "" : "s");
        print_chart(page, label, reconstruction->values);
        iotide_screen_fact(page->screen, "", "with %s of the variance",
                           iotide_percent_text(reconstruction->explained).text);
    }
}

void iotide_print_method_facts(const struct iotide_period_page *page)
{
    const struct iotide_period_options *options = page->report->options;
    const struct iotide_period *period = page->period;
    if (options->method != IOTIDE_METHOD_BURSTS)
        print_method(page);
    if (!isnan(period->periodicity))
        iotide_screen_fact(page->screen, "periodicity", "%.3f by %s", period->periodicity,
                           iotide_measure_names[options->measure]);
    if (!isnan(period->cepstrum_period_s))
        iotide_screen_fact(page->screen, "cepstrum's peak", "%s",
                           iotide_period_text(period->cepstrum_period_s).text);
    if (!isnan(period->burst_width_s))
        iotide_screen_fact(page->screen, "burst width", "%s for %s of the energy",
                           iotide_duration_text(period->burst_width_s).text,
                           iotide_percent_text(options->burst_energy).text);
    if (period->reconstructions.count)
        print_reconstructions(page);
}

int iotide_print_method_tables(const struct iotide_period_page *page)
{
    const struct iotide_period_report *report = page->report;
    const struct iotide_period *period = page->period;
    struct iotide_table_writer empty = iotide_table_as_text(page->screen, IOTIDE_TABLE_SPACED);
    if ((report->verbose || period->candidates.count == 2) &&
        iotide_waves_table(empty, period, true, report->traffic->is_relative) < 0)
        return -1;
    if ((report->verbose || period->slices.count <= MOST_SLICES) &&
        iotide_slices_table(empty, period, report->options->method == IOTIDE_METHOD_STFT) < 0)
        return -1;
    return iotide_waves_table(empty, period, false, report->traffic->is_relative);
}
