/* region_samples.h: each rank's metrics in each region, both inclusive and exclusive. Unknown is
 * NAN. */
#ifndef IOTIDE_MODEL_REGION_SAMPLES_H
#define IOTIDE_MODEL_REGION_SAMPLES_H

#include <math.h>

#include "model/job.h"

/* Statistics of one metric over the ranks that entered a region. */
struct iotide_rank_spread {
    double min, max, mean, total;
};

struct iotide_region_sample {
    int64_t rank; /* IOTIDE_UNKNOWN for the processes that have none, together */
    uint32_t region;
    double metrics[IOTIDE_MEASURE_COUNT][IOTIDE_SCOPE_COUNT];
};

/* Visits each rank in turn, with every region that it entered, parents first. Rows already
 * reduced over ranks are skipped. Returns -1 if memory ran out or the visitor returned -1. */
typedef int iotide_region_visitor(void *context, const struct iotide_region_sample *sample);
int iotide_regions_by_rank(const struct iotide_job *job, iotide_region_visitor *visit,
                           void *context);

static inline void iotide_add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

/* Derives a missing scope from the other. `inside` is the sum of the children's inclusive
 * values. */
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
    return sample->metrics[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE] != 0;
}

#endif
