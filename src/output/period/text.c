/* text.c: the screen of `iotide period`, and the summary's line about the period. */
#include <math.h>

#include "base/units.h"
#include "output/period/text.h"

struct iotide_number iotide_moment_text(double seconds)
{
    struct iotide_number number;
    snprintf(number.text, sizeof number.text, "%.*f s", fabs(seconds) < 10 ? 3 : 2, seconds);
    return number;
}

struct iotide_number iotide_period_text(double seconds)
{
    /* A period is compared with a setting in seconds more often than it is read in minutes. */
    struct iotide_number number = iotide_duration_text(seconds);
    if (seconds >= 1)
        snprintf(number.text, sizeof number.text, "%.*f s",
                 seconds < 10    ? 3
                 : seconds < 100 ? 2
                                 : 1,
                 seconds);
    return number;
}

struct iotide_number iotide_confidence_text(double confidence)
{
    struct iotide_number number;
    snprintf(number.text, sizeof number.text, "%.0f %%", 100 * confidence);
    return number;
}

static struct iotide_number amount_text(const struct iotide_period_page *page, double bytes)
{
    return iotide_size_text(iotide_period_bytes(bytes, page->report->traffic->is_relative));
}

const char *iotide_period_headline(char *line, size_t size, const struct iotide_period *period,
                                   enum iotide_activity direction)
{
    const char *subject = direction == IOTIDE_READING ? "Reads" : "Writes";
    if (period->verdict == IOTIDE_VERDICT_PERIODIC)
        snprintf(line, size, "%s repeat every %s%s", subject,
                 iotide_period_text(period->main.period_s).text,
                 period->phases.count > 1 ? " in the longest phase" : "");
    else
        snprintf(line, size, "%s have no period: %s", subject,
                 iotide_verdict_explanation(period->verdict));
    return line;
}

static void print_bursts(const struct iotide_period_page *page)
{
    const struct iotide_screen *screen = page->screen;
    const struct iotide_phase *main = &page->period->main;
    char missed[64] = "";
    if (main->missed_bursts > 0)
        snprintf(missed, sizeof missed, " (and %s missed)",
                 iotide_count_text(main->missed_bursts).text);
    iotide_screen_fact(
        screen, "bursts", "%s%s, from %s to %s", iotide_count_text(main->bursts).text, missed,
        iotide_moment_text(main->span.start_s).text, iotide_moment_text(main->span.end_s).text);
    iotide_screen_fact(screen, "burst length", "%s (duty cycle %s)",
                       iotide_duration_text(main->burst_s).text,
                       iotide_percent_text(iotide_duty_cycle(main)).text);
    if (!page->report->traffic->is_relative)
        iotide_screen_fact(screen, "bytes a burst", "%s",
                           amount_text(page, main->burst_bytes).text);
    double next_s = page->period->next_burst_s;
    if (isnan(next_s))
        iotide_screen_fact(screen, "next burst", "none expected: the rhythm has ended");
    else
        iotide_screen_fact(screen, "next burst", "expected at %s", iotide_moment_text(next_s).text);
}

static void print_period(const struct iotide_period_page *page)
{
    const struct iotide_screen *screen = page->screen;
    const struct iotide_period *period = page->period;
    const struct iotide_regularity *regularity = &period->regularity;
    iotide_screen_fact(screen, "frequency", "%s",
                       iotide_frequency_text(1 / period->main.period_s).text);
    iotide_screen_fact(screen, "confidence", "%s",
                       iotide_confidence_text(period->main.confidence).text);
    if (period->main.bursts > 0)
        print_bursts(page);
    if (!isnan(period->main.jitter))
        iotide_screen_fact(screen, "jitter", "%s of the period",
                           iotide_percent_text(period->main.jitter).text);
    if (!isnan(regularity->score))
        iotide_screen_fact(screen, "regularity", "%.2f of 1 (volumes vary by %.2f, times by %.2f)",
                           regularity->score, regularity->volume_deviation,
                           regularity->time_deviation);
    if (!isnan(period->other_period_s))
        iotide_screen_fact(screen, "also", "a second rhythm, every %s",
                           iotide_period_text(period->other_period_s).text);
    if (page->report->verbose && !isnan(regularity->score) && !page->report->traffic->is_relative)
        iotide_screen_fact(screen, "above the mean", "%s of the time, at %s",
                           iotide_percent_text(regularity->busy_share).text,
                           iotide_rate_text(regularity->busy_bandwidth).text);
}

static void print_window(const struct iotide_period_page *page)
{
    const struct iotide_period *period = page->period;
    bool has_bytes = !page->report->traffic->is_relative;
    iotide_screen_fact(page->screen, "examined", "%s%sfrom %s to %s",
                       has_bytes ? amount_text(page, period->bytes).text : "", has_bytes ? " " : "",
                       iotide_moment_text(period->window.start_s).text,
                       iotide_moment_text(period->window.end_s).text);
    if (page->report->verbose || period->verdict == IOTIDE_VERDICT_TOO_SHORT)
        iotide_screen_fact(page->screen, "samples", "%s at %s",
                           iotide_count_text((int64_t)period->sample_count).text,
                           iotide_frequency_text(period->sampling_hz).text);
}

static int print_direction(const struct iotide_screen *screen,
                           const struct iotide_period_report *report,
                           enum iotide_activity direction)
{
    struct iotide_period_page page = {screen, report, &report->periods->of[direction]};
    bool is_periodic = page.period->verdict == IOTIDE_VERDICT_PERIODIC;
    char line[200];
    putc('\n', screen->out);
    iotide_screen_print(screen, is_periodic ? IOTIDE_STYLE_GOOD : IOTIDE_STYLE_PLAIN,
                        iotide_period_headline(line, sizeof line, page.period, direction));
    putc('\n', screen->out);
    if (page.period->verdict == IOTIDE_VERDICT_NO_DATA)
        return 0;
    if (is_periodic)
        print_period(&page);
    print_window(&page);
    iotide_print_method_facts(&page);
    if (page.period->phases.count > 1 &&
        iotide_phases_table(iotide_table_as_text(screen, IOTIDE_TABLE_SPACED), page.period,
                            report->traffic->is_relative) < 0)
        return -1;
    return iotide_print_method_tables(&page);
}

static void print_title(const struct iotide_screen *screen,
                        const struct iotide_period_report *report)
{
    const struct iotide_traffic *traffic = report->traffic;
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, "Periodic I/O in ");
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, report->name);
    if (traffic->source)
        fprintf(screen->out, ", from its %s%s%s",
                traffic->layer == IOTIDE_LAYER_COUNT ? "" : iotide_layer_name(traffic->layer),
                traffic->layer == IOTIDE_LAYER_COUNT ? "" : " ", traffic->source);
    putc('\n', screen->out);
}

int iotide_print_period_text(const struct iotide_screen *screen,
                             const struct iotide_period_report *report)
{
    enum iotide_activity chosen = report->periods->chosen;
    enum iotide_activity other = chosen == IOTIDE_READING ? IOTIDE_WRITING : IOTIDE_READING;
    print_title(screen, report);
    if (!report->traffic->source)
        fprintf(screen->out, "\nNo period: %s\n",
                iotide_verdict_explanation(IOTIDE_VERDICT_NO_TIMES));
    else if (print_direction(screen, report, chosen) < 0 ||
             (report->periods->examined[other] && print_direction(screen, report, other) < 0))
        return -1;
    return 0;
}

enum { SLIGHT_BURST_BYTES = 4096 };

void iotide_print_period_fact(const struct iotide_screen *screen,
                              const struct iotide_periods *periods, bool is_relative)
{
    const struct iotide_period *period = &periods->of[periods->chosen];
    if (period->verdict != IOTIDE_VERDICT_PERIODIC) {
        iotide_screen_fact(screen, "period", "none found");
        return;
    }
    /* The size of small bursts is shown, so that a heartbeat is not taken for a checkpoint. */
    char amount[48] = "";
    if (!is_relative && period->main.burst_bytes >= 1 &&
        period->main.burst_bytes < SLIGHT_BURST_BYTES)
        snprintf(amount, sizeof amount, " of only %s",
                 iotide_size_text(llround(period->main.burst_bytes)).text);
    iotide_screen_fact(screen, "period", "%ss%s every %s (confidence %s)%s",
                       iotide_direction_names[periods->chosen], amount,
                       iotide_period_text(period->main.period_s).text,
                       iotide_confidence_text(period->main.confidence).text,
                       period->phases.count > 1 ? "; it changes" : "");
}
