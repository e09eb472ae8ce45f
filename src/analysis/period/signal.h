/* signal.h: bytes over time in one direction, fed an interval at a time and in any order.
 *
 * Memory is bounded (56 MiB): the first million intervals are kept as they are, and later ones are
 * summed into two million bins that widen as needed. A zeroed signal is empty.
 */
#ifndef IOTIDE_ANALYSIS_PERIOD_SIGNAL_H
#define IOTIDE_ANALYSIS_PERIOD_SIGNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "model/bins.h"

struct iotide_interval {
    double start_s, end_s, bytes;
};

struct iotide_signal {
    struct iotide_span span; /* from the first start to the last end */
    double bytes;
    uint64_t interval_count;
    double resolution_s; /* the caller sets it if the intervals are bins of this width */

    IOTIDE_ARRAY(struct iotide_interval) kept;
    struct iotide_bins overflow;
    double *overflow_steps; /* a difference array, so that a long interval is cheap to add */
    struct iotide_span overflow_span;
};

/* Spreads the bytes evenly over the interval, which may be an instant. One with no bytes, or with a
 * number that is not finite, is ignored. Returns -1 if memory ran out. */
int iotide_signal_add(struct iotide_signal *signal, double start_s, double end_s, double bytes);
/* Makes room by dropping the kept intervals that ended before this time. */
void iotide_signal_forget(struct iotide_signal *signal, double before_s);
void iotide_signal_free(struct iotide_signal *signal);

/* The part of a signal that lies in a window of time. */
struct iotide_extent {
    struct iotide_span span;  /* of the intervals, clipped to the window */
    struct iotide_span edges; /* the first and last start or end that is inside the window */
    double bytes;
    double grain_s;      /* if the intervals look like bins of this width, else 0 */
    double resolution_s; /* nothing finer than this is known; 0 if all is exact */
    uint64_t interval_count;
};

struct iotide_extent iotide_signal_extent(const struct iotide_signal *signal,
                                          struct iotide_span window);

/* These allocate and fill `values` for the bins described, or return -1 if memory ran out. */

/* The bytes that fall in each bin. */
int iotide_signal_integrate(const struct iotide_signal *signal, struct iotide_bins *bins);
/* The bandwidth at the instant at which each bin begins, times the bin's width. */
int iotide_signal_sample(const struct iotide_signal *signal, struct iotide_bins *bins);

#endif
