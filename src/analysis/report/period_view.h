/* period_view.h: the data for the report's charts of a period: samples, spectrum, autocorrelation,
 * scalogram and bursts. Each has a bounded number of points, however long the job. */
#ifndef IOTIDE_ANALYSIS_REPORT_PERIOD_VIEW_H
#define IOTIDE_ANALYSIS_REPORT_PERIOD_VIEW_H

#include "analysis/period/period.h"

/* Morlet wavelet power over time (columns) and period (rows, evenly spaced in its logarithm),
 * scaled so that the greatest is 1. */
struct iotide_scalogram {
    size_t columns, rows;
    double shortest_s, longest_s;
    double *power;
};

/* `samples` is empty if there is too little to show. */
struct iotide_period_view {
    struct iotide_bins samples; /* bytes a second */
    bool is_excerpt;            /* the window has too many periods to show them all */
    size_t line_count;
    double *spectrum;        /* share of the power at k + 1 cycles in the samples */
    double *autocorrelation; /* at a lag of k samples, up to half their count */
    struct iotide_scalogram scalogram;
    struct iotide_period reconstructed; /* only its waves and reconstructions are set */
    struct iotide_arena arena;
};

/* Free the view, even if memory ran out (-1). */
int iotide_period_view_of(const struct iotide_signal *signal, const struct iotide_period *period,
                          const struct iotide_period_options *options,
                          struct iotide_period_view *view);
void iotide_period_view_free(struct iotide_period_view *view);

struct iotide_bursts {
    IOTIDE_ARRAY(struct iotide_span) spans;
    bool are_phases; /* there are too many bursts to mark each */
};

/* The bursts to mark on a timeline, from a period found with `list_bursts`. Free `spans.items`,
 * even if memory ran out (-1). */
int iotide_bursts_of(const struct iotide_period *period, struct iotide_bursts *bursts);

#endif
