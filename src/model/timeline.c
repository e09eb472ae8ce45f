/* timeline.c: sums and rebinning of timelines. A negative bin is damage, and counts as empty. */
#include "model/timeline.h"

int64_t iotide_timeline_sum(const struct iotide_timeline *timeline, const int64_t *series)
{
    int64_t sum = 0;
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        sum = iotide_known_sum(sum, series[bin]);
    return sum;
}

struct iotide_usage iotide_timeline_usage(const struct iotide_timeline *timeline)
{
    struct iotide_usage usage = iotide_usage_unknown();
    usage.metrics[IOTIDE_BYTES_READ] = iotide_timeline_sum(timeline, timeline->read);
    usage.metrics[IOTIDE_BYTES_WRITTEN] = iotide_timeline_sum(timeline, timeline->written);
    return usage;
}

void iotide_timeline_rebin(const struct iotide_timeline *timeline, const int64_t *series,
                           const struct iotide_bins *bins)
{
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        if (series[bin] > 0)
            iotide_bins_add(bins, NULL, iotide_timeline_bin(timeline, bin), (double)series[bin]);
}
