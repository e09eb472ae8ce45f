/* ftio.h: the methods of FTIO (Tarraf and others, IPDPS 2024), on evenly spaced samples. */
#ifndef IOTIDE_ANALYSIS_PERIOD_FTIO_FTIO_H
#define IOTIDE_ANALYSIS_PERIOD_FTIO_FTIO_H

#include "analysis/period/period.h"

/* Fills a result by the method that the options name. `own` is what iotide's detector found. */
int iotide_ftio_find(const struct iotide_signal *signal,
                     const struct iotide_period_options *options, const struct iotide_period *own,
                     struct iotide_period *result, struct iotide_error *error);

/* Adds to a result of iotide's detector whichever waves and measures the options ask for. */
int iotide_ftio_add_extras(const struct iotide_signal *signal,
                           const struct iotide_period_options *options,
                           struct iotide_period *result, struct iotide_error *error);

#endif
