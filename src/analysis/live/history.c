/* history.c: clusters past frequencies into bands (DBSCAN), and detects change points in them
 * (ADWIN, CUSUM, Page-Hinkley), as FTIO's predictor does. */
#include "analysis/live/history.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

enum { MOST_KEPT = 4096, LEAST_BEFORE_A_CHANGE = 3 };

/* Frequencies within this ratio are neighbours in a band. */
static const double NEIGHBOURS = 0.02;
/* Change detection works on log frequencies. DRIFT is the slack allowed per prediction, and
 * ALARM the cumulative sum that signals a change. */
static const double DRIFT = 0.02, ALARM = 0.1;

int iotide_history_add(struct iotide_history *history, struct iotide_past_prediction prediction)
{
    if (history->count == MOST_KEPT)
        memmove(history->items, history->items + 1, --history->count * sizeof prediction);
    struct iotide_past_prediction *place = iotide_push(history);
    if (place)
        *place = prediction;
    return place ? 0 : -1;
}

double iotide_history_end_s(const struct iotide_history *history, int64_t number)
{
    int64_t index = number - history->items[0].number;
    return history->items[index > 0 ? index : 0].end_s;
}

static int lowest_first(const void *left, const void *right)
{
    double a = ((const struct iotide_past_prediction *)left)->frequency_hz;
    double b = ((const struct iotide_past_prediction *)right)->frequency_hz;
    return iotide_order(a, b);
}

static bool are_neighbours(const struct iotide_past_prediction *low,
                           const struct iotide_past_prediction *high)
{
    double radius_hz =
        fmax(NEIGHBOURS * low->frequency_hz, fmin(low->resolution_hz, high->resolution_hz) / 2);
    return high->frequency_hz - low->frequency_hz <= radius_hz;
}

/* With one dimension and a minimum of two points, DBSCAN reduces to splitting at wide gaps. */
static int add_bands(const struct iotide_past_prediction *sorted, size_t count,
                     struct iotide_odds *odds)
{
    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (next < count && are_neighbours(&sorted[next - 1], &sorted[next]))
            next++;
        if (next - first < 2)
            continue;
        double share = (double)(next - first) / (double)count;
        struct iotide_band *band = iotide_push(&odds->bands);
        if (!band)
            return -1;
        *band = (struct iotide_band){sorted[first].frequency_hz, sorted[next - 1].frequency_hz,
                                     share * odds->periodic, share};
    }
    return 0;
}

int iotide_history_odds(const struct iotide_history *history, struct iotide_odds *odds)
{
    struct iotide_past_prediction *periodic = calloc(history->count, sizeof *periodic);
    if (!periodic)
        return -1;
    size_t count = 0;
    for (size_t i = 0; i < history->count; i++)
        if (!isnan(history->items[i].frequency_hz))
            periodic[count++] = history->items[i];
    odds->periodic = (double)count / (double)history->count;
    qsort(periodic, count, sizeof *periodic, lowest_first);
    int result = add_bands(periodic, count, odds);
    free(periodic);
    return result;
}

/* The logarithms of the frequencies under test. */
struct log_frequencies {
    size_t count;
    double values[MOST_KEPT];
    int64_t numbers[MOST_KEPT];
};

/* Sums the excess over a reference in one direction: the first levels' mean for CUSUM, the running
 * mean for Page-Hinkley. Returns where the sum last left zero if it reaches the alarm, or 0. */
static size_t cumulate(const struct log_frequencies *levels, double sign, bool reference_runs)
{
    double mean = 0, sum = 0;
    size_t departure = 0;
    for (size_t i = 0; i < levels->count; i++) {
        if (reference_runs || i < LEAST_BEFORE_A_CHANGE)
            mean += (levels->values[i] - mean) / (double)(i + 1);
        if (i < LEAST_BEFORE_A_CHANGE)
            continue;
        departure = sum > 0 ? departure : i;
        sum = fmax(0, sum + sign * (levels->values[i] - mean) - DRIFT);
        if (sum > ALARM)
            return departure;
    }
    return 0;
}

/* The cut at which the two sides' means differ most beyond ADWIN's bound, or 0. The bound's term
 * for the range of the values is replaced by DRIFT, because logarithms are unbounded. */
static size_t best_cut(const struct log_frequencies *levels)
{
    const double false_alarms = 0.05;
    double count = (double)levels->count, sum = 0, squares = 0, left = 0, widest = 0;
    for (size_t i = 0; i < levels->count; i++) {
        sum += levels->values[i];
        squares += levels->values[i] * levels->values[i];
    }
    double variance = fmax(squares / count - (sum / count) * (sum / count), 0);
    size_t best = 0;
    for (size_t cut = 1; cut < levels->count; cut++) {
        left += levels->values[cut - 1];
        double before = (double)cut, after = count - before;
        double bound = DRIFT + sqrt(2 * (1 / before + 1 / after) * variance *
                                    log(2 * log(count + 1) / false_alarms));
        double excess = fabs(left / before - (sum - left) / after) - bound;
        if (cut >= LEAST_BEFORE_A_CHANGE && excess > widest) {
            widest = excess;
            best = cut;
        }
    }
    return best;
}

int64_t iotide_history_change_point(const struct iotide_history *history, int64_t first,
                                    enum iotide_change_test test)
{
    struct log_frequencies levels = {0};
    for (size_t i = 0; i < history->count; i++) {
        const struct iotide_past_prediction *past = &history->items[i];
        if (past->number >= first && !isnan(past->frequency_hz)) {
            levels.values[levels.count] = log(past->frequency_hz);
            levels.numbers[levels.count++] = past->number;
        }
    }
    bool runs = test == IOTIDE_TEST_PAGE_HINKLEY;
    size_t point = test == IOTIDE_TEST_ADWIN ? best_cut(&levels) : cumulate(&levels, 1, runs);
    if (point == 0 && test != IOTIDE_TEST_ADWIN)
        point = cumulate(&levels, -1, runs);
    return point ? levels.numbers[point] : 0;
}
