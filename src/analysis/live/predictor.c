/* predictor.c: makes predictions, and implements the window adaptations of predictor.h. */
#include "analysis/live/predictor.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/live/tail.h"

/* Data before a change of period is dropped only once the new phase has SETTLED_BURSTS bursts
 * and fills SETTLED_SHARE of the window. Until then it may be the inside of one burst of a
 * longer period. */
enum { SETTLED_BURSTS = 8 };
static const double SETTLED_SHARE = 0.5;
static const double FIRM_CONFIDENCE = 0.7;

struct iotide_predictor iotide_predictor_new(const struct iotide_period_options *options,
                                             enum iotide_adaptation adaptation, int64_t hits_needed)
{
    return (struct iotide_predictor){.options = options,
                                     .adaptation = adaptation,
                                     .hits_needed = hits_needed,
                                     .start_s = -INFINITY,
                                     .tail_start_s = NAN,
                                     .last_phase.period_s = NAN};
}

static const struct iotide_period *chosen(const struct iotide_periods *periods)
{
    return &periods->of[periods->chosen];
}

static int search(const struct iotide_predictor *predictor, const struct iotide_signal *signals,
                  double start_s, struct iotide_periods *periods, struct iotide_error *error)
{
    struct iotide_period_options options = *predictor->options;
    options.window.start_s = fmax(options.window.start_s, start_s);
    iotide_periods_free(periods);
    return iotide_periods_find(signals, &options, periods, error);
}

/* Sets `start_s` to where a later period than the window's main one begins, or to NaN. */
static int find_change(const struct iotide_predictor *predictor,
                       const struct iotide_signal *signals, const struct iotide_periods *periods,
                       double *start_s, struct iotide_error *error)
{
    const struct iotide_period *period = chosen(periods);
    bool repeats = period->verdict == IOTIDE_VERDICT_PERIODIC;
    bool remembers = !isnan(predictor->last_phase.period_s);
    enum iotide_activity direction = !repeats && remembers ? predictor->direction : periods->chosen;
    struct iotide_tail_search tail = {.signal = &signals[direction],
                                      .window = periods->of[direction].window,
                                      .found = repeats ? &period->main : NULL,
                                      .before = remembers ? &predictor->last_phase : NULL,
                                      .likely_start_s = predictor->tail_start_s};
    if (iotide_find_new_period(&tail, start_s, error) < 0)
        return -1;
    if (!isnan(*start_s) || period->phases.count < 2)
        return 0;
    const struct iotide_phase *last = &period->phases.items[period->phases.count - 1];
    if (last->period_s == period->main.period_s ||
        (last->confidence > 0.9 && !iotide_lies_within_a_burst(last, &period->main)))
        *start_s = last->span.start_s - 0.02 * last->period_s;
    return 0;
}

static int follow_changes(struct iotide_predictor *predictor, struct iotide_signal *signals,
                          struct iotide_periods *periods, struct iotide_error *error)
{
    struct iotide_span whole = chosen(periods)->window;
    double start_s;
    if (find_change(predictor, signals, periods, &start_s, error) < 0)
        return -1;
    predictor->tail_start_s = start_s;
    if (isnan(start_s))
        return 0;
    if (search(predictor, signals, start_s, periods, error) < 0)
        return -1;
    const struct iotide_phase *phase = &chosen(periods)->main;
    if (phase->bursts < SETTLED_BURSTS ||
        phase->span.end_s - phase->span.start_s < SETTLED_SHARE * (whole.end_s - whole.start_s))
        return 0;
    predictor->start_s = start_s;
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        iotide_signal_forget(&signals[direction], start_s);
    return 0;
}

static void shrink_after_hits(struct iotide_predictor *predictor,
                              const struct iotide_period *period)
{
    /* FTIO keeps three periods. iotide's own detector needs four bursts, and one to spare. */
    double periods = predictor->options->method == IOTIDE_METHOD_BURSTS ? 4.5 : 3;
    if (predictor->hits == 0)
        predictor->start_s = -INFINITY;
    else if (predictor->hits > predictor->hits_needed)
        predictor->start_s = period->window.end_s - periods * period->main.period_s;
}

static void slide_with_data(struct iotide_predictor *predictor)
{
    int64_t oldest = predictor->count - 2 * predictor->hits_needed;
    if (predictor->count % predictor->hits_needed == 0 && oldest > 0)
        predictor->start_s =
            fmax(predictor->start_s, iotide_history_end_s(&predictor->history, oldest));
}

static void move_to_change_point(struct iotide_predictor *predictor, enum iotide_change_test test)
{
    int64_t point =
        iotide_history_change_point(&predictor->history, predictor->regime_begins, test);
    if (point == 0)
        return;
    predictor->regime_begins = predictor->count + 1;
    predictor->start_s =
        fmax(predictor->start_s, iotide_history_end_s(&predictor->history, point - 1));
}

static void adapt(struct iotide_predictor *predictor, const struct iotide_period *period)
{
    switch (predictor->adaptation) {
    case IOTIDE_ADAPT_AUTO:
    case IOTIDE_ADAPT_NONE:
        break;
    case IOTIDE_ADAPT_HITS:
        shrink_after_hits(predictor, period);
        break;
    case IOTIDE_ADAPT_DATA:
        slide_with_data(predictor);
        break;
    case IOTIDE_ADAPT_ADWIN:
        move_to_change_point(predictor, IOTIDE_TEST_ADWIN);
        break;
    case IOTIDE_ADAPT_CUSUM:
        move_to_change_point(predictor, IOTIDE_TEST_CUSUM);
        break;
    case IOTIDE_ADAPT_PAGE_HINKLEY:
        move_to_change_point(predictor, IOTIDE_TEST_PAGE_HINKLEY);
        break;
    }
}

/* Whether `phase` is only the spacing of the transfers inside the bursts of `other`. */
static bool is_inside_bursts_of(const struct iotide_phase *phase, const struct iotide_phase *other)
{
    return phase->period_s < other->burst_s && phase->burst_bytes < 0.5 * other->burst_bytes;
}

static void remember_phase(struct iotide_predictor *predictor, double resolution_hz,
                           struct iotide_prediction *prediction)
{
    const struct iotide_phase *now = &chosen(&prediction->periods)->main,
                              *before = &predictor->last_phase;
    if (is_inside_bursts_of(now, before) && iotide_lies_within_a_burst(now, before))
        return;
    /* Correcting an early, low-confidence estimate is not reported as a change of period. */
    bool was_firm = predictor->direction == prediction->periods.chosen &&
                    before->confidence > FIRM_CONFIDENCE && !is_inside_bursts_of(before, now);
    if (was_firm && fabs(1 / now->period_s - 1 / before->period_s) > resolution_hz &&
        iotide_periods_differ(before, now))
        prediction->previous_period_s = before->period_s;
    predictor->last_phase = *now;
    predictor->direction = prediction->periods.chosen;
}

static int remember(struct iotide_predictor *predictor, struct iotide_prediction *prediction)
{
    const struct iotide_period *period = chosen(&prediction->periods);
    bool repeats = period->verdict == IOTIDE_VERDICT_PERIODIC;
    bool exact = predictor->options->method == IOTIDE_METHOD_BURSTS;
    struct iotide_past_prediction past = {
        .number = prediction->number,
        .frequency_hz = repeats ? 1 / period->main.period_s : NAN,
        .resolution_hz = exact ? 0 : 1 / (period->window.end_s - period->window.start_s),
        .end_s = period->window.end_s};
    predictor->hits = repeats && period->candidates.count <= 1 ? predictor->hits + 1 : 0;
    prediction->hits = predictor->hits;
    if (repeats)
        remember_phase(predictor, past.resolution_hz, prediction);
    if (iotide_history_add(&predictor->history, past) < 0)
        return -1;
    return iotide_history_odds(&predictor->history, &prediction->odds);
}

static double end_of(const struct iotide_signal *signals)
{
    double end_s = -INFINITY;
    for (int direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        if (signals[direction].interval_count > 0)
            end_s = fmax(end_s, signals[direction].span.end_s);
    return end_s;
}

int iotide_predict(struct iotide_predictor *predictor, struct iotide_signal *signals,
                   struct iotide_prediction *prediction, struct iotide_error *error)
{
    *prediction =
        (struct iotide_prediction){.number = ++predictor->count, .previous_period_s = NAN};
    /* Signals that end before the window starts belong to a new run, so reset the window. */
    if (end_of(signals) <= predictor->start_s)
        predictor->start_s = -INFINITY;
    if (search(predictor, signals, predictor->start_s, &prediction->periods, error) < 0)
        return -1;
    if (predictor->adaptation == IOTIDE_ADAPT_AUTO &&
        follow_changes(predictor, signals, &prediction->periods, error) < 0)
        return -1;
    if (remember(predictor, prediction) < 0)
        return iotide_fail_memory(error);
    adapt(predictor, chosen(&prediction->periods));
    return 0;
}

void iotide_prediction_free(struct iotide_prediction *prediction)
{
    iotide_periods_free(&prediction->periods);
    free(prediction->odds.bands.items);
}

void iotide_predictor_free(struct iotide_predictor *predictor)
{
    free(predictor->history.items);
}
