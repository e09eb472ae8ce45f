/* results.h: the results files of iotide's sweeps and of cudf-polars: JSON, a run a line. */
#ifndef IOTIDE_FORMATS_RESULTS_RESULTS_H
#define IOTIDE_FORMATS_RESULTS_RESULTS_H

#include "formats/format.h"
#include "model/sweep.h"

/* True for a file that is empty, or is JSON and is no trace. */
bool iotide_may_be_results(const struct iotide_input *input);

/* Adds the file's runs. `complain` is told of each damaged one, which is left out. */
int iotide_results_read(const struct iotide_input *input, struct iotide_sweep *sweep,
                        void (*complain)(const struct iotide_error *error),
                        struct iotide_error *error);

#endif
