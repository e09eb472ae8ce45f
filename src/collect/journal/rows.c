#include "collect/journal/rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/errno_name.h"
#include "base/fixed_text.h"

enum { MOST_FIXED_COUNTERS = 160 + IOTIDE_MOST_OWN_COUNTERS, MOST_ERRNO = 256, TOP = 4 };

/* Every row of a layer puts the same counters in the same order, so a counter's column is found by
 * its place in that order. Members of a family appear when first needed, and have places of their
 * own. */
struct layer_columns {
    struct iotide_column *fixed[MOST_FIXED_COUNTERS];
    struct iotide_column *latencies[IOTIDE_CLASS_COUNT][IOTIDE_LATENCY_BIN_COUNT];
    struct iotide_column *errors[MOST_ERRNO];
    struct iotide_column *posix_own[IOTIDE_POSIX_COUNT];
};

struct iotide_row_writer {
    struct layer_columns layers[IOTIDE_LAYER_COUNT];
    const struct iotide_collector *collector;
    struct iotide_table *table;
    struct layer_columns *columns;
    size_t row, place;
    bool failed;
};

static const char *const DIRECTION[] = {"READ", "WRITE"}, *const DONE[] = {"READ", "WRITTEN"};
static const char *const NUMBER[] = {"1", "2", "3", "4"};

/* The counter's name is `pattern` with `part` in place of its %s. */
static __attribute__((noinline)) void put_in(struct iotide_row_writer *writer,
                                             struct iotide_column **column, const char *pattern,
                                             const char *part, uint64_t value)
{
    if (!*column) {
        char name[64];
        snprintf(name, sizeof name, pattern, part);
        *column = iotide_table_column_named(writer->table, name);
    }
    writer->failed |=
        !*column || (value && iotide_column_set(*column, writer->row, (int64_t)value) < 0);
}

/* Most counters of most files are 0, which needs nothing but the column. */
static inline void put(struct iotide_row_writer *writer, const char *pattern, const char *part,
                       uint64_t value)
{
    struct iotide_column **column = &writer->columns->fixed[writer->place++];
    if (value || !*column)
        put_in(writer, column, pattern, part, value);
}

static void put_time(struct iotide_row_writer *writer, const char *pattern, const char *part,
                     uint64_t ticks)
{
    put(writer, pattern, part, (uint64_t)iotide_bits_of(iotide_seconds(writer->collector, ticks)));
}

static bool layer_has(enum iotide_layer layer, enum iotide_kind kind)
{
    bool is_streams_own = kind == IOTIDE_KIND_FDOPEN || kind == IOTIDE_KIND_FLUSH;
    return kind <= IOTIDE_KIND_STAT || is_streams_own == (layer == IOTIDE_LAYER_STDIO);
}

static void put_calls(struct iotide_row_writer *writer, const struct iotide_row *row,
                      const struct iotide_record_totals *totals)
{
    bool is_stream = row->layer == IOTIDE_LAYER_STDIO;
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++) {
        bool is_transfer = iotide_kind_moves_data(kind) && !is_stream;
        if (layer_has(row->layer, kind))
            put(writer, "%s", iotide_kind_counter(kind),
                is_transfer ? totals->transfers[kind].count : totals->calls[kind]);
    }
    put(writer, "%s", "ERRORS", totals->errors);
    for (int direction = 0; is_stream && direction < 2; direction++) {
        put(writer, "BUFFER_%sS", DIRECTION[direction], totals->transfers[direction].count);
        put(writer, "CALL_BYTES_%s", DONE[direction], totals->call_bytes[direction]);
    }
    if (is_stream)
        return;
    put(writer, "%s", "RENAMED_FROM", row->renamed_from);
    put(writer, "%s", "MODE", totals->mode);
    put(writer, "%s", "MEM_NOT_ALIGNED", totals->memory_misaligned);
    put(writer, "%s", "MEM_ALIGNMENT", IOTIDE_MEMORY_ALIGNMENT);
}

static void put_span(struct iotide_row_writer *writer, const char *name,
                     struct iotide_journal_span span)
{
    put_time(writer, "F_%s_START_TIMESTAMP", name, span.first_start);
    put_time(writer, "F_%s_END_TIMESTAMP", name, span.last_end);
}

static void put_transfers(struct iotide_row_writer *writer,
                          const struct iotide_record_totals *totals, int direction,
                          bool are_aggregates)
{
#define BIN_NAME(suffix, limit) {"SIZE_%s_" suffix, "SIZE_%s_AGG_" suffix},
    static const char *const BINS[][2] = {IOTIDE_SIZE_BINS(BIN_NAME)};
    const struct iotide_journal_transfers *sum = &totals->transfers[direction];
    const char *name = DIRECTION[direction];
    put(writer, "BYTES_%s", DONE[direction], sum->bytes);
    put(writer, "BYTES_ASKED_%s", name, sum->bytes + sum->shortfall);
    put(writer, "MAX_%s_TIME_SIZE", name, sum->slowest_size);
    for (int bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
        put(writer, BINS[bin][are_aggregates], name, totals->size_bins[direction][bin]);
    put_span(writer, name, sum->span);
    put_time(writer, "F_%s_TIME", name, sum->ticks);
    put_time(writer, "F_MAX_%s_TIME", name, sum->slowest_ticks);
}

static void put_top(struct iotide_row_writer *writer, const char *value_name,
                    const char *count_name, const char *rest_name,
                    struct iotide_value_counts *counts)
{
    iotide_value_counts_rank(counts);
    for (size_t i = 0; i < TOP; i++) {
        bool exists = i < counts->entries.count;
        put(writer, value_name, NUMBER[i], exists ? counts->entries.items[i].value : 0);
        put(writer, count_name, NUMBER[i], exists ? counts->entries.items[i].count : 0);
    }
    put(writer, "%s_UNTALLIED", rest_name, counts->untallied);
}

static void put_shapes(struct iotide_row_writer *writer, struct iotide_shape_counts *counts)
{
#define DIMENSION(n)                                   \
    {                                                  \
        "ACCESS%s_LENGTH_D" #n, "ACCESS%s_STRIDE_D" #n \
    }
    static const char *const NAMES[IOTIDE_SHAPE_DIMENSIONS][2] = {
        DIMENSION(1), DIMENSION(2), DIMENSION(3), DIMENSION(4), DIMENSION(5)};
    static const struct iotide_journal_shape NONE;
    iotide_shape_counts_rank(counts);
    for (size_t i = 0; i < TOP; i++) {
        const struct iotide_journal_shape *entry =
            i < counts->entries.count ? &counts->entries.items[i] : &NONE;
        put(writer, "ACCESS%s_ACCESS", NUMBER[i], entry->shape.bytes);
        put(writer, "ACCESS%s_COUNT", NUMBER[i], entry->count);
        for (int dimension = 0; dimension < IOTIDE_SHAPE_DIMENSIONS; dimension++) {
            put(writer, NAMES[dimension][0], NUMBER[i], entry->shape.lengths[dimension]);
            put(writer, NAMES[dimension][1], NUMBER[i], entry->shape.strides[dimension]);
        }
    }
    put(writer, "%s", "SIZES_UNTALLIED", counts->untallied);
}

static void put_families(struct iotide_row_writer *writer, struct iotide_sums *sums)
{
    static const char *const LATENCIES[] = {"READ_LATENCY_%s", "WRITE_LATENCY_%s",
                                            "META_LATENCY_%s"};
    for (int class = 0; class < IOTIDE_CLASS_COUNT; class ++) {
        for (unsigned bin = 0; bin < IOTIDE_LATENCY_BIN_COUNT; bin++) {
            uint64_t count = sums->totals.latency_bins[class][bin];
            struct iotide_column **column = &writer->columns->latencies[class][bin];
            if (count)
                put_in(writer, column, LATENCIES[class],
                       *column ? "" : iotide_decimal(iotide_latency_bin_start(bin)), count);
        }
    }
    iotide_value_counts_rank(&sums->errors);
    for (size_t i = 0; i < sums->errors.entries.count; i++) {
        struct iotide_journal_tally_entry entry = sums->errors.entries.items[i];
        struct iotide_column *uncached = NULL;
        put_in(writer, entry.value < MOST_ERRNO ? &writer->columns->errors[entry.value] : &uncached,
               "FAILED_%s", iotide_errno_name((int)entry.value).text, entry.count);
    }
}

/* `library` is NULL for POSIX. */
static uint64_t own_cell(const struct iotide_row_writer *writer,
                         const struct iotide_library_layer *library, const struct iotide_sums *sums,
                         size_t place)
{
    const struct iotide_counter *counter = sums->own_counters[place];
    uint64_t word = sums->own[place];
    if (library && library->is_backend && !sums->has_own)
        return (uint64_t)iotide_absent_cell(counter);
    if (library && library->times_in_ns && counter->unit == IOTIDE_UNIT_SECONDS)
        return (uint64_t)iotide_bits_of((double)word / 1e9);
    if (counter->unit == IOTIDE_UNIT_SECONDS || counter->unit == IOTIDE_UNIT_TIMESTAMP)
        return (uint64_t)iotide_bits_of(iotide_seconds(writer->collector, word));
    return word;
}

/* Most files have none of these, and most logs no column for them. */
static void put_posix_own(struct iotide_row_writer *writer, const struct iotide_sums *sums)
{
    bool any = false;
    for (size_t i = 0; i < IOTIDE_POSIX_COUNT; i++)
        any = any || sums->own[i];
    for (size_t i = 0; any && i < IOTIDE_POSIX_COUNT; i++)
        put_in(writer, &writer->columns->posix_own[i], "%s", sums->list->names[i],
               own_cell(writer, NULL, sums, i));
}

static void put_patterns(struct iotide_row_writer *writer, const struct iotide_row *row,
                         struct iotide_sums *sums)
{
    const struct iotide_record_totals *totals = &sums->totals;
    for (int direction = 0; direction < 2; direction++) {
        const struct iotide_journal_transfers *sum = &totals->transfers[direction];
        put(writer, "MAX_BYTE_%s", DONE[direction], sum->end_offset ? sum->end_offset - 1 : 0);
        put(writer, "CONSEC_%sS", DIRECTION[direction], sum->consecutive);
        put(writer, "SEQ_%sS", DIRECTION[direction], sum->sequential);
    }
    put(writer, "%s", "HELPER_WRITES", totals->helper_writes);
    put(writer, "%s", "OFFSETS_INFERRED", totals->offsets_inferred);
    put(writer, "%s", "FILE_NOT_ALIGNED", totals->file_misaligned);
    put(writer, "%s", "FILE_ALIGNMENT",
        row->block_size ? row->block_size : (uint64_t)IOTIDE_UNKNOWN);
    put_top(writer, "STRIDE%s_STRIDE", "STRIDE%s_COUNT", "STRIDES", &sums->strides);
}

static void put_library(struct iotide_row_writer *writer,
                        const struct iotide_library_layer *library, const struct iotide_sums *sums)
{
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++)
        if (library->kinds >> kind & 1)
            put(writer, "%s", iotide_kind_counter(kind),
                iotide_kind_moves_data(kind) ? sums->totals.transfers[kind].count
                                             : sums->totals.calls[kind]);
    put(writer, "%s", "ERRORS", sums->totals.errors);
    for (size_t i = 0; i < library->own.count; i++)
        put(writer, "%s", library->own.names[i], own_cell(writer, library, sums, i));
}

/* Only the copies that a library reports are counted and timed. The calls' times are POSIX's. */
static void put_touches(struct iotide_row_writer *writer, const struct iotide_record_totals *totals)
{
    bool is_reported =
        totals->transfers[IOTIDE_KIND_READ].count || totals->transfers[IOTIDE_KIND_WRITE].count;
    put(writer, "%s", "BYTES_ESTIMATED", !is_reported);
    for (int direction = 0; direction < 2; direction++) {
        const struct iotide_journal_transfers *sum = &totals->transfers[direction];
        put(writer, "%sS", DIRECTION[direction], sum->count);
        put(writer, "BYTES_%s", DONE[direction], sum->bytes);
        put_span(writer, DIRECTION[direction], sum->span);
    }
    for (int direction = 0; is_reported && direction < 2; direction++)
        put_time(writer, "F_%s_TIME", DIRECTION[direction], totals->transfers[direction].ticks);
}

int iotide_write_row(struct iotide_collector *collector, const struct iotide_row *row,
                     struct iotide_sums *sums)
{
    if (!collector->rows && !(collector->rows = calloc(1, sizeof *collector->rows)))
        return -1;
    struct iotide_row_writer *writer = collector->rows;
    writer->collector = collector;
    writer->table = &collector->job->layers[row->layer];
    writer->columns = &writer->layers[row->layer];
    writer->place = 0;
    writer->row = iotide_table_add_row(writer->table, row->object, row->process);
    if (writer->row == IOTIDE_NONE)
        return -1;

    const struct iotide_record_totals *totals = &sums->totals;
    const struct iotide_library_layer *library = iotide_library_layer(row->layer);
    if (library)
        put_library(writer, library, sums);
    else
        put_calls(writer, row, totals);
    if (!library || library->has_offsets)
        put_patterns(writer, row, sums);
    if (row->layer == IOTIDE_LAYER_MMAP) {
        put_touches(writer, totals);
        return writer->failed ? -1 : 0;
    }
    if (!library || library->moves_data) {
        bool are_aggregates = library && !library->has_plain_sizes;
        put_transfers(writer, totals, IOTIDE_KIND_READ, are_aggregates);
        put_transfers(writer, totals, IOTIDE_KIND_WRITE, are_aggregates);
        put(writer, "%s", "RW_SWITCHES", totals->switches);
        if (library && library->has_shapes)
            put_shapes(writer, &sums->shapes);
        else
            put_top(writer, "ACCESS%s_ACCESS", "ACCESS%s_COUNT", "SIZES", &sums->sizes);
    }
    put(writer, "%s", "HISTOGRAMS_FOLDED", totals->histograms_folded);
    put_span(writer, "OPEN", totals->opens);
    put_span(writer, "CLOSE", totals->closes);
    put_time(writer, "F_%s_TIME", "META", totals->meta_ticks);
    put_families(writer, sums);
    if (row->layer == IOTIDE_LAYER_POSIX)
        put_posix_own(writer, sums);
    return writer->failed ? -1 : 0;
}
