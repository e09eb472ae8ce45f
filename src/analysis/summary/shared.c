/* shared.c: the files that several ranks used, and how unevenly they did. */
#include <stdlib.h>

#include "analysis/summary/parts.h"
#include "base/order.h"

/* One row of a layer's table. */
struct share {
    uint32_t object;
    struct iotide_rank_share of;
};

struct shares {
    struct share *items;
    size_t count, capacity;
};

static int by_object_and_rank(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return iotide_order(a->of.rank, b->of.rank);
}

static int by_bytes(const void *left, const void *right)
{
    const struct iotide_shared_file *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->layer != b->layer ? (int)a->layer - (int)b->layer : strcmp(a->path, b->path);
}

static int keep(struct iotide_summary *summary, const struct iotide_shared_file *file)
{
    if (file->bytes <= 0)
        return 0;
    struct iotide_shared_file *added = iotide_push(&summary->shared_files);
    if (added)
        *added = *file;
    return added ? 0 : -1;
}

/* Adds one rank's whole share. Until the end, the variances hold sums of squares. */
static void add_rank(struct iotide_shared_file *file, struct iotide_rank_share share,
                     double means[2])
{
    if (!file->ranks++)
        file->fastest = file->slowest = share;
    if (share.seconds < file->fastest.seconds)
        file->fastest = share;
    if (share.seconds > file->slowest.seconds)
        file->slowest = share;
    file->bytes = iotide_known_sum(file->bytes, share.bytes);
    double values[] = {share.seconds, (double)share.bytes};
    double *squares[] = {&file->time_variance, &file->bytes_variance};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(values); i++) {
        double step = values[i] - means[i];
        means[i] += step / (double)file->ranks;
        *squares[i] += step * (values[i] - means[i]);
    }
}

static int add_sorted(struct iotide_summary *summary, enum iotide_layer layer,
                      const struct share *at, const struct share *end)
{
    while (at < end) {
        uint32_t object = at->object;
        struct iotide_shared_file file = {summary->job->objects.items[object].name, .layer = layer};
        double means[2] = {0};
        while (at < end && at->object == object) {
            struct iotide_rank_share sum = {.rank = at->of.rank};
            for (; at < end && at->object == object && at->of.rank == sum.rank; at++) {
                sum.bytes = iotide_known_sum(sum.bytes, at->of.bytes);
                sum.seconds += at->of.seconds;
            }
            add_rank(&file, sum, means);
        }
        file.time_variance /= (double)file.ranks;
        file.bytes_variance /= (double)file.ranks;
        if (file.ranks > 1 && keep(summary, &file) < 0)
            return -1;
    }
    return 0;
}

static double real_at(const struct iotide_table *table, const char *name, size_t row)
{
    const struct iotide_column *column = iotide_table_find_named(table, name);
    return iotide_column_get_double_or(column, row, IOTIDE_UNKNOWN);
}

/* A record that was folded over ranks has these figures itself, but not the number of ranks. */
static int add_folded(struct iotide_summary *summary, enum iotide_layer layer, size_t row,
                      int64_t bytes)
{
    const struct iotide_table *table = &summary->job->layers[layer];
    struct iotide_shared_file file = {
        .path = summary->job->objects.items[iotide_table_object(table, row)].name,
        .layer = layer,
        .ranks = IOTIDE_UNKNOWN,
        .bytes = bytes,
        .fastest = {iotide_table_get_or(table, IOTIDE_COUNTER_FASTEST_RANK, row, IOTIDE_UNKNOWN),
                    iotide_table_get_or(table, IOTIDE_COUNTER_FASTEST_RANK_BYTES, row,
                                        IOTIDE_UNKNOWN),
                    real_at(table, "F_FASTEST_RANK_TIME", row)},
        .slowest = {iotide_table_get_or(table, IOTIDE_COUNTER_SLOWEST_RANK, row, IOTIDE_UNKNOWN),
                    iotide_table_get_or(table, IOTIDE_COUNTER_SLOWEST_RANK_BYTES, row,
                                        IOTIDE_UNKNOWN),
                    real_at(table, "F_SLOWEST_RANK_TIME", row)},
        .time_variance = real_at(table, "F_VARIANCE_RANK_TIME", row),
        .bytes_variance = real_at(table, "F_VARIANCE_RANK_BYTES", row)};
    return file.slowest.seconds > 0 ? keep(summary, &file) : 0;
}

/* `uses` counts each object's rows, up to two. */
static int gather(struct iotide_summary *summary, enum iotide_layer layer, const uint8_t *uses,
                  struct shares *shares)
{
    const struct iotide_job *job = summary->job;
    const struct iotide_table *table = &job->layers[layer];
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t object = iotide_table_object(table, row),
                 process = iotide_table_process(table, row);
        bool is_folded = process == IOTIDE_NONE;
        if (job->objects.items[object].kind != IOTIDE_OBJECT_FILE ||
            !*job->objects.items[object].name ||
            (!is_folded && (uses[object] < 2 || job->processes.items[process].rank < 0)))
            continue;
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        int64_t bytes = iotide_usage_bytes(&usage);
        double seconds = iotide_usage_seconds(&usage);
        if (is_folded && add_folded(summary, layer, row, bytes) < 0)
            return -1;
        if (is_folded || bytes < 0 || seconds < 0)
            continue;
        struct share *share = iotide_push(shares);
        if (!share)
            return -1;
        *share = (struct share){object, {job->processes.items[process].rank, bytes, seconds}};
    }
    return 0;
}

static int add_layer(struct iotide_summary *summary, enum iotide_layer layer)
{
    const struct iotide_table *table = &summary->job->layers[layer];
    struct shares shares = {0};
    uint8_t *uses = calloc(summary->job->objects.count + 1, 1);
    for (size_t row = 0; uses && row < table->row_count; row++) {
        uint8_t *count = &uses[iotide_table_object(table, row)];
        *count += *count < 2;
    }
    int result = uses ? gather(summary, layer, uses, &shares) : -1;
    if (result == 0 && shares.count) {
        qsort(shares.items, shares.count, sizeof *shares.items, by_object_and_rank);
        result = add_sorted(summary, layer, shares.items, shares.items + shares.count);
    }
    free(shares.items);
    free(uses);
    return result;
}

int iotide_summarise_shared_files(struct iotide_summary *summary, size_t most)
{
    if (summary->job->ranks_are_processes || summary->job->rank_count < 2)
        return 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if ((summary->layers[layer].counted || layer == IOTIDE_LAYER_MPIIO) &&
            summary->job->layers[layer].row_count && add_layer(summary, layer) < 0)
            return -1;
    summary->shared_file_count = summary->shared_files.count;
    if (summary->shared_files.count)
        qsort(summary->shared_files.items, summary->shared_files.count,
              sizeof *summary->shared_files.items, by_bytes);
    if (summary->shared_files.count > most)
        summary->shared_files.count = most;
    return 0;
}
