/* regions_parts.h: what the parts of the analysis of regions share. */
#ifndef IOTIDE_ANALYSIS_REGIONS_PARTS_H
#define IOTIDE_ANALYSIS_REGIONS_PARTS_H

#include <math.h>

#include "analysis/regions.h"

static inline void iotide_add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

/* Completes one scope from the other. `inside` is the sum of the children's inclusive figures. */
static inline void iotide_complete_scopes(double *exclusive, double *inclusive, double inside)
{
    if (isnan(*inclusive)) {
        *inclusive = *exclusive;
        iotide_add_known(inclusive, inside);
    }
    if (isnan(*exclusive) && !isnan(*inclusive))
        *exclusive = isnan(inside) ? *inclusive : fmax(*inclusive - inside, 0);
}

static inline bool iotide_was_called(const struct iotide_region_sample *sample)
{
    return sample->figures[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] != 0;
}

#endif
