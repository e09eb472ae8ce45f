/* series.c: decides whether rows with one time are events or samples, and gives each its duration.
 */
#include "formats/stream/series.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

enum { MOST_GAPS_COMPARED = 1001 };
/* Gaps that differ by this share are alike. */
static const double EVEN = 0.15;

struct time_row {
    double time_s, amount;
    uint32_t process, object, kind, line;
};

/* A log of bursts has no idle rows, and its sizes are alike. A monitor's readings vary, and include
 * zeros. */
static bool amounts_vary_like_samples(const struct iotide_time_rows *series)
{
    const double wide_ratio = 4;
    const uint64_t many = 100;
    return series->most >= wide_ratio * series->least ||
           (series->count >= many && series->most > series->least);
}

static int add_spanning(const struct iotide_time_rows *series, struct iotide_parser *parser,
                        struct iotide_parsed_io interval, long double span_s,
                        struct iotide_error *error)
{
    interval.end_s = interval.start_s + span_s;
    interval.amount *= series->holds_rates ? (double)span_s : 1;
    return iotide_parser_add(parser, &interval, error);
}

/* For a growing input. The next row's time is not known yet, so a sample lasts as long as the
 * previous gap. */
static int add_immediately(struct iotide_time_rows *series, struct iotide_parser *parser,
                           const struct iotide_parsed_io *interval, struct iotide_error *error)
{
    if (series->count == 1 || interval->start_s > series->latest_s) {
        double gap_s = series->count == 1 ? 0 : (double)(interval->start_s - series->latest_s);
        series->is_even = fabs(gap_s - series->gap_s) <= EVEN * gap_s;
        series->gap_s = gap_s;
        series->latest_s = interval->start_s;
    }
    enum iotide_rows rows = parser->sink->options->rows;
    bool are_samples =
        series->holds_rates || rows == IOTIDE_ROWS_SAMPLES ||
        (rows == IOTIDE_ROWS_AUTO && series->is_even && amounts_vary_like_samples(series));
    return add_spanning(series, parser, *interval, are_samples ? series->gap_s : 0, error);
}

int iotide_time_rows_add(struct iotide_time_rows *series, struct iotide_parser *parser,
                         const struct iotide_parsed_io *interval, struct iotide_error *error)
{
    if (!isfinite((double)interval->start_s) || !isfinite(interval->amount) || interval->amount < 0)
        return add_spanning(series, parser, *interval, series->holds_rates, error);
    if (series->count++ == 0) {
        series->origin_s = interval->start_s;
        series->least = interval->amount;
    }
    series->least = fmin(series->least, interval->amount);
    series->most = fmax(series->most, interval->amount);
    if (parser->complain)
        return add_immediately(series, parser, interval, error);
    struct time_row point = {(double)(interval->start_s - series->origin_s),
                             interval->amount,
                             interval->process,
                             interval->object,
                             interval->kind,
                             (uint32_t)parser->line};
    double latest_s = series->times.count ? series->times.items[series->times.count - 1] : -1;
    if (series->times.count == 0 || point.time_s != latest_s) {
        if (iotide_append(&series->times, point.time_s) < 0)
            return iotide_fail_memory(error);
        series->unsorted |= point.time_s < latest_s;
    }
    return iotide_spill_add(&series->points, &point, sizeof point, error);
}

static void sort_times(struct iotide_time_rows *series)
{
    double *times = series->times.items;
    qsort(times, series->times.count, sizeof *times, iotide_compare_doubles);
    size_t distinct = 1;
    for (size_t i = 1; i < series->times.count; i++)
        if (times[i] != times[distinct - 1])
            times[distinct++] = times[i];
    series->times.count = distinct;
}

/* The median gap. Sets `even` if nearly all gaps are close to it. */
static double median_step(const struct iotide_time_rows *series, bool *even)
{
    const double share = 0.8;
    double gaps[MOST_GAPS_COMPARED];
    size_t all = series->times.count - 1,
           count = all < MOST_GAPS_COMPARED ? all : MOST_GAPS_COMPARED;
    *even = false;
    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const double *time = &series->times.items[i * all / count];
        gaps[i] = time[1] - time[0];
    }
    qsort(gaps, count, sizeof *gaps, iotide_compare_doubles);
    double step = gaps[count / 2];
    size_t close = 0;
    for (size_t i = 0; i < count; i++)
        close += fabs(gaps[i] - step) <= EVEN * step;
    *even = (double)close >= share * (double)count;
    return step;
}

/* How long a sample lasts. Bytes are not spread over a gap where idle rows were left out. */
static double sample_span(const struct iotide_time_rows *series, double time_s, double step_s,
                          size_t *hint)
{
    const double *times = series->times.items, longest_steps = 1.5;
    size_t count = series->times.count;
    if (*hint + 1 < count && times[*hint + 1] == time_s)
        ++*hint;
    if (times[*hint] != time_s)
        *hint = (size_t)((const double *)bsearch(&time_s, times, count, sizeof *times,
                                                 iotide_compare_doubles) -
                         times);
    double gap_s = *hint + 1 < count ? times[*hint + 1] - time_s : step_s;
    return series->holds_rates || gap_s <= longest_steps * step_s ? gap_s : step_s;
}

/* Passes the stored rows to the sink: as samples, or as instantaneous events if `step_s` is 0. */
static int add_points(const struct iotide_time_rows *series, struct iotide_parser *parser,
                      double step_s, struct iotide_error *error)
{
    struct iotide_spill_reader reader = {.spill = &series->points};
    size_t hint = 0;
    for (uint64_t i = 0; i < series->count; i++) {
        const struct time_row *point = iotide_spill_next(&reader, sizeof *point, error);
        if (!point)
            return -1;
        struct iotide_parsed_io interval = {.start_s = series->origin_s + point->time_s,
                                            .amount = point->amount,
                                            .process = point->process,
                                            .object = point->object,
                                            .layer = IOTIDE_LAYER_POSIX,
                                            .kind = point->kind};
        double span_s = step_s > 0 ? sample_span(series, point->time_s, step_s, &hint) : 0;
        parser->line = point->line;
        if (add_spanning(series, parser, interval, span_s, error) < 0)
            return -1;
    }
    return 0;
}

int iotide_time_rows_finish(struct iotide_time_rows *series, struct iotide_parser *parser,
                            struct iotide_error *error)
{
    if (series->times.count == 0)
        return 0;
    if (series->unsorted)
        sort_times(series);
    bool even;
    double step_s = median_step(series, &even);
    enum iotide_rows rows = parser->sink->options->rows;
    bool are_samples = series->holds_rates || rows == IOTIDE_ROWS_SAMPLES;
    if (!are_samples && rows == IOTIDE_ROWS_AUTO && even) {
        are_samples = amounts_vary_like_samples(series);
        const char *note = are_samples ? "The evenly spaced rows were taken as samples that last "
                                         "until the next; see --rows."
                                       : "The evenly spaced rows were taken as separate events; "
                                         "see --rows.";
        iotide_sink_note(parser->sink, IOTIDE_NOTE_INFO, note);
    }
    return add_points(series, parser, are_samples ? step_s : 0, error);
}

void iotide_time_rows_free(struct iotide_time_rows *series)
{
    iotide_spill_free(&series->points);
    free(series->times.items);
}
