/* tally.c: counts a trace's operations into the layers' tables, as the recorder would have. */
#include "formats/stream/tally.h"

#include <math.h>
#include <stdlib.h>

#include "formats/stream/binning.h"
#include "model/busy_time.h"

/* Any of these is NULL where the source cannot know it. */
struct kind_columns {
    struct iotide_column *calls, *bytes, *seconds, *first_start, *last_end;
    struct iotide_column *sizes[IOTIDE_SIZE_BIN_COUNT];
};

struct iotide_tally {
    struct iotide_job *job;
    struct kind_columns columns[IOTIDE_LAYER_COUNT][IOTIDE_KIND_COUNT];
    struct iotide_column *errors[IOTIDE_LAYER_COUNT];
    struct iotide_span_union *busy; /* for each process */
    struct iotide_binning binning;
    bool has_timelines[IOTIDE_LAYER_COUNT];
    bool out_of_memory;
};

static struct iotide_column *column(struct iotide_tally *tally, enum iotide_layer layer,
                                    enum iotide_counter_id counter)
{
    struct iotide_column *cells = iotide_table_column(&tally->job->layers[layer], counter);
    tally->out_of_memory |= !cells;
    return cells;
}

#define SIZE_BIN_NAMES(suffix, limit) {"SIZE_READ_" suffix, "SIZE_WRITE_" suffix},
static void add_transfer_columns(struct iotide_tally *tally, enum iotide_layer layer,
                                 enum iotide_kind kind,
                                 const struct iotide_layer_coverage *coverage)
{
    struct kind_columns *columns = &tally->columns[layer][kind];
    static const char *const SIZE_BINS[][IOTIDE_DIRECTION_COUNT] = {
        IOTIDE_SIZE_BINS(SIZE_BIN_NAMES)};
    size_t direction = kind == IOTIDE_KIND_READ ? IOTIDE_READING : IOTIDE_WRITING;
    columns->first_start =
        column(tally, layer, iotide_counter_for(IOTIDE_COUNTER_F_READ_START_TIMESTAMP, direction));
    columns->last_end =
        column(tally, layer, iotide_counter_for(IOTIDE_COUNTER_F_READ_END_TIMESTAMP, direction));
    if (!(coverage->sampled >> kind & 1))
        columns->seconds =
            column(tally, layer, iotide_counter_for(IOTIDE_COUNTER_F_READ_TIME, direction));
    if (coverage->unsized >> kind & 1 || tally->job->trace.amounts_are_relative)
        return;
    columns->bytes = column(tally, layer, iotide_counter_for(IOTIDE_COUNTER_BYTES_READ, direction));
    if (!columns->calls || coverage->summed >> kind & 1)
        return;
    for (int bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++) {
        columns->sizes[bin] =
            iotide_table_column_named(&tally->job->layers[layer], SIZE_BINS[bin][direction]);
        tally->out_of_memory |= !columns->sizes[bin];
    }
}

static void add_columns(struct iotide_tally *tally, enum iotide_layer layer,
                        const struct iotide_layer_coverage *coverage)
{
    if (coverage->sees_failures)
        tally->errors[layer] = column(tally, layer, IOTIDE_COUNTER_ERRORS);
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++) {
        struct kind_columns *columns = &tally->columns[layer][kind];
        if (!((coverage->seen | coverage->timed) >> kind & 1))
            continue;
        if ((coverage->seen & ~coverage->uncounted) >> kind & 1)
            columns->calls = column(tally, layer, iotide_kind_counter_id(kind));
        bool syncs = iotide_kind_syncs(kind) || kind == IOTIDE_KIND_FLUSH;
        if (iotide_kind_moves_data(kind))
            add_transfer_columns(tally, layer, kind, coverage);
        else if (syncs && coverage->seen >> IOTIDE_KIND_WRITE & 1)
            columns->seconds = tally->columns[layer][IOTIDE_KIND_WRITE].seconds;
        else
            columns->seconds = column(tally, layer, IOTIDE_COUNTER_F_META_TIME);
    }
}

struct iotide_tally *iotide_tally_new(const struct iotide_sink *sink, double first_s)
{
    struct iotide_tally *tally = calloc(1, sizeof *tally);
    if (!tally)
        return NULL;
    struct iotide_job *job = tally->job = sink->job;
    size_t layer_count = 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        if (job->layers[layer].row_count > 0) {
            add_columns(tally, layer, &sink->layers[layer]);
            /* Timelines share a fixed number of bins, so a layer that moves no data has none. */
            uint64_t seen = sink->layers[layer].seen;
            tally->has_timelines[layer] =
                (seen >> IOTIDE_KIND_READ | seen >> IOTIDE_KIND_WRITE) & 1;
            layer_count += tally->has_timelines[layer];
        }
    }
    iotide_binning_start(&tally->binning, first_s, job->wall_s, job->processes.count * layer_count);
    tally->busy = calloc(job->processes.count, sizeof *tally->busy);
    if (tally->busy && !tally->out_of_memory)
        return tally;
    iotide_tally_free(tally);
    return NULL;
}

static void add_int(struct iotide_tally *tally, struct iotide_column *cells, uint32_t row,
                    int64_t amount)
{
    if (cells && iotide_column_set(cells, row, iotide_column_get(cells, row) + amount) < 0)
        tally->out_of_memory = true;
}

static void set_double(struct iotide_tally *tally, struct iotide_column *cells, uint32_t row,
                       double value)
{
    tally->out_of_memory |= iotide_column_set_double(cells, row, value) < 0;
}

static void add_timestamps(struct iotide_tally *tally, const struct kind_columns *columns,
                           uint32_t row, const struct iotide_operation *operation)
{
    const double earliest_s = 1e-9; /* a timestamp of 0 means "never" */
    double first_s = iotide_column_get_double(columns->first_start, row);
    if (first_s == 0 || operation->start_s < first_s)
        set_double(tally, columns->first_start, row, fmax(operation->start_s, earliest_s));
    if (first_s == 0 || operation->end_s > iotide_column_get_double(columns->last_end, row))
        set_double(tally, columns->last_end, row, fmax(operation->end_s, earliest_s));
}

int iotide_tally_add(struct iotide_tally *tally, const struct iotide_operation *operation,
                     const struct iotide_kept_transfer *kept)
{
    const struct kind_columns *columns = &tally->columns[operation->layer][operation->kind];
    uint32_t row = kept->row;
    double time_s = kept->is_sum ? kept->time_s : operation->end_s - operation->start_s;
    struct iotide_span_union *busy = &tally->busy[operation->process];
    iotide_span_union_add(busy, (struct iotide_span){operation->start_s, operation->end_s});
    busy->is_unordered |= !kept->is_call; /* samples and sums do not tell the busy time either */
    if (columns->seconds)
        set_double(tally, columns->seconds, row,
                   iotide_column_get_double(columns->seconds, row) + time_s);
    int64_t calls = kept->is_sum ? kept->calls : !kept->adds_only_time;
    add_int(tally, kept->failed ? tally->errors[operation->layer] : columns->calls, row, calls);
    if (!kept->failed && iotide_kind_moves_data(operation->kind)) {
        add_int(tally, columns->bytes, row, operation->moved);
        add_int(tally, columns->sizes[iotide_size_bin((uint64_t)operation->moved)], row, calls);
        add_timestamps(tally, columns, row, operation);
    }
    int64_t bytes = columns->bytes && !kept->failed ? operation->moved : 0;
    if (tally->has_timelines[operation->layer] && (columns->bytes || columns->seconds) &&
        iotide_binning_add(&tally->binning, operation, bytes,
                           columns->seconds ? time_s : IOTIDE_UNKNOWN) < 0)
        return -1;
    return tally->out_of_memory ? -1 : 0;
}

int iotide_tally_finish(struct iotide_tally *tally)
{
    for (size_t i = 0; i < tally->job->processes.count; i++) {
        const struct iotide_span_union *busy = &tally->busy[i];
        struct iotide_process *process = &tally->job->processes.items[i];
        /* An entry with neither rank nor pid may stand for many processes. */
        if (!busy->is_unordered && (process->rank >= 0 || process->pid >= 0))
            process->busy_s = iotide_span_union_length(busy);
    }
    return iotide_binning_finish(&tally->binning, tally->job);
}

void iotide_tally_free(struct iotide_tally *tally)
{
    iotide_binning_free(&tally->binning);
    free(tally->busy);
    free(tally);
}
