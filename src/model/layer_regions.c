#include "model/layer_regions.h"

#include <math.h>
#include <stdlib.h>

#include "model/usage.h"

static const struct {
    enum iotide_measure measure;
    enum iotide_metric figure;
} COUNTS[] = {{IOTIDE_MEASURE_BYTES_READ, IOTIDE_BYTES_READ},
              {IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_BYTES_WRITTEN},
              {IOTIDE_MEASURE_OPERATIONS, IOTIDE_OPERATIONS}};

struct rank {
    double start_s, end_s;
    struct iotide_usage layer, storage;
    bool uses_layer;
};

struct builder {
    const struct iotide_job *job;
    struct iotide_layer_regions *result;
    struct rank *ranks;
    size_t rank_count;
    uint32_t root;
};

/* NULL for a process that belongs to none. A job that has no ranks at all is one. */
static struct rank *rank_of(const struct builder *builder, uint32_t process)
{
    int64_t rank = builder->job->rank_count > 0 ? builder->job->processes.items[process].rank : 0;
    return (uint64_t)rank < builder->rank_count ? &builder->ranks[rank] : NULL;
}

static int set_usage(struct iotide_job *job, uint32_t row, enum iotide_scope scope,
                     const struct iotide_usage *usage)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COUNTS); i++)
        if (usage->metrics[COUNTS[i].figure] >= 0 &&
            iotide_job_set_region_measure(job, row, COUNTS[i].measure, scope,
                                          fmin((double)usage->metrics[COUNTS[i].figure], 0x1p62)) <
                0)
            return -1;
    double seconds = iotide_usage_seconds(usage);
    return seconds >= 0
               ? iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_IO_TIME, scope, seconds)
               : 0;
}

/* The first ranks take the remainder, so that the total stays exact. */
static void share_out(struct builder *builder, const struct iotide_usage *shared)
{
    int64_t count = (int64_t)builder->rank_count;
    builder->result->shares_evenly |= count > 1;
    for (int64_t rank = 0; rank < count; rank++) {
        struct iotide_usage part = *shared;
        for (int i = 0; i < IOTIDE_METRIC_COUNT; i++)
            if (part.metrics[i] > 0)
                part.metrics[i] = part.metrics[i] / count + (rank < part.metrics[i] % count);
        for (int i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
            if (part.seconds[i] > 0)
                part.seconds[i] /= (double)count;
        iotide_usage_add(&builder->ranks[rank].layer, &part);
        builder->ranks[rank].uses_layer = true;
    }
}

static void tally_layer(struct builder *builder, enum iotide_layer layer)
{
    const struct iotide_table *table = &builder->job->layers[layer];
    struct iotide_usage_reader reader;
    struct iotide_usage shared = iotide_usage_unknown();
    bool has_shared = false;
    iotide_usage_reader_for(builder->job, layer, &reader);
    for (size_t i = 0; i < builder->rank_count; i++) {
        builder->ranks[i].layer = iotide_usage_unknown();
        builder->ranks[i].uses_layer = false;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        uint32_t process = iotide_table_process(table, row);
        struct rank *rank = process == IOTIDE_NONE ? NULL : rank_of(builder, process);
        if (rank)
            rank->uses_layer = true;
        if (rank || process == IOTIDE_NONE)
            iotide_usage_add(rank ? &rank->layer : &shared, &usage);
        else
            builder->result->leaves_some_out |= iotide_usage_bytes(&usage) > 0;
        has_shared |= process == IOTIDE_NONE;
    }
    if (has_shared)
        share_out(builder, &shared);
}

static int add_layer(struct builder *builder, enum iotide_layer layer)
{
    struct iotide_job *out = builder->result->job;
    tally_layer(builder, layer);
    for (uint32_t i = 0; i < builder->rank_count; i++) {
        struct rank *rank = &builder->ranks[i];
        if (!rank->uses_layer)
            continue;
        uint32_t region = iotide_job_region(out, builder->root, iotide_layer_name(layer),
                                            IOTIDE_REGION_TYPE_PLAIN);
        uint32_t row =
            region == IOTIDE_NONE ? IOTIDE_NONE : iotide_job_add_region_row(out, region, i);
        double seconds = iotide_usage_seconds(&rank->layer);
        if (row == IOTIDE_NONE || set_usage(out, row, IOTIDE_EXCLUSIVE, &rank->layer) < 0 ||
            (seconds >= 0 && iotide_job_set_region_measure(out, row, IOTIDE_MEASURE_TIME,
                                                           IOTIDE_EXCLUSIVE, seconds) < 0))
            return -1;
        if (iotide_layer_role(layer) == IOTIDE_ROLE_STORAGE)
            iotide_usage_add(&rank->storage, &rank->layer);
    }
    return 0;
}

/* Both scopes are given, since a library's I/O is also that of the layers beside it. */
static int add_root(struct builder *builder, uint32_t index)
{
    struct iotide_job *out = builder->result->job;
    const struct rank *rank = &builder->ranks[index];
    struct iotide_usage none = iotide_usage_zero_like(&rank->storage);
    double in_calls = fmax(iotide_usage_seconds(&rank->storage), 0);
    double wall = rank->end_s >= rank->start_s ? rank->end_s - rank->start_s
                  : builder->job->wall_s >= 0  ? builder->job->wall_s
                                               : in_calls;
    uint32_t row = iotide_job_add_region_row(out, builder->root, index);
    return row == IOTIDE_NONE || set_usage(out, row, IOTIDE_INCLUSIVE, &rank->storage) < 0 ||
                   set_usage(out, row, IOTIDE_EXCLUSIVE, &none) < 0 ||
                   iotide_job_set_region_measure(out, row, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE,
                                                 1) < 0 ||
                   iotide_job_set_region_measure(out, row, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE,
                                                 wall) < 0
               ? -1
               : iotide_job_set_region_measure(out, row, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE,
                                               fmax(wall - in_calls, 0));
}

static int build(struct builder *builder)
{
    const struct iotide_job *job = builder->job;
    struct iotide_job *out = builder->result->job;
    out->rank_count = (int64_t)builder->rank_count;
    out->ranks_are_processes = job->ranks_are_processes;
    for (size_t i = 0; i < builder->rank_count; i++) {
        struct iotide_process *process = iotide_job_add_process(out);
        if (!process)
            return -1;
        process->rank = (int64_t)i;
        builder->ranks[i] = (struct rank){NAN, NAN, .storage = iotide_usage_unknown()};
    }
    for (uint32_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        struct rank *rank = rank_of(builder, i);
        if (rank && process->start_s >= 0 && process->end_s >= 0) {
            rank->start_s = fmin(rank->start_s, process->start_s);
            rank->end_s = fmax(rank->end_s, process->end_s);
        }
    }
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (job->layers[layer].row_count && iotide_layer_role(layer) != IOTIDE_ROLE_FACTS &&
            iotide_layer_role(layer) != IOTIDE_ROLE_ESTIMATE && add_layer(builder, layer) < 0)
            return -1;
    for (uint32_t i = 0; i < builder->rank_count; i++)
        if (add_root(builder, i) < 0)
            return -1;
    return 0;
}

int iotide_layers_as_regions(const struct iotide_job *job, const char *root,
                             struct iotide_layer_regions *result)
{
    *result = (struct iotide_layer_regions){.job = iotide_job_new()};
    struct builder builder = {job, result,
                              .rank_count = job->rank_count > 0 ? (size_t)job->rank_count : 1};
    builder.ranks = calloc(builder.rank_count, sizeof *builder.ranks);
    builder.root = result->job ? iotide_job_region(result->job, IOTIDE_ROOT_REGION, root,
                                                   IOTIDE_REGION_TYPE_PLAIN)
                               : IOTIDE_NONE;
    int status = builder.ranks && builder.root != IOTIDE_NONE ? build(&builder) : -1;
    free(builder.ranks);
    return status;
}
