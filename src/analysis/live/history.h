/* history.h: the latest few thousand predictions, the probabilities of frequencies among them,
 * and change-point detection. */
#ifndef IOTIDE_ANALYSIS_LIVE_HISTORY_H
#define IOTIDE_ANALYSIS_LIVE_HISTORY_H

#include <stdint.h>

#include "base/array.h"

struct iotide_past_prediction {
    int64_t number;       /* consecutive */
    double frequency_hz;  /* NaN if it found no period */
    double resolution_hz; /* of the method that found it */
    double end_s;         /* of its window */
};

struct iotide_history {
    struct iotide_past_prediction *items;
    size_t count, capacity;
};

/* Frequencies that at least two predictions came close to. */
struct iotide_band {
    double low_hz, high_hz;
    double probability, probability_if_periodic; /* shares of the predictions */
};

struct iotide_odds {
    double periodic; /* share of the predictions that found a period */
    IOTIDE_ARRAY(struct iotide_band) bands;
};

/* These two return -1 if memory ran out. Pass a zeroed `odds` and a history that is not empty. */
int iotide_history_add(struct iotide_history *history, struct iotide_past_prediction prediction);
int iotide_history_odds(const struct iotide_history *history, struct iotide_odds *odds);

/* The end of that prediction's window, or of the oldest that is kept. */
double iotide_history_end_s(const struct iotide_history *history, int64_t number);

enum iotide_change_test { IOTIDE_TEST_ADWIN, IOTIDE_TEST_CUSUM, IOTIDE_TEST_PAGE_HINKLEY };

/* Tests the frequencies from prediction `first` on. Returns the number of the prediction with which
 * a new level began, or 0. */
int64_t iotide_history_change_point(const struct iotide_history *history, int64_t first,
                                    enum iotide_change_test test);

#endif
