/* profile.c: takes a summary's totals from the regions, for a profile that has no file records. */
#include <math.h>

#include "analysis/summary/steps.h"
#include "model/layer_regions.h"
#include "model/region_tree.h"

static int64_t count_of(double value)
{
    return value >= 0 && value < 0x1p62 ? llround(value) : IOTIDE_UNKNOWN;
}

static int fill_rank(void *context, const struct iotide_region_sample *sample)
{
    struct iotide_summary *summary = context;
    if (sample->region != IOTIDE_ROOT_REGION || (uint64_t)sample->rank >= summary->ranks.count)
        return 0;
    struct iotide_rank *row = &summary->ranks.items[sample->rank];
    for (size_t i = 0; row->rank == sample->rank && i < IOTIDE_REGION_METRIC_COUNT; i++)
        row->usage.metrics[iotide_region_usage_metrics[i].metric] =
            count_of(sample->metrics[iotide_region_usage_metrics[i].measure][IOTIDE_INCLUSIVE]);
    return 0;
}

int iotide_summarise_profile(struct iotide_summary *summary)
{
    struct iotide_region_tree tree;
    if (!iotide_job_has_only_regions(summary->job))
        return 0;
    if (iotide_region_tree_of(summary->job, &tree) < 0)
        return -1;
    for (size_t i = 0; i < IOTIDE_REGION_METRIC_COUNT; i++)
        summary->total.metrics[iotide_region_usage_metrics[i].metric] = count_of(
            tree.nodes->metrics[iotide_region_usage_metrics[i].measure][IOTIDE_INCLUSIVE].total);
    iotide_region_tree_free(&tree);
    return iotide_regions_by_rank(summary->job, fill_rank, summary);
}
