/* detector.h: iotide's own period detector, the default method; burst_train.h outlines how it
 * works. Both functions return -1 if memory ran out. */
#ifndef IOTIDE_ANALYSIS_PERIOD_DETECTOR_DETECTOR_H
#define IOTIDE_ANALYSIS_PERIOD_DETECTOR_DETECTOR_H

#include "analysis/period/period.h"

/* Sets the verdict, the window, the sampling and the phases of a result that has none yet. */
int iotide_detect(const struct iotide_signal *signal, const struct iotide_period_options *options,
                  struct iotide_period *result);

/* Measures the bursts in the span of a phase whose period was found in some other way. */
int iotide_describe_phase(const struct iotide_signal *signal, struct iotide_phase *phase);

#endif
