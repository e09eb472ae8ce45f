#include "analysis/report/layer_detail.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"

/* Past this many different sizes, new ones are not tallied. */
enum { MOST_TALLIED = 1 << 16 };

/* Threads' times add up to more than the time for which their process was busy. */
static void limit_to_busy_time(const struct iotide_job *job, struct iotide_load *load)
{
    for (size_t i = 0; load->own && i < job->processes.count; i++)
        if (job->processes.items[i].busy_s > 0)
            load->own[i] = fmin(load->own[i], job->processes.items[i].busy_s);
}

static int find_slowest(const struct iotide_job *job, const struct iotide_lanes *lanes,
                        const struct iotide_usage_reader *reader,
                        struct iotide_layer_detail *detail)
{
    const struct iotide_table *table = &job->layers[detail->layer];
    const struct iotide_column *slowest =
        iotide_table_find(table, IOTIDE_COUNTER_F_SLOWEST_RANK_TIME);
    struct iotide_load load = {0};
    double folded_s = 0;
    int status = 0;
    for (size_t row = 0; status == 0 && row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(reader, row);
        double seconds = fmax(iotide_usage_seconds(&usage), 0);
        uint32_t process = iotide_table_process(table, row);
        double slowest_s = iotide_column_get_double_or(slowest, row, 0);
        if (process != IOTIDE_NONE)
            status = iotide_load_add(lanes, &load, process, seconds);
        else
            folded_s += slowest_s > 0 ? slowest_s : seconds / fmax((double)job->rank_count, 1);
    }
    limit_to_busy_time(job, &load);
    double total_s = iotide_load_wall_s(lanes, &load) + folded_s;
    detail->slowest_s = total_s > 0 && isfinite(total_s) ? total_s : IOTIDE_UNKNOWN;
    free(load.own);
    return status;
}

static void count_calls(const struct iotide_table *table, const struct iotide_usage_reader *reader,
                        struct iotide_layer_detail *detail)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct iotide_counter_column *column = table->columns.items[i];
        const struct iotide_usage_term *term = reader->terms;
        while (term < reader->terms + reader->term_count && term->column != &column->cells)
            term++;
        if (term == reader->terms + reader->term_count ||
            column->counter->unit != IOTIDE_UNIT_COUNT)
            continue;
        struct iotide_call_count calls = {column->name,
                                          term->figure == IOTIDE_READS    ? IOTIDE_READING
                                          : term->figure == IOTIDE_WRITES ? IOTIDE_WRITING
                                                                          : IOTIDE_METADATA,
                                          iotide_counter_sum(table, column->name)};
        for (size_t place = 0; calls.count > 0 && place < IOTIDE_MOST_CALL_KINDS; place++) {
            struct iotide_call_count other = detail->calls[place];
            if (calls.count > other.count) {
                detail->calls[place] = calls;
                detail->call_kind_count += other.count == 0;
                calls = other;
            }
        }
    }
}

struct size_tally {
    struct iotide_map places;
    IOTIDE_ARRAY(struct iotide_size_count) sizes;
};

static int tally_size(struct size_tally *tally, int64_t bytes, int64_t count)
{
    uint32_t place = iotide_map_get(&tally->places, (uint64_t)bytes);
    if (place >= tally->sizes.count) {
        place = (uint32_t)tally->sizes.count;
        if (place == MOST_TALLIED)
            return 0;
        if (!iotide_push(&tally->sizes) || iotide_map_put(&tally->places, (uint64_t)bytes, place))
            return -1;
    }
    struct iotide_size_count *size = &tally->sizes.items[place];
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

static int find_commonest(const struct iotide_table *table, struct iotide_layer_detail *detail)
{
    struct size_tally tally = {0};
    int status = 0;
    for (int entry = 1; entry <= IOTIDE_COMMONEST_SIZES; entry++) {
        char name[32];
        snprintf(name, sizeof name, "ACCESS%d_ACCESS", entry);
        const struct iotide_column *sizes = iotide_table_find_named(table, name);
        snprintf(name, sizeof name, "ACCESS%d_COUNT", entry);
        const struct iotide_column *counts = iotide_table_find_named(table, name);
        for (size_t row = 0; sizes && counts && status == 0 && row < table->row_count; row++)
            if (iotide_column_get(counts, row) > 0 && iotide_column_get(sizes, row) >= 0)
                status = tally_size(&tally, iotide_column_get(sizes, row),
                                    iotide_column_get(counts, row));
    }
    if (tally.sizes.count)
        qsort(tally.sizes.items, tally.sizes.count, sizeof *tally.sizes.items, commonest_first);
    for (size_t i = 0; i < tally.sizes.count && i < IOTIDE_COMMONEST_SIZES; i++)
        detail->commonest[detail->commonest_count++] = tally.sizes.items[i];
    iotide_map_free(&tally.places);
    free(tally.sizes.items);
    return status;
}

int iotide_layer_detail_of(const struct iotide_job *job, const struct iotide_lanes *lanes,
                           enum iotide_layer layer, struct iotide_layer_detail *detail)
{
    const struct iotide_table *table = &job->layers[layer];
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    *detail =
        (struct iotide_layer_detail){.layer = layer,
                                     .consecutive = {iotide_counter_sum(table, "CONSEC_READS"),
                                                     iotide_counter_sum(table, "CONSEC_WRITES")},
                                     .sequential = {iotide_counter_sum(table, "SEQ_READS"),
                                                    iotide_counter_sum(table, "SEQ_WRITES")}};
    bool is_buffered = iotide_table_find(table, IOTIDE_COUNTER_BUFFER_READS) ||
                       iotide_table_find(table, IOTIDE_COUNTER_BUFFER_WRITES);
    detail->transfers[IOTIDE_READING] =
        iotide_counter_sum(table, is_buffered ? "BUFFER_READS" : "READS");
    detail->transfers[IOTIDE_WRITING] =
        iotide_counter_sum(table, is_buffered ? "BUFFER_WRITES" : "WRITES");
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
            detail->sizes[direction][bin] = iotide_size_bin_sum(table, direction, bin);
    for (size_t activity = 0; activity < IOTIDE_ACTIVITY_COUNT; activity++)
        for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++)
            detail->latencies[activity][bin] = iotide_latency_bin_sum(table, activity, bin);
    count_calls(table, &reader, detail);
    return find_slowest(job, lanes, &reader, detail) | find_commonest(table, detail);
}
