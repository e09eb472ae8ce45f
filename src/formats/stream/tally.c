#include "formats/stream/tally.h"

#include <math.h>
#include <stdlib.h>

#include "formats/stream/binning.h"
#include "schema/histograms.h"

/* Any of these is NULL where the source cannot know it. */
struct kind_columns {
    struct iotide_column *calls, *bytes, *seconds, *first_start, *last_end;
    struct iotide_column *sizes[IOTIDE_SIZE_BIN_COUNT];
};

/* The union of a process's spans, which can be kept up while they come in order. */
struct busy {
    double total_s, run_start_s, run_end_s;
    bool unordered;
};

struct iotide_tally {
    struct iotide_job *job;
    struct kind_columns columns[IOTIDE_LAYER_COUNT][IOTIDE_KIND_COUNT];
    struct iotide_column *errors[IOTIDE_LAYER_COUNT];
    struct busy *busy;
    struct iotide_binning binning;
    bool out_of_memory;
};

#define SIZE_BIN_SUFFIX(suffix, limit) suffix,
static const char *const SIZE_SUFFIXES[] = {IOTIDE_SIZE_BINS(SIZE_BIN_SUFFIX)};

static struct iotide_column *column(struct iotide_tally *tally, enum iotide_layer layer,
                                    const char *prefix, const char *middle, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s%s", prefix, middle, suffix);
    struct iotide_column *cells = iotide_table_column_named(&tally->job->layers[layer], name);
    tally->out_of_memory |= !cells;
    return cells;
}

static void add_transfer_columns(struct iotide_tally *tally, enum iotide_layer layer,
                                 enum iotide_kind kind, bool unsized)
{
    struct kind_columns *columns = &tally->columns[layer][kind];
    bool reads = kind == IOTIDE_KIND_READ;
    const char *verb = reads ? "READ" : "WRITE";
    columns->first_start = column(tally, layer, "F_", verb, "_START_TIMESTAMP");
    columns->last_end = column(tally, layer, "F_", verb, "_END_TIMESTAMP");
    if (unsized || tally->job->trace.amounts_are_relative)
        return;
    columns->bytes = column(tally, layer, "BYTES_", reads ? "READ" : "WRITTEN", "");
    if (!columns->calls)
        return;
    columns->seconds = column(tally, layer, "F_", verb, "_TIME");
    for (int bin = 0; bin < IOTIDE_SIZE_BIN_COUNT; bin++)
        columns->sizes[bin] =
            column(tally, layer, reads ? "SIZE_READ_" : "SIZE_WRITE_", SIZE_SUFFIXES[bin], "");
}

static void add_columns(struct iotide_tally *tally, enum iotide_layer layer,
                        const struct iotide_layer_coverage *coverage)
{
    if (coverage->sees_failures)
        tally->errors[layer] = column(tally, layer, "ERRORS", "", "");
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++) {
        struct kind_columns *columns = &tally->columns[layer][kind];
        if (!(coverage->seen >> kind & 1))
            continue;
        if (!(coverage->uncounted >> kind & 1))
            columns->calls = column(tally, layer, iotide_kind_counter(kind), "", "");
        bool syncs =
            kind == IOTIDE_KIND_FSYNC || kind == IOTIDE_KIND_FDATASYNC || kind == IOTIDE_KIND_MSYNC;
        if (iotide_kind_moves_data(kind))
            add_transfer_columns(tally, layer, kind, coverage->unsized >> kind & 1);
        else if (syncs)
            columns->seconds = tally->columns[layer][IOTIDE_KIND_WRITE].seconds;
        else
            columns->seconds = column(tally, layer, "F_META_TIME", "", "");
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
            layer_count++;
        }
    }
    iotide_binning_start(&tally->binning, first_s, job->wall_s, job->processes.count * layer_count);
    tally->busy = calloc(job->processes.count, sizeof *tally->busy);
    if (tally->busy && !tally->out_of_memory)
        return tally;
    iotide_tally_free(tally);
    return NULL;
}

static void add_whole(struct iotide_tally *tally, struct iotide_column *cells, uint32_t row,
                      int64_t amount)
{
    if (cells && iotide_column_set(cells, row, iotide_column_get(cells, row) + amount) < 0)
        tally->out_of_memory = true;
}

static void set_real(struct iotide_tally *tally, struct iotide_column *cells, uint32_t row,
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
        set_real(tally, columns->first_start, row, fmax(operation->start_s, earliest_s));
    if (first_s == 0 || operation->end_s > iotide_column_get_double(columns->last_end, row))
        set_real(tally, columns->last_end, row, fmax(operation->end_s, earliest_s));
}

static void add_span(struct busy *busy, const struct iotide_operation *operation)
{
    busy->unordered |= operation->start_s < busy->run_start_s;
    if (operation->start_s > busy->run_end_s) {
        busy->total_s += busy->run_end_s - busy->run_start_s;
        busy->run_start_s = operation->start_s;
    }
    if (operation->end_s > busy->run_end_s)
        busy->run_end_s = operation->end_s;
}

int iotide_tally_add(struct iotide_tally *tally, const struct iotide_operation *operation,
                     uint32_t row, bool failed)
{
    const struct kind_columns *columns = &tally->columns[operation->layer][operation->kind];
    struct busy *busy = &tally->busy[operation->process];
    busy->unordered |= !columns->calls;
    add_span(busy, operation);
    if (columns->seconds)
        set_real(tally, columns->seconds, row,
                 iotide_column_get_double(columns->seconds, row) +
                     (operation->end_s - operation->start_s));
    add_whole(tally, failed ? tally->errors[operation->layer] : columns->calls, row, 1);
    if (!failed && iotide_kind_moves_data(operation->kind)) {
        add_whole(tally, columns->bytes, row, operation->moved);
        add_whole(tally, columns->sizes[iotide_size_bin((uint64_t)operation->moved)], row, 1);
        add_timestamps(tally, columns, row, operation);
        if (columns->bytes && iotide_binning_add(&tally->binning, operation) < 0)
            return -1;
    }
    return tally->out_of_memory ? -1 : 0;
}

int iotide_tally_finish(struct iotide_tally *tally)
{
    for (size_t i = 0; i < tally->job->processes.count; i++) {
        const struct busy *busy = &tally->busy[i];
        struct iotide_process *process = &tally->job->processes.items[i];
        /* A process with no name may stand for many, whose union means nothing. */
        if (!busy->unordered && (process->rank >= 0 || process->pid >= 0))
            process->busy_s = busy->total_s + busy->run_end_s - busy->run_start_s;
    }
    return iotide_binning_finish(&tally->binning, tally->job);
}

void iotide_tally_free(struct iotide_tally *tally)
{
    iotide_binning_free(&tally->binning);
    free(tally->busy);
    free(tally);
}
