/* tmio_modes.h: measures a TMIO trace's sync and async transfers separately, for Extra-P. */
#ifndef IOTIDE_ANALYSIS_RUNS_TMIO_MODES_H
#define IOTIDE_ANALYSIS_RUNS_TMIO_MODES_H

#include "analysis/runs/measurements.h"
#include "formats/load.h"

/* Adds to the point of the job that was measured last. A mode with no I/O is skipped. */
int iotide_measure_tmio_modes(struct iotide_measurements *all, const char *path,
                              const struct iotide_load_options *inputs, struct iotide_error *error);

#endif
