/* predictor.h: online period detection. Each prediction searches a window of the growing
 * signals, and the window's start moves forward when the period changes. */
#ifndef IOTIDE_ANALYSIS_LIVE_PREDICTOR_H
#define IOTIDE_ANALYSIS_LIVE_PREDICTOR_H

#include "analysis/live/history.h"
#include "analysis/period/period.h"

/* X(identifier, name): how the window's start moves. All but the first two are FTIO's. */
#define IOTIDE_ADAPTATIONS(X) \
    X(AUTO, "auto")           \
    X(NONE, "none")           \
    X(HITS, "frequency_hits") \
    X(DATA, "data")           \
    X(ADWIN, "adwin")         \
    X(CUSUM, "cusum")         \
    X(PAGE_HINKLEY, "ph")

#define IOTIDE_ADAPTATION_ENUM(identifier, name) IOTIDE_ADAPT_##identifier,
enum iotide_adaptation { IOTIDE_ADAPTATIONS(IOTIDE_ADAPTATION_ENUM) };

struct iotide_predictor {
    const struct iotide_period_options *options;
    enum iotide_adaptation adaptation;
    int64_t hits_needed;

    double start_s;
    double tail_start_s;            /* of a new period that is not confirmed yet, or NaN */
    struct iotide_phase last_phase; /* the latest found; `period_s` is NaN until then */
    enum iotide_activity direction;
    int64_t count, hits;
    struct iotide_history history;
    int64_t regime_begins; /* the first prediction since the latest change point */
};

struct iotide_prediction {
    int64_t number; /* from 1 */
    struct iotide_periods periods;
    int64_t hits; /* predictions in a row, up to this one, that found one clear period */
    double previous_period_s; /* NaN unless the period has just changed */
    struct iotide_odds odds;
};

struct iotide_predictor iotide_predictor_new(const struct iotide_period_options *options,
                                             enum iotide_adaptation adaptation,
                                             int64_t hits_needed);
/* `signals` has one for each direction. Intervals that no later window can include may be
 * dropped from them. Free the prediction even if this fails. */
int iotide_predict(struct iotide_predictor *predictor, struct iotide_signal *signals,
                   struct iotide_prediction *prediction, struct iotide_error *error);
void iotide_prediction_free(struct iotide_prediction *prediction);
void iotide_predictor_free(struct iotide_predictor *predictor);

#endif
