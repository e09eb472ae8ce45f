/* tail.h: detects a change of period in the last few bursts. A search of the whole window would
 * miss it, because the older bursts outnumber the new ones. */
#ifndef IOTIDE_ANALYSIS_LIVE_TAIL_H
#define IOTIDE_ANALYSIS_LIVE_TAIL_H

#include "analysis/period/period.h"

struct iotide_tail_search {
    const struct iotide_signal *signal;
    struct iotide_span window;
    const struct iotide_phase *found;  /* in the whole window, or NULL */
    const struct iotide_phase *before; /* by an earlier prediction, or NULL */
    double likely_start_s;             /* tried first */
};

/* Sets `start_s` to a time just before the new period begins, or to NaN if there is no change. */
int iotide_find_new_period(const struct iotide_tail_search *search, double *start_s,
                           struct iotide_error *error);

/* True if the periods differ by more than their jitter explains. */
bool iotide_periods_differ(const struct iotide_phase *a, const struct iotide_phase *b);

/* True if `phase` only describes the transfers inside one of `usual`'s bursts. Those can be
 * periodic too, but the pattern is short-lived and each transfer is small. */
bool iotide_lies_within_a_burst(const struct iotide_phase *phase, const struct iotide_phase *usual);

#endif
