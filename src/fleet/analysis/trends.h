/* trends.h: a population's load over time. A job is counted in the bin of its start time. */
#ifndef IOTIDE_FLEET_ANALYSIS_TRENDS_H
#define IOTIDE_FLEET_ANALYSIS_TRENDS_H

#include "fleet/analysis/population.h"

enum { IOTIDE_TREND_BINS = 120 };

enum iotide_trend {
    IOTIDE_TREND_READ,
    IOTIDE_TREND_WRITTEN,
    IOTIDE_TREND_JOBS,
    IOTIDE_TREND_METADATA,
    IOTIDE_TREND_IO_TIME,
    IOTIDE_TREND_COUNT,
};

struct iotide_trends {
    struct iotide_span starts; /* the first and the last */
    double origin, width_s;    /* in seconds since 1970 */
    const char *unit;          /* the width in words: "week" */
    size_t bin_count;          /* 0 if no job has a date */
    double sums[IOTIDE_TREND_COUNT][IOTIDE_TREND_BINS];
};

void iotide_trends_of(const struct iotide_population *population, struct iotide_trends *trends);

#endif
