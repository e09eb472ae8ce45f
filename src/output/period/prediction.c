/* prediction.c: see prediction.h. */
#include "output/period/prediction.h"

#include <inttypes.h>
#include <math.h>

void iotide_print_prediction_json(FILE *out, const struct iotide_prediction *prediction,
                                  const struct iotide_period_report *report)
{
    struct iotide_json json = {.out = out};
    const struct iotide_period *period = &prediction->periods.of[prediction->periods.chosen];
    double start_s =
        report->job->start_unix_ns < 0 ? NAN : (double)report->job->start_unix_ns / 1e9;
    iotide_json_line_object(&json, NULL);
    iotide_json_int(&json, "prediction", prediction->number);
    iotide_json_period_members(&json, report);
    iotide_json_double(&json, "next_burst_unix_s", start_s + period->next_burst_s);
    iotide_json_bool(&json, "changed", !isnan(prediction->previous_period_s));
    iotide_json_double(&json, "previous_period_s", prediction->previous_period_s);
    iotide_json_int(&json, "hits", prediction->hits);
    iotide_json_double(&json, "probability_periodic", prediction->odds.periodic);
    iotide_json_array(&json, "intervals");
    for (size_t i = 0; i < prediction->odds.bands.count; i++) {
        const struct iotide_band *band = &prediction->odds.bands.items[i];
        iotide_json_object(&json, NULL);
        iotide_json_double(&json, "low_hz", band->low_hz);
        iotide_json_double(&json, "high_hz", band->high_hz);
        iotide_json_double(&json, "probability", band->probability);
        iotide_json_double(&json, "probability_if_periodic", band->probability_if_periodic);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
    iotide_json_end(&json);
}

static void print_period(const struct iotide_screen *screen, const struct iotide_period *period,
                         const struct iotide_period_report *report)
{
    const struct iotide_phase *phase = &period->main;
    iotide_screen_style(screen, IOTIDE_STYLE_STRONG);
    fprintf(screen->out, "%ss every %s", iotide_direction_names[report->periods->chosen],
            iotide_period_text(phase->period_s).text);
    iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    fprintf(screen->out, " (%s)", iotide_confidence_text(phase->confidence).text);
    if (!report->traffic->is_relative && phase->burst_bytes < 0x1p63)
        fprintf(screen->out, ", %s a burst", iotide_size_text(llround(phase->burst_bytes)).text);
    if (!isnan(period->next_burst_s))
        fprintf(screen->out, ", next at %s", iotide_moment_text(period->next_burst_s).text);
}

void iotide_print_prediction_text(const struct iotide_screen *screen,
                                  const struct iotide_prediction *prediction,
                                  const struct iotide_period_report *report)
{
    const struct iotide_period *period = &prediction->periods.of[prediction->periods.chosen];
    fprintf(screen->out, "%4" PRId64 "  ", prediction->number);
    if (!isnan(period->window.end_s))
        fprintf(screen->out, "%s to %s: ", iotide_moment_text(period->window.start_s).text,
                iotide_moment_text(period->window.end_s).text);
    if (period->verdict == IOTIDE_VERDICT_PERIODIC)
        print_period(screen, period, report);
    else
        fprintf(screen->out, "no period: %s", iotide_verdict_explanation(period->verdict));
    if (!isnan(prediction->previous_period_s)) {
        iotide_screen_style(screen, IOTIDE_STYLE_WARNING);
        fprintf(screen->out, "; changed from %s",
                iotide_period_text(prediction->previous_period_s).text);
        iotide_screen_style(screen, IOTIDE_STYLE_PLAIN);
    }
    fputc('\n', screen->out);
}

void iotide_print_odds(const struct iotide_screen *screen, const struct iotide_odds *odds)
{
    fprintf(screen->out, "Periodic in %s of the predictions\n",
            iotide_percent_text(odds->periodic).text);
    for (size_t i = 0; i < odds->bands.count; i++) {
        const struct iotide_band *band = &odds->bands.items[i];
        fprintf(screen->out, "  %s to %s: %s of all, %s of the periodic ones\n",
                iotide_period_text(1 / band->high_hz).text,
                iotide_period_text(1 / band->low_hz).text,
                iotide_percent_text(band->probability).text,
                iotide_percent_text(band->probability_if_periodic).text);
    }
}
