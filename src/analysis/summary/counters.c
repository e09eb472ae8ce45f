/* counters.c: what a summary takes from whole columns: sizes, latencies and failures. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"

static const char *const VERBS[IOTIDE_ACTIVITY_COUNT] = {"READ", "WRITE", "META"};

static int64_t column_sum(const struct iotide_table *table, const struct iotide_column *column)
{
    int64_t sum = 0;
    for (size_t page = 0; page < column->page_count; page++) {
        size_t rows = table->row_count - page * IOTIDE_PAGE_ROWS;
        for (size_t at = 0; column->pages[page].width && at < IOTIDE_PAGE_ROWS && at < rows; at++)
            sum = iotide_known_sum(sum, iotide_page_get(&column->pages[page], at));
    }
    return sum;
}

static const struct iotide_column *counted_column(const struct iotide_summary *summary,
                                                  enum iotide_layer layer, const char *counter)
{
    return summary->layers[layer].counted
               ? iotide_table_find_named(&summary->job->layers[layer], counter)
               : NULL;
}

int64_t iotide_counter_sum(const struct iotide_table *table, const char *counter)
{
    const struct iotide_column *column = iotide_table_find_named(table, counter);
    return column ? column_sum(table, column) : IOTIDE_UNKNOWN;
}

int64_t iotide_counted_sum(const struct iotide_summary *summary, const char *counter)
{
    int64_t sum = IOTIDE_UNKNOWN;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (summary->layers[layer].counted)
            sum = iotide_known_sum(sum, iotide_counter_sum(&summary->job->layers[layer], counter));
    return sum;
}

#define SIZE_BIN_NAMES(suffix, limit)                \
    {{"SIZE_READ_" suffix, "SIZE_READ_AGG_" suffix}, \
     {"SIZE_WRITE_" suffix, "SIZE_WRITE_AGG_" suffix}},
int64_t iotide_size_bin_sum(const struct iotide_table *table, size_t direction, size_t bin)
{
    static const char *const NAMES[][IOTIDE_DIRECTION_COUNT][2] = {
        IOTIDE_SIZE_BINS(SIZE_BIN_NAMES)};
    return iotide_known_sum(iotide_counter_sum(table, NAMES[bin][direction][0]),
                            iotide_counter_sum(table, NAMES[bin][direction][1]));
}

int64_t iotide_latency_bin_sum(const struct iotide_table *table, size_t activity, size_t bin)
{
    char name[48];
    snprintf(name, sizeof name, "%s_LATENCY_%" PRIu64, VERBS[activity],
             iotide_latency_bin_start((unsigned)bin));
    return iotide_counter_sum(table, name);
}

static int64_t size_bin(const struct iotide_summary *summary, size_t direction, size_t bin)
{
    int64_t sum = IOTIDE_UNKNOWN;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (summary->layers[layer].counted)
            sum = iotide_known_sum(
                sum, iotide_size_bin_sum(&summary->job->layers[layer], direction, bin));
    return sum;
}

static struct iotide_time_range percentile(const double *bins, double total, double share)
{
    struct iotide_time_range range = {IOTIDE_UNKNOWN, IOTIDE_UNKNOWN};
    if (total <= 0)
        return range;
    unsigned bin = 0;
    double below = bins[0];
    while (below < share * total && bin + 1 < IOTIDE_LATENCY_BIN_COUNT)
        below += bins[++bin];
    range.low_s = (double)iotide_latency_bin_start(bin) / 1e9;
    if (bin + 1 < IOTIDE_LATENCY_BIN_COUNT)
        range.high_s = (double)iotide_latency_bin_start(bin + 1) / 1e9;
    return range;
}

static double slowest(const struct iotide_summary *summary, size_t activity)
{
    char name[40];
    double most = IOTIDE_UNKNOWN;
    snprintf(name, sizeof name, "F_MAX_%s_TIME", VERBS[activity]);
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_column *column = counted_column(summary, layer, name);
        for (size_t row = 0; column && row < summary->job->layers[layer].row_count; row++)
            most = fmax(most, iotide_column_get_double(column, row));
    }
    return most > 0 ? most : IOTIDE_UNKNOWN;
}

static struct iotide_latency latency_of(const struct iotide_summary *summary, size_t activity)
{
    static const char *const PREFIXES[] = {"READ_LATENCY_", "WRITE_LATENCY_", "META_LATENCY_"};
    const char *prefix = PREFIXES[activity];
    double bins[IOTIDE_LATENCY_BIN_COUNT] = {0}, total = 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &summary->job->layers[layer];
        for (size_t i = 0; summary->layers[layer].counted && i < table->columns.count; i++) {
            const struct iotide_counter_column *column = table->columns.items[i];
            if (*column->name != *prefix || strncmp(column->name, prefix, strlen(prefix)) != 0)
                continue;
            double calls = (double)column_sum(table, &column->cells);
            bins[iotide_latency_bin(strtoull(column->name + strlen(prefix), NULL, 10))] += calls;
            total += calls;
        }
    }
    return (struct iotide_latency){percentile(bins, total, 0.5), percentile(bins, total, 0.99),
                                   slowest(summary, activity)};
}

void iotide_summarise_histograms(struct iotide_summary *summary)
{
    for (size_t direction = 0; direction < IOTIDE_DIRECTION_COUNT; direction++)
        for (size_t bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
            summary->sizes[direction][bin] = size_bin(summary, direction, bin);
    for (size_t activity = 0; activity < IOTIDE_ACTIVITY_COUNT; activity++)
        summary->latencies[activity] = latency_of(summary, activity);
}

static int add_failure(struct iotide_summary *summary, const char *name, int64_t count)
{
    struct iotide_failure *failure = NULL;
    for (size_t i = 0; !failure && i < summary->failures.count; i++)
        if (strcmp(summary->failures.items[i].name, name) == 0)
            failure = &summary->failures.items[i];
    if (!failure && !(failure = iotide_push(&summary->failures)))
        return -1;
    *failure = (struct iotide_failure){name, iotide_known_sum(failure->count, count)};
    return 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct iotide_failure *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

int iotide_summarise_failures(struct iotide_summary *summary)
{
    static const char PREFIX[] = "FAILED_";
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &summary->job->layers[layer];
        for (size_t i = 0; summary->layers[layer].counted && i < table->columns.count; i++) {
            const struct iotide_counter_column *column = table->columns.items[i];
            if (strncmp(column->name, PREFIX, strlen(PREFIX)) != 0)
                continue;
            int64_t count = column_sum(table, &column->cells);
            if (count && add_failure(summary, column->name + strlen(PREFIX), count) < 0)
                return -1;
        }
    }
    if (summary->failures.count)
        qsort(summary->failures.items, summary->failures.count, sizeof *summary->failures.items,
              commonest_first);
    return 0;
}
