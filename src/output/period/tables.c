/* tables.c: the descriptions of a period's tables: phases, waves, and windows or bands. */
#include "output/period/text.h"
#include "output/usage_columns.h"

/* Programs get the value, and the terminal gets the text. */
static void number_column(struct iotide_table_writer *table, const char *key, const char *title,
                          double value, struct iotide_number text)
{
    iotide_col_double(table, key, NULL, IOTIDE_AS_NUMBER, value);
    iotide_col_text(table, NULL, title, 0, text.text);
}

static void span_columns(struct iotide_table_writer *table, struct iotide_span span)
{
    number_column(table, "start_s", "FROM", span.start_s, iotide_moment_text(span.start_s));
    number_column(table, "end_s", "TO", span.end_s, iotide_moment_text(span.end_s));
}

static void confidence_column(struct iotide_table_writer *table, const char *key, double confidence)
{
    number_column(table, key, "CONFIDENCE", confidence,
                  isnan(confidence) ? (struct iotide_number){""}
                                    : iotide_confidence_text(confidence));
}

void iotide_phase_columns(struct iotide_table_writer *table, const struct iotide_phase *phase,
                          bool is_relative)
{
    number_column(table, "period_s", "PERIOD", phase->period_s,
                  iotide_period_text(phase->period_s));
    iotide_col_double(table, "frequency_hz", NULL, IOTIDE_AS_NUMBER, 1 / phase->period_s);
    confidence_column(table, "confidence", phase->confidence);
    iotide_col_int(table, "bursts", "BURSTS", IOTIDE_AS_CALLS, phase->bursts);
    iotide_col_int(table, "missed_bursts", NULL, IOTIDE_AS_COUNT, phase->missed_bursts);
    iotide_col_double(table, "burst_s", "LENGTH", IOTIDE_AS_SECONDS, phase->burst_s);
    iotide_col_double(table, "duty_cycle", NULL, IOTIDE_AS_NUMBER, iotide_duty_cycle(phase));
    iotide_col_int(table, "bytes_per_burst", "BYTES", IOTIDE_AS_BYTES,
                   iotide_period_bytes(phase->burst_bytes, is_relative));
    iotide_col_double(table, "jitter", NULL, IOTIDE_AS_NUMBER, phase->jitter);
}

int iotide_phases_table(struct iotide_table_writer table, const struct iotide_period *period,
                        bool is_relative)
{
    for (size_t i = 0; i < period->phases.count; i++) {
        iotide_col_int(&table, NULL, "PHASE", IOTIDE_AS_COUNT, (int64_t)i + 1);
        span_columns(&table, period->phases.items[i].span);
        iotide_phase_columns(&table, &period->phases.items[i], is_relative);
        iotide_end_row(&table);
    }
    return iotide_table_end(&table);
}

static void rate_column(struct iotide_table_writer *table, const char *key, const char *title,
                        double rate, bool is_relative)
{
    struct iotide_number text = iotide_rate_text(rate);
    if (is_relative)
        snprintf(text.text, sizeof text.text, "%.4g", rate);
    number_column(table, key, title, rate, isnan(rate) ? (struct iotide_number){""} : text);
}

int iotide_waves_table(struct iotide_table_writer table, const struct iotide_period *period,
                       bool of_candidates, bool is_relative)
{
    size_t count = of_candidates ? period->candidates.count : period->waves.count;
    for (size_t i = 0; i < count; i++) {
        const struct iotide_wave *wave =
            of_candidates ? &period->candidates.items[i] : &period->waves.items[i];
        iotide_col_int(&table, NULL, of_candidates ? "CANDIDATE" : "WAVE", IOTIDE_AS_INDEX,
                       (int64_t)i + 1);
        iotide_col_double(&table, "frequency_hz", "FREQUENCY", IOTIDE_AS_HERTZ, wave->frequency_hz);
        iotide_col_text(&table, NULL, "PERIOD", 0, iotide_period_text(1 / wave->frequency_hz).text);
        rate_column(&table, "amplitude", "AMPLITUDE", wave->amplitude, is_relative);
        iotide_col_double(&table, "phase", NULL, IOTIDE_AS_NUMBER, wave->phase);
        iotide_col_printf(&table, "PHASE", 0, "%.2f", wave->phase);
        iotide_col_double(&table, "share", "SHARE", IOTIDE_AS_SHARE, wave->share);
        iotide_col_double(&table, of_candidates ? "score" : NULL, NULL, IOTIDE_AS_NUMBER,
                          wave->score);
        confidence_column(&table, of_candidates ? "confidence" : NULL, wave->confidence);
        rate_column(&table, of_candidates ? NULL : "dtw_distance", "DTW DISTANCE", wave->distance,
                    is_relative);
        iotide_end_row(&table);
    }
    return iotide_table_end(&table);
}

int iotide_slices_table(struct iotide_table_writer table, const struct iotide_period *period,
                        bool of_windows)
{
    for (size_t i = 0; i < period->slices.count; i++) {
        const struct iotide_slice *slice = &period->slices.items[i];
        if (of_windows) {
            span_columns(&table, slice->span);
            number_column(&table, "frequency_hz", "PERIOD", slice->frequency_hz,
                          iotide_period_text(1 / slice->frequency_hz));
            confidence_column(&table, "confidence", slice->confidence);
        } else {
            iotide_col_double(&table, "low_hz", "FROM", IOTIDE_AS_HERTZ, slice->low_hz);
            iotide_col_double(&table, "high_hz", "TO", IOTIDE_AS_HERTZ, slice->high_hz);
            confidence_column(&table, NULL, slice->confidence);
            iotide_col_double(&table, "share", "ENERGY", IOTIDE_AS_SHARE, slice->share);
        }
        iotide_end_row(&table);
    }
    return iotide_table_end(&table);
}
