/* burst_train.h: what the parts of iotide's own detector share. A burst train is a sequence of
 * bursts that may be periodic.
 *
 * Two searches propose trains. onsets.c finds bursts at every time scale and inter_arrival.c fits a
 * period to them, which tolerates jitter and drift. harmonics.c finds peaks in the spectrum, which
 * tolerates noise and other trains. epoch_folding.c then gives each train its mean cycle, and
 * search.c chooses one. detector.c repeats this until the signal is covered.
 *
 * Times and lengths are in bins of the search, unless a name ends in _s. Evidence is the natural
 * logarithm of the odds against chance. The thresholds are empirical: check a change to any of them
 * with bench/period_families.py. Functions that return a status give -1 if memory ran out.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_DETECTOR_BURST_TRAIN_H
#define IOTIDE_ANALYSIS_PERIOD_DETECTOR_BURST_TRAIN_H

#include "analysis/period/period.h"
#include "analysis/period/statistics.h"

enum { IOTIDE_LEAST_BURSTS = 4 };
#define IOTIDE_ENOUGH_EVIDENCE 4.0      /* to accept a train; its confidence is then about 50 % */
#define IOTIDE_SHORTEST_PERIOD_BINS 2.4 /* keeps clear of the Nyquist limit of 2 */
#define IOTIDE_SAME_PERIOD 0.08 /* phases whose periods differ by a smaller share are joined */

/* The mean cycle of a train. `burst_from` and `duty` are shares of the period: where the burst
 * begins, relative to its entry in `times`, and how long it lasts. */
struct iotide_cycle {
    double burst_from, duty;
    double background; /* bytes a bin between bursts */
    double contrast;   /* share of the cycle's bytes by which the burst exceeds the rest */
};

struct iotide_burst_train {
    double period, evidence, jitter;
    double *times; /* of its bursts, rising */
    size_t count, missed;
    double regular_time; /* the sum of the inter-arrival times that are one period long */
    bool from_spectrum;

    /* Set by iotide_train_fold(). */
    struct iotide_cycle cycle;
    double share;    /* of the bytes in its span that its bursts hold */
    double evenness; /* the lower quartile of burst sizes, over the byte-weighted median */
};

static inline double iotide_train_length(const struct iotide_burst_train *train)
{
    return train->times[train->count - 1] - train->times[0];
}

struct iotide_scored_value {
    double value, score;
};

/* Offers an item to a list of the highest scores, which starts zeroed and is in falling order. It
 * differs from iotide_keep_top() in ties: a displaced item moves behind its equals. */
static inline void iotide_keep_best(struct iotide_scored_value *best, size_t count,
                                    struct iotide_scored_value item)
{
    for (size_t i = 0; i < count; i++) {
        if (item.score > best[i].score) {
            struct iotide_scored_value displaced = best[i];
            best[i] = item;
            item = displaced;
        }
    }
}

/* One window of a signal, being searched. */
struct iotide_search {
    const struct iotide_signal *signal;
    struct iotide_extent extent;
    struct iotide_bins bins;
    double source_bin;  /* the width of the source's own bins; 1 if it has none */
    double *totals;     /* prefix sums: the bytes before each bin */
    bool any_period;    /* the user chose the sampling rate, so fast single calls count too */
    size_t most_bursts; /* the most found at one scale, for the verdict if there is no period */
    IOTIDE_ARRAY(struct iotide_burst_train) trains;
    struct iotide_arena arena;
};

/* onsets.c and harmonics.c: these add trains to the search. */
int iotide_search_onsets(struct iotide_search *search);
int iotide_search_harmonics(struct iotide_search *search);

struct iotide_onsets {
    const double *times;
    size_t count;
    double source_bin; /* the times are rounded to multiples of this */
    double ambiguity;  /* 0 for bursts that clearly stand apart, to 1 for possible noise */
};

/* inter_arrival.c: the most likely train among the onsets. Its `times` are in `scratch`. */
int iotide_fit_inter_arrivals(struct iotide_arena *scratch, const struct iotide_onsets *onsets,
                              struct iotide_burst_train *train);

/* change_points.c: lists the bursts at which the period changes, and returns how many. */
enum { IOTIDE_MOST_CHANGES = 5 };
int iotide_train_change_points(const struct iotide_burst_train *train,
                               size_t bursts[IOTIDE_MOST_CHANGES]);

/* epoch_folding.c. The first gives the bytes between two times, interpolating within bins. */
double iotide_search_bytes(const struct iotide_search *search, double from, double to);
int iotide_train_fold(const struct iotide_search *search, struct iotide_burst_train *train);
/* Gives a zeroed train one burst in every cycle, or none if the window cannot show the period. */
int iotide_train_of_period(struct iotide_search *search, double period,
                           struct iotide_burst_train *train);

/* burst_metrics.c: sets every field of the phase. Its confidence is left 0 for the caller. */
int iotide_train_measure(const struct iotide_search *search, const struct iotide_burst_train *train,
                         struct iotide_phase *phase);

/* Adds each burst to the result's list. */
int iotide_train_list_bursts(const struct iotide_search *search,
                             const struct iotide_burst_train *train, struct iotide_period *result);

/* phases.c: sorts and joins the result's phases. Returns the longest, or NULL if they cover too
 * little of the window for the I/O to be called periodic. */
const struct iotide_phase *iotide_settle_phases(struct iotide_period *result);

/* search.c. Close the search, whatever opening it returns. */
int iotide_search_open(struct iotide_search *search, const struct iotide_signal *signal,
                       struct iotide_span window, const struct iotide_period_options *options);
void iotide_search_close(struct iotide_search *search);

struct iotide_train_choice {
    const struct iotide_burst_train *best;  /* NULL if there is none */
    const struct iotide_burst_train *other; /* a second train at the same time, or NULL */
    double evidence;                        /* of the best, or of the best that fell short */
};
int iotide_search_choose(struct iotide_search *search, struct iotide_train_choice *choice);

#endif
