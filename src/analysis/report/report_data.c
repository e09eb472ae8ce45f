#include "analysis/report/report_data.h"

#include <stdlib.h>

#include "analysis/period/fourier.h"
#include "analysis/period/traffic.h"

enum { TOP_SHARED_FILES = 8 };

static int add_layers(struct iotide_report_data *report_data)
{
    const struct iotide_summary *summary = &report_data->summary;
    struct iotide_lanes lanes;
    int status = iotide_lanes_of(summary->job, &lanes);
    for (enum iotide_layer layer = 0; status == 0 && layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_usage *usage = &summary->layers[layer].usage;
        if (usage->metrics[IOTIDE_OPERATIONS] <= 0 && iotide_usage_bytes(usage) <= 0)
            continue;
        struct iotide_layer_detail *detail = iotide_push(&report_data->layers);
        status = detail ? iotide_layer_detail_of(summary->job, &lanes, layer, detail) : -1;
    }
    iotide_lanes_free(&lanes);
    return status;
}

static int add_periods(struct iotide_report_data *report_data, struct iotide_error *error)
{
    struct iotide_period_options options = iotide_period_defaults();
    struct iotide_traffic traffic;
    options.list_bursts = true;
    if (!iotide_fourier_is_built_in())
        return 0;
    int status = iotide_traffic_of(report_data->summary.job, &options, &traffic, error);
    if (status == 0)
        status = iotide_periods_find(traffic.signals, &options, &report_data->periods, error);
    for (size_t i = 0; status == 0 && i < IOTIDE_DIRECTION_COUNT; i++) {
        const struct iotide_period *period = &report_data->periods.of[i];
        if (period->verdict == IOTIDE_VERDICT_PERIODIC &&
            (iotide_period_view_of(&traffic.signals[i], period, &options, &report_data->views[i]) <
                 0 ||
             iotide_bursts_of(period, &report_data->bursts[i]) < 0))
            status = iotide_fail_memory(error);
    }
    iotide_traffic_free(&traffic);
    return status;
}

int iotide_report_data_of(const struct iotide_job *job, struct iotide_report_data *report_data,
                          struct iotide_error *error)
{
    *report_data = (struct iotide_report_data){0};
    struct iotide_summary *summary = &report_data->summary;
    if (iotide_summarise(job, &(struct iotide_summary_options){.top_files = TOP_SHARED_FILES},
                         summary) < 0)
        return iotide_fail_memory(error);
    if (iotide_traffic_map_of(summary, &report_data->map, error) < 0 ||
        add_periods(report_data, error) < 0)
        return -1;
    /* The same advice as `iotide advise` gives, which does not read the trace. */
    struct iotide_advice_options advising = {.periods =
                                                 summary->has_periods ? &summary->periods : NULL};
    if (iotide_advise(job, &advising, &report_data->advice) < 0 || add_layers(report_data) < 0 ||
        iotide_inventory_of(summary, &report_data->inventory) < 0 ||
        iotide_dataset_uses_of(job, &report_data->datasets) < 0 ||
        iotide_region_tree_of(job, &report_data->regions) < 0 ||
        iotide_job_facts(job, &report_data->facts) < 0)
        return iotide_fail_memory(error);
    return 0;
}

void iotide_report_data_free(struct iotide_report_data *report_data)
{
    for (size_t i = 0; i < IOTIDE_DIRECTION_COUNT; i++) {
        iotide_period_view_free(&report_data->views[i]);
        free(report_data->bursts[i].spans.items);
    }
    iotide_periods_free(&report_data->periods);
    iotide_facts_free(&report_data->facts);
    iotide_region_tree_free(&report_data->regions);
    free(report_data->datasets.all.items);
    free(report_data->inventory.files.items);
    free(report_data->layers.items);
    iotide_traffic_map_free(&report_data->map);
    iotide_advice_free(&report_data->advice);
    iotide_summary_free(&report_data->summary);
}
