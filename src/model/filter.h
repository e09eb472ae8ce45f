/* filter.h: selects files by path or id, and operations by a time window. */
#ifndef IOTIDE_MODEL_FILTER_H
#define IOTIDE_MODEL_FILTER_H

#include <math.h>

#include "model/job.h"

struct iotide_filter {
    IOTIDE_ARRAY(const char *) included, excluded; /* with none included, every file is */
    double since_s, until_s;
};

#define IOTIDE_NO_FILTER ((struct iotide_filter){.since_s = -INFINITY, .until_s = INFINITY})

/* Each entry of the filter is a pattern (base/glob.h), a literal name, or an id in decimal. A
 * dataset or variable, FILE:NAME, also matches when its file does. */
bool iotide_filter_wants(const struct iotide_filter *filter, const struct iotide_object *object);

static inline bool iotide_filter_has_paths(const struct iotide_filter *filter)
{
    return filter->included.count || filter->excluded.count;
}

static inline bool iotide_filter_has_window(const struct iotide_filter *filter)
{
    return isfinite(filter->since_s) || isfinite(filter->until_s);
}

static inline bool iotide_filter_overlaps(const struct iotide_filter *filter, double start_s,
                                          double end_s)
{
    return end_s >= filter->since_s && start_s <= filter->until_s;
}

#endif
