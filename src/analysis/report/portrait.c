#include "analysis/report/portrait.h"

#include <stdlib.h>

#include "analysis/period/fourier.h"
#include "analysis/period/traffic.h"

enum { TOP_SHARED_FILES = 8 };

static int add_layers(struct iotide_portrait *portrait)
{
    const struct iotide_summary *summary = &portrait->summary;
    struct iotide_lanes lanes;
    int status = iotide_lanes_of(summary->job, &lanes);
    for (enum iotide_layer layer = 0; status == 0 && layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_usage *usage = &summary->layers[layer].usage;
        if (usage->figures[IOTIDE_OPERATIONS] <= 0 && iotide_usage_bytes(usage) <= 0)
            continue;
        struct iotide_layer_detail *detail = iotide_push(&portrait->layers);
        status = detail ? iotide_layer_detail_of(summary->job, &lanes, layer, detail) : -1;
    }
    iotide_lanes_free(&lanes);
    return status;
}

static int add_periods(struct iotide_portrait *portrait, struct iotide_error *error)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_traffic traffic;
    options.list_bursts = true;
    if (!iotide_fourier_is_built_in())
        return 0;
    int status = iotide_traffic_of(portrait->summary.job, &options, &traffic, error);
    if (status == 0)
        status = iotide_periods_find(traffic.signals, &options, &portrait->periods, error);
    for (size_t i = 0; status == 0 && i < IOTIDE_DIRECTION_COUNT; i++) {
        const struct iotide_period *period = &portrait->periods.of[i];
        if (period->verdict == IOTIDE_VERDICT_PERIODIC &&
            (iotide_period_view_of(&traffic.signals[i], period, &options, &portrait->views[i]) <
                 0 ||
             iotide_bursts_of(period, &portrait->bursts[i]) < 0))
            status = iotide_fail_memory(error);
    }
    iotide_traffic_free(&traffic);
    return status;
}

int iotide_portrait_of(const struct iotide_job *job, struct iotide_portrait *portrait,
                       struct iotide_error *error)
{
    *portrait = (struct iotide_portrait){0};
    struct iotide_summary *summary = &portrait->summary;
    if (iotide_summarise(job, &(struct iotide_summary_options){.top_files = TOP_SHARED_FILES},
                         summary) < 0)
        return iotide_fail_memory(error);
    if (iotide_traffic_map_of(summary, &portrait->map, error) < 0 ||
        add_periods(portrait, error) < 0)
        return -1;
    /* The same advice as `iotide advise` gives, which does not read the trace. */
    struct iotide_advice_options advising = {.periods =
                                                 summary->has_periods ? &summary->periods : NULL};
    if (iotide_advise(job, &advising, &portrait->advice) < 0 || add_layers(portrait) < 0 ||
        iotide_inventory_of(summary, &portrait->inventory) < 0 ||
        iotide_dataset_uses_of(job, &portrait->datasets) < 0 ||
        iotide_region_tree_of(job, &portrait->regions) < 0 ||
        iotide_job_facts(job, &portrait->facts) < 0)
        return iotide_fail_memory(error);
    return 0;
}

void iotide_portrait_free(struct iotide_portrait *portrait)
{
    for (size_t i = 0; i < IOTIDE_DIRECTION_COUNT; i++) {
        iotide_period_view_free(&portrait->views[i]);
        free(portrait->bursts[i].spans.items);
    }
    iotide_periods_free(&portrait->periods);
    iotide_facts_free(&portrait->facts);
    iotide_region_tree_free(&portrait->regions);
    free(portrait->datasets.all.items);
    free(portrait->inventory.files.items);
    free(portrait->layers.items);
    iotide_traffic_map_free(&portrait->map);
    iotide_advice_free(&portrait->advice);
    iotide_summary_free(&portrait->summary);
}
