#include <math.h>

#include "output/caveats.h"
#include "output/period/period.h"

static void put_bytes(struct iotide_json *json, const char *key, double bytes, bool is_relative)
{
    if (is_relative || !(bytes < 0x1p63))
        iotide_json_null(json, key);
    else
        iotide_json_nonneg_int(json, key, llround(bytes));
}

static void put_span(struct iotide_json *json, struct iotide_span span)
{
    iotide_json_double(json, "start_s", span.start_s);
    iotide_json_double(json, "end_s", span.end_s);
}

static void put_phase(struct iotide_json *json, const struct iotide_phase *phase, bool is_relative)
{
    iotide_json_double(json, "period_s", phase->period_s);
    iotide_json_double(json, "frequency_hz", 1 / phase->period_s);
    iotide_json_double(json, "confidence", phase->confidence);
    iotide_json_nonneg_int(json, "bursts", phase->bursts);
    iotide_json_nonneg_int(json, "missed_bursts", phase->missed_bursts);
    iotide_json_double(json, "burst_s", phase->burst_s);
    iotide_json_double(json, "duty_cycle", iotide_duty_cycle(phase));
    put_bytes(json, "bytes_per_burst", phase->burst_bytes, is_relative);
    iotide_json_double(json, "jitter", phase->jitter);
}

static void put_regularity(struct iotide_json *json, const struct iotide_regularity *regularity,
                           bool is_relative)
{
    iotide_json_line_object(json, "regularity");
    iotide_json_double(json, "score", regularity->score);
    iotide_json_double(json, "volume_deviation", regularity->volume_deviation);
    iotide_json_double(json, "time_deviation", regularity->time_deviation);
    iotide_json_double(json, "busy_share", regularity->busy_share);
    iotide_json_double(json, "busy_bytes_per_s", is_relative ? NAN : regularity->busy_bandwidth);
    iotide_json_end(json);
}

/* Members of an open object: what every method gives for one direction. */
static void put_period(struct iotide_json *json, const struct iotide_period *period,
                       bool is_relative)
{
    put_phase(json, &period->main, is_relative);
    iotide_json_double(json, "next_burst_s", period->next_burst_s);
    iotide_json_double(json, "other_period_s", period->other_period_s);
    iotide_json_text(json, "verdict", iotide_verdict_word(period->verdict));
    iotide_json_text(json, "reason", iotide_verdict_explanation(period->verdict));
    put_regularity(json, &period->regularity, is_relative);
    iotide_json_line_object(json, "window");
    put_span(json, period->window);
    put_bytes(json, "bytes", period->bytes, is_relative);
    iotide_json_double(json, "sampling_hz", period->sampling_hz);
    iotide_json_unsigned(json, "samples", period->sample_count);
    iotide_json_end(json);
    iotide_json_array(json, "phases");
    for (size_t i = 0; i < period->phases.count; i++) {
        iotide_json_line_object(json, NULL);
        put_span(json, period->phases.items[i].span);
        put_phase(json, &period->phases.items[i], is_relative);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void put_waves(struct iotide_json *json, const char *key, const struct iotide_wave *waves,
                      size_t count, bool are_candidates)
{
    iotide_json_array(json, key);
    for (const struct iotide_wave *wave = waves; count-- > 0; wave++) {
        iotide_json_line_object(json, NULL);
        iotide_json_double(json, "frequency_hz", wave->frequency_hz);
        iotide_json_double(json, "amplitude", wave->amplitude);
        iotide_json_double(json, "phase", wave->phase);
        iotide_json_double(json, "share", wave->share);
        if (are_candidates) {
            iotide_json_double(json, "score", wave->score);
            iotide_json_double(json, "confidence", wave->confidence);
        } else {
            iotide_json_double(json, "dtw_distance", wave->distance);
        }
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void put_slices(struct iotide_json *json, const struct iotide_period *period,
                       bool are_windows)
{
    iotide_json_array(json, are_windows ? "windows" : "bands");
    for (size_t i = 0; i < period->slices.count; i++) {
        const struct iotide_slice *slice = &period->slices.items[i];
        iotide_json_line_object(json, NULL);
        if (are_windows) {
            put_span(json, slice->span);
            iotide_json_double(json, "frequency_hz", slice->frequency_hz);
            iotide_json_double(json, "confidence", slice->confidence);
        } else {
            iotide_json_double(json, "low_hz", slice->low_hz);
            iotide_json_double(json, "high_hz", slice->high_hz);
            iotide_json_double(json, "share", slice->share);
        }
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void put_series(struct iotide_json *json, const double *values, size_t count)
{
    iotide_json_line_array(json, "values");
    for (size_t i = 0; i < count; i++)
        iotide_json_double(json, NULL, values[i]);
    iotide_json_end(json);
}

static void put_redrawings(struct iotide_json *json, const struct iotide_period *period,
                           bool with_values)
{
    iotide_json_array(json, "reconstructions");
    for (size_t i = 0; i < period->redrawings.count; i++) {
        const struct iotide_redrawing *redrawing = &period->redrawings.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_unsigned(json, "waves", redrawing->wave_count);
        iotide_json_double(json, "explained", redrawing->explained);
        if (with_values)
            put_series(json, redrawing->values, period->samples.count);
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

static void put_method(struct iotide_json *json, const struct iotide_period *period,
                       const struct iotide_period_options *options)
{
    if (options->method != IOTIDE_METHOD_DFT)
        put_slices(json, period, options->method == IOTIDE_METHOD_STFT);
    if (options->method == IOTIDE_METHOD_DFT || options->method == IOTIDE_METHOD_WAVE_DISC) {
        iotide_json_text(json, "outlier", iotide_outlier_names[options->outlier]);
        put_waves(json, "candidates", period->candidates.items, period->candidates.count, true);
    }
    if (options->autocorrelation) {
        iotide_json_line_object(json, "autocorrelation");
        iotide_json_double(json, "period_s", period->autocorrelation_period_s);
        iotide_json_double(json, "confidence", period->autocorrelation_confidence);
        iotide_json_end(json);
    }
    iotide_json_double(json, "sampling_error", period->sampling_error);
    iotide_json_bool(json, "disputed", period->disputed);
    iotide_json_double(json, "default_period_s", period->own_period_s);
}

static void put_extras(struct iotide_json *json, const struct iotide_period *period,
                       const struct iotide_period_report *report)
{
    const struct iotide_period_options *options = report->options;
    if (iotide_wants_waves(options))
        put_waves(json, "waves", period->waves.items, period->waves.count, false);
    if (options->redrawing_count)
        put_redrawings(json, period, report->verbose);
    if (options->measure != IOTIDE_MEASURE_NONE)
        iotide_json_double(json, "periodicity", period->periodicity);
    if (options->cepstrum)
        iotide_json_double(json, "cepstrum_period_s", period->cepstrum_period_s);
    if (options->burst_width)
        iotide_json_double(json, "burst_width_s", period->burst_width_s);
    if (report->verbose && period->samples.values) {
        iotide_json_line_object(json, "signal");
        iotide_json_double(json, "start_s", period->samples.origin_s);
        iotide_json_double(json, "step_s", period->samples.width_s);
        put_series(json, period->samples.values, period->samples.count);
        iotide_json_end(json);
    }
}

static void put_direction(struct iotide_json *json, const struct iotide_period_report *report,
                          enum iotide_activity direction)
{
    const struct iotide_period *period = &report->periods->of[direction];
    put_period(json, period, report->traffic->is_relative);
    iotide_json_text(json, "direction", iotide_direction_names[direction]);
    if (report->options->method != IOTIDE_METHOD_BURSTS)
        put_method(json, period, report->options);
    put_extras(json, period, report);
}

void iotide_json_period_members(struct iotide_json *json, const struct iotide_period_report *report)
{
    enum iotide_activity chosen = report->periods->chosen;
    enum iotide_activity other = chosen == IOTIDE_READING ? IOTIDE_WRITING : IOTIDE_READING;
    enum iotide_layer layer = report->traffic->layer;
    put_direction(json, report, chosen);
    if (report->periods->examined[other]) {
        iotide_json_object(json, "other_direction");
        put_direction(json, report, other);
        iotide_json_end(json);
    } else {
        iotide_json_null(json, "other_direction");
    }
    iotide_json_text(json, "input", report->name);
    iotide_json_text(json, "source", report->traffic->source);
    iotide_json_text(json, "layer", layer == IOTIDE_LAYER_COUNT ? NULL : iotide_layer_name(layer));
    iotide_json_text(json, "method", iotide_method_names[report->options->method]);
    iotide_json_notes(json, report->job);
}

void iotide_json_period_report(struct iotide_json *json, const struct iotide_period_report *report)
{
    iotide_json_object(json, NULL);
    iotide_json_period_members(json, report);
    iotide_json_end(json);
}

void iotide_json_period_briefly(struct iotide_json *json, const char *key,
                                const struct iotide_periods *periods)
{
    if (!periods) {
        iotide_json_null(json, key);
        return;
    }
    const struct iotide_period *period = &periods->of[periods->chosen];
    iotide_json_line_object(json, key);
    put_phase(json, &period->main, false);
    iotide_json_text(json, "verdict", iotide_verdict_word(period->verdict));
    iotide_json_text(json, "direction", iotide_direction_names[periods->chosen]);
    iotide_json_end(json);
}
