/* table_times.c: the timeline and the trace. Amounts that are not bytes go by another name. */
#include "api/tables.h"

static int add_timeline_headings(struct iotide_sheet *sheet)
{
    static const struct iotide_heading HEADINGS[] = {
        {"layer", IOTIDE_ARROW_TEXT},     IOTIDE_PROCESS_HEADINGS,
        {"start_s", IOTIDE_ARROW_DOUBLE}, {"end_s", IOTIDE_ARROW_DOUBLE},
        {"bytes_read", IOTIDE_ARROW_INT}, {"bytes_written", IOTIDE_ARROW_INT},
        {"io_s", IOTIDE_ARROW_DOUBLE},    {"bytes_are_estimates", IOTIDE_ARROW_INT},
    };
    return iotide_sheet_add_headings(sheet, HEADINGS, IOTIDE_COUNT_OF(HEADINGS));
}

static int add_bins(struct iotide_sheet *sheet)
{
    struct iotide_batch *batch = &sheet->batch;
    for (size_t i = 0; i < sheet->job->timelines.count; i++) {
        const struct iotide_timeline *it = &sheet->job->timelines.items[i];
        for (size_t bin = 0; iotide_sheet_wants(sheet, it->layer) && bin < it->bin_count; bin++) {
            iotide_cell_text(batch, iotide_layer_name(it->layer));
            iotide_cells_process(sheet, it->process);
            iotide_cell_double(batch, it->origin_s + (double)bin * it->width_s);
            iotide_cell_double(batch, it->origin_s + (double)(bin + 1) * it->width_s);
            iotide_cell_count(batch, it->read[bin]);
            iotide_cell_count(batch, it->written[bin]);
            iotide_cell_nonneg_double(batch, it->busy_ns ? (double)it->busy_ns[bin] / 1e9 : -1);
            iotide_cell_estimated(batch, it->layer);
            if (iotide_sheet_end_row(sheet) < 0)
                return -1;
        }
    }
    return 0;
}

const struct iotide_sheet_type iotide_sheet_timeline = {"timeline", true, add_timeline_headings,
                                                        add_bins};

static int add_trace_headings(struct iotide_sheet *sheet)
{
    if (!iotide_trace_exists(&sheet->job->trace))
        return iotide_fail(&sheet->error, "has no trace; `iotide run --trace` records one");
    const struct iotide_heading headings[] = {
        {"layer", IOTIDE_ARROW_LABEL},
        IOTIDE_PROCESS_HEADINGS,
        {"thread", IOTIDE_ARROW_UNSIGNED},
        {"kind", IOTIDE_ARROW_LABEL},
        {"path", IOTIDE_ARROW_LABEL},
        {"offset", IOTIDE_ARROW_INT},
        {"asked", IOTIDE_ARROW_INT},
        {sheet->job->trace.amounts_are_relative ? "amount" : "moved", IOTIDE_ARROW_INT},
        {"start_s", IOTIDE_ARROW_DOUBLE},
        {"end_s", IOTIDE_ARROW_DOUBLE},
        {"errno", IOTIDE_ARROW_INT},
        {"region", IOTIDE_ARROW_INT},
        {"bytes_are_estimates", IOTIDE_ARROW_INT},
    };
    return iotide_sheet_add_headings(sheet, headings, IOTIDE_COUNT_OF(headings));
}

static int add_block(void *context, const struct iotide_operation *block, size_t count,
                     struct iotide_error *error)
{
    struct iotide_sheet *sheet = context;
    struct iotide_batch *batch = &sheet->batch;
    (void)error; /* the sheet's own */
    for (const struct iotide_operation *it = block; it < block + count; it++) {
        if (!iotide_sheet_wants(sheet, it->layer))
            continue;
        iotide_cell_label(batch, iotide_layer_name(it->layer));
        iotide_cells_process(sheet, it->process);
        iotide_cell_id(batch, it->thread);
        iotide_cell_label(batch, iotide_kind_name(it->kind));
        iotide_cell_label(batch, sheet->job->objects.items[it->object].name);
        iotide_cell_count(batch, it->offset);
        iotide_cell_count(batch, it->asked);
        iotide_cell_count(batch, it->moved);
        iotide_cell_double(batch, it->start_s);
        iotide_cell_double(batch, it->end_s);
        iotide_cell_int(batch, it->error);
        iotide_cell_int(batch, it->region);
        iotide_cell_estimated(batch, it->layer);
        if (iotide_sheet_end_row(sheet) < 0)
            return -1;
    }
    return 0;
}

static int add_operations(struct iotide_sheet *sheet)
{
    return iotide_trace_scan(&sheet->job->trace, add_block, sheet, &sheet->error);
}

const struct iotide_sheet_type iotide_sheet_trace = {"trace", true, add_trace_headings,
                                                     add_operations};
