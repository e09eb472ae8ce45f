/* tail.h: finds a new rhythm in the last few bursts, which a long past would outvote. */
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

/* Sets `start_s` to a time just before the new rhythm, or to NaN if there is none. */
int iotide_tail_rhythm(const struct iotide_tail_search *search, double *start_s,
                       struct iotide_error *error);

/* True if the periods differ by more than their jitter explains. */
bool iotide_rhythms_differ(const struct iotide_phase *a, const struct iotide_phase *b);

/* The pieces of one burst have a rhythm too, but it is short-lived, and each piece is small. */
bool iotide_lies_within_a_burst(const struct iotide_phase *phase, const struct iotide_phase *usual);

#endif
