/* layer_detail.c: sums one layer's counters for the report's charts of calls, sizes and patterns.
 */
#include "analysis/report/layer_detail.h"

#include <stdlib.h>

/* Past this many different sizes, new ones are not tallied. */
enum { MOST_TALLIED = 1 << 16 };

/* Keeps the commonest kinds of call by insertion. Among equals, the table's order decides. */
static void count_calls(const struct iotide_layer_view *view, struct iotide_layer_detail *detail)
{
    const struct iotide_table *table = view->table;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct iotide_counter_column *column = table->columns.items[i];
        const struct iotide_usage_term *term = view->terms, *end = term + view->term_count;
        while (term < end && term->column != &column->cells)
            term++;
        if (term == end || column->counter->unit != IOTIDE_UNIT_COUNT)
            continue;
        struct iotide_call_count calls = {column->name,
                                          term->metric == IOTIDE_READS    ? IOTIDE_READING
                                          : term->metric == IOTIDE_WRITES ? IOTIDE_WRITING
                                                                          : IOTIDE_METADATA,
                                          iotide_table_column_sum(table, term->column)};
        for (size_t index = 0; calls.count > 0 && index < IOTIDE_MOST_CALL_KINDS; index++) {
            struct iotide_call_count other = detail->calls[index];
            if (calls.count > other.count) {
                detail->calls[index] = calls;
                detail->call_kind_count += other.count == 0;
                calls = other;
            }
        }
    }
}

struct size_tally {
    struct iotide_map index_by_size;
    IOTIDE_ARRAY(struct iotide_size_count) sizes;
};

static int tally_size(struct size_tally *tally, int64_t bytes, int64_t count)
{
    uint32_t index = iotide_map_get(&tally->index_by_size, (uint64_t)bytes);
    if (index >= tally->sizes.count) {
        index = (uint32_t)tally->sizes.count;
        if (index == MOST_TALLIED)
            return 0;
        if (!iotide_push(&tally->sizes) ||
            iotide_map_put(&tally->index_by_size, (uint64_t)bytes, index))
            return -1;
    }
    struct iotide_size_count *size = &tally->sizes.items[index];
    *size = (struct iotide_size_count){bytes, iotide_known_sum(size->count, count)};
    return 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct iotide_size_count *a = left, *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static int find_commonest(const struct iotide_layer_view *view, struct iotide_layer_detail *detail)
{
    const struct iotide_table *table = view->table;
    struct size_tally tally = {0};
    int status = 0;
    for (int index = 0; index < IOTIDE_COMMONEST_SIZES; index++) {
        const struct iotide_column *sizes = view->counters[IOTIDE_COUNTER_ACCESS1_ACCESS + index];
        const struct iotide_column *counts = view->counters[IOTIDE_COUNTER_ACCESS1_COUNT + index];
        for (size_t row = 0; sizes && counts && status == 0 && row < table->row_count; row++)
            if (iotide_column_get(counts, row) > 0 && iotide_column_get(sizes, row) >= 0)
                status = tally_size(&tally, iotide_column_get(sizes, row),
                                    iotide_column_get(counts, row));
    }
    if (tally.sizes.count)
        qsort(tally.sizes.items, tally.sizes.count, sizeof *tally.sizes.items, commonest_first);
    for (size_t i = 0; i < tally.sizes.count && i < IOTIDE_COMMONEST_SIZES; i++)
        detail->commonest[detail->commonest_count++] = tally.sizes.items[i];
    iotide_map_free(&tally.index_by_size);
    free(tally.sizes.items);
    return status;
}

int iotide_layer_detail_of(const struct iotide_job_time *time, enum iotide_layer layer,
                           struct iotide_layer_detail *detail)
{
    const struct iotide_layer_view *view = time->rollup->views[layer];
    struct iotide_histograms sums =
        iotide_rollup_histograms(time->rollup, iotide_only_layer(layer));
    bool is_buffered =
        view->counters[IOTIDE_COUNTER_BUFFER_READS] || view->counters[IOTIDE_COUNTER_BUFFER_WRITES];
    enum iotide_counter_id transfers =
        is_buffered ? IOTIDE_COUNTER_BUFFER_READS : IOTIDE_COUNTER_READS;
    *detail = (struct iotide_layer_detail){.layer = layer};
    for (size_t i = 0; i < IOTIDE_DIRECTION_COUNT; i++) {
        detail->transfers[i] = iotide_table_sum(view->table, iotide_counter_for(transfers, i));
        detail->consecutive[i] =
            iotide_table_sum(view->table, iotide_counter_for(IOTIDE_COUNTER_CONSEC_READS, i));
        detail->sequential[i] =
            iotide_table_sum(view->table, iotide_counter_for(IOTIDE_COUNTER_SEQ_READS, i));
    }
    memcpy(detail->sizes, sums.sizes, sizeof detail->sizes);
    memcpy(detail->latencies, sums.latencies, sizeof detail->latencies);
    count_calls(view, detail);
    int status = iotide_busy_of_layer(time, layer, &detail->busy);
    const struct iotide_usage *usage = &time->rollup->layers[layer].usage;
    bool is_timed = usage->seconds[IOTIDE_READING] > 0 || usage->seconds[IOTIDE_WRITING] > 0;
    detail->bytes_per_s = is_timed && !usage->bytes_are_estimates
                              ? iotide_busy_bytes_per_s(usage, detail->busy)
                              : IOTIDE_UNKNOWN;
    return status | find_commonest(view, detail);
}
