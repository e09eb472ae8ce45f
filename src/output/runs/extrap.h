/* extrap.h: measurements as Extra-P's JSON Lines. Series that lack a point are left out. */
#ifndef IOTIDE_OUTPUT_RUNS_EXTRAP_H
#define IOTIDE_OUTPUT_RUNS_EXTRAP_H

#include <stdio.h>

#include "analysis/runs/measurements.h"

void iotide_print_extrap(FILE *out, const struct iotide_measurements *all);

#endif
