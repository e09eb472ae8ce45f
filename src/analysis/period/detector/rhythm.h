/* rhythm.h: what the parts of iotide's own detector share.
 *
 * Two searches propose rhythms. One finds bursts at every scale and fits the gaps between them,
 * which bears jitter and drift. The other finds lines in the spectrum, which bears noise and other
 * rhythms. Each rhythm is then folded, to see what its bursts hold, and one is chosen.
 *
 * Times and lengths here are in bins of the search. Evidence is the natural logarithm of the odds
 * against chance. Functions that return int give -1 if memory ran out.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_DETECTOR_RHYTHM_H
#define IOTIDE_ANALYSIS_PERIOD_DETECTOR_RHYTHM_H

#include "analysis/period/numbers.h"
#include "analysis/period/period.h"

enum { IOTIDE_LEAST_BURSTS = 4 };
#define IOTIDE_ENOUGH_EVIDENCE 4.0
#define IOTIDE_SHORTEST_PERIOD_BINS 2.4
#define IOTIDE_SAME_PERIOD 0.08 /* phases whose periods differ by less are one */

/* The mean cycle of a rhythm. Positions are shares of the period after a burst's time. */
struct iotide_cycle {
    double burst_from, duty;
    double background; /* bytes a bin between bursts */
    double contrast;   /* share of the cycle's bytes by which the burst exceeds the rest */
};

struct iotide_rhythm {
    double period, evidence, jitter;
    double *times; /* of its bursts, rising */
    size_t count, missed;
    double regular_time; /* in gaps of one period */
    bool from_spectrum;

    /* Set by iotide_rhythm_fold(). */
    struct iotide_cycle cycle;
    double share;    /* of the bytes in its span that its bursts hold */
    double evenness; /* a small burst's size over a large one's */
};

static inline double iotide_rhythm_length(const struct iotide_rhythm *rhythm)
{
    return rhythm->times[rhythm->count - 1] - rhythm->times[0];
}

/* One window of a signal, being searched. */
struct iotide_search {
    const struct iotide_signal *signal;
    struct iotide_extent extent;
    struct iotide_bins bins;
    double grain;       /* the source's own bins are this long; 1 if it has none */
    double *totals;     /* of the bins before each */
    bool any_period;    /* even one so short that it is only the pace of single calls */
    size_t most_bursts; /* at any one scale */
    IOTIDE_ARRAY(struct iotide_rhythm) rhythms;
    struct iotide_arena arena;
};

/* bursts.c and lines.c add to the search's rhythms. */
int iotide_search_bursts(struct iotide_search *search);
int iotide_search_lines(struct iotide_search *search);

struct iotide_onsets {
    const double *times;
    size_t count;
    double grain; /* to which the times are rounded */
    double doubt; /* 0 for bursts that clearly stand apart, to 1 for what may be peaks of noise */
};

/* gaps.c: the best rhythm among the bursts. Its `times` are in `scratch`. */
int iotide_fit_gaps(struct iotide_arena *scratch, const struct iotide_onsets *onsets,
                    struct iotide_rhythm *rhythm);

/* changes.c: the bursts at which the period changes. Returns how many. */
enum { IOTIDE_MOST_CHANGES = 5 };
int iotide_rhythm_changes(const struct iotide_rhythm *rhythm, size_t bursts[IOTIDE_MOST_CHANGES]);

/* fold.c */
double iotide_search_bytes(const struct iotide_search *search, double from, double to);
int iotide_rhythm_fold(const struct iotide_search *search, struct iotide_rhythm *rhythm);
/* Gives a zeroed rhythm a burst in every cycle of a period, or none if the window cannot show it.
 */
int iotide_rhythm_lay_out(struct iotide_search *search, double period,
                          struct iotide_rhythm *rhythm);

/* measure.c: all of a phase but its confidence. */
int iotide_rhythm_measure(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                          struct iotide_phase *phase);

/* Adds each burst to the result's list. */
int iotide_rhythm_list(const struct iotide_search *search, const struct iotide_rhythm *rhythm,
                       struct iotide_period *result);

/* phases.c. The first two need at least one phase. */
const struct iotide_phase *iotide_longest_phase(const struct iotide_period *result);
void iotide_phases_tidy(struct iotide_period *result);
bool iotide_phases_matter(const struct iotide_period *result);

/* search.c. Close the search, whatever opening it returns. */
int iotide_search_open(struct iotide_search *search, const struct iotide_signal *signal,
                       struct iotide_span window, const struct iotide_period_options *options);
void iotide_search_close(struct iotide_search *search);

struct iotide_choice {
    const struct iotide_rhythm *best, *other; /* NULL if there is none */
    double evidence;                          /* of the best, or of the best that fell short */
};
int iotide_search_choose(struct iotide_search *search, struct iotide_choice *choice);

#endif
