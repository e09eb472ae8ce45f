/* profile.c: takes a job's profile from its summary and rollup. */
#include "fleet/analysis/profile.h"

#include <math.h>

static void count_files(const struct iotide_rollup *rollup, int64_t *counts)
{
    counts[IOTIDE_PROFILE_FILES] = rollup->files;
    counts[IOTIDE_PROFILE_UNIQUE_FILES] = counts[IOTIDE_PROFILE_READ_ONLY_FILES] =
        counts[IOTIDE_PROFILE_WRITE_ONLY_FILES] = rollup->files < 0 ? IOTIDE_UNKNOWN : 0;
    for (uint32_t object = 0; rollup->files > 0 && object < rollup->job->objects.count; object++) {
        struct iotide_file file;
        if (!iotide_file_across_layers(rollup, object, rollup->counted, &file) ||
            file.kind != IOTIDE_FILE_PLAIN)
            continue;
        bool was_read = file.usage.metrics[IOTIDE_BYTES_READ] > 0;
        bool was_written = file.usage.metrics[IOTIDE_BYTES_WRITTEN] > 0;
        counts[IOTIDE_PROFILE_UNIQUE_FILES] += !iotide_file_is_shared(&file);
        counts[IOTIDE_PROFILE_READ_ONLY_FILES] += was_read && !was_written;
        counts[IOTIDE_PROFILE_WRITE_ONLY_FILES] += was_written && !was_read;
    }
}

static int64_t sum_of_two(const struct iotide_rollup *rollup, enum iotide_counter_id one,
                          enum iotide_counter_id other)
{
    return iotide_known_sum(iotide_rollup_sum(rollup, rollup->counted, one),
                            iotide_rollup_sum(rollup, rollup->counted, other));
}

static void count_accesses(const struct iotide_rollup *rollup, int64_t *counts)
{
    counts[IOTIDE_PROFILE_SEEKS] = iotide_rollup_sum(rollup, rollup->counted, IOTIDE_COUNTER_SEEKS);
    counts[IOTIDE_PROFILE_SYNCS] =
        sum_of_two(rollup, IOTIDE_COUNTER_FSYNCS, IOTIDE_COUNTER_FDSYNCS);
    counts[IOTIDE_PROFILE_SEQUENTIAL] =
        sum_of_two(rollup, IOTIDE_COUNTER_SEQ_READS, IOTIDE_COUNTER_SEQ_WRITES);
    counts[IOTIDE_PROFILE_CONSECUTIVE] =
        sum_of_two(rollup, IOTIDE_COUNTER_CONSEC_READS, IOTIDE_COUNTER_CONSEC_WRITES);
    counts[IOTIDE_PROFILE_MISALIGNED] =
        iotide_rollup_sum(rollup, rollup->counted, IOTIDE_COUNTER_FILE_NOT_ALIGNED);
    /* The denominator of those three: the reads and writes of layers that record offsets. */
    int64_t accesses = IOTIDE_UNKNOWN;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &rollup->job->layers[layer];
        const int64_t *metrics = rollup->layers[layer].usage.metrics;
        if (rollup->layers[layer].counted && (iotide_table_find(table, IOTIDE_COUNTER_SEQ_READS) ||
                                              iotide_table_find(table, IOTIDE_COUNTER_SEQ_WRITES)))
            accesses = iotide_known_sum(
                accesses, iotide_known_sum(metrics[IOTIDE_READS], metrics[IOTIDE_WRITES]));
    }
    counts[IOTIDE_PROFILE_POSITIONAL] = accesses;
}

struct iotide_profile iotide_profile_of(const struct iotide_summary *summary)
{
    double rate = summary->busy_bytes_per_s;
    struct iotide_profile profile = {
        .wall_s = summary->job->wall_s,
        .throughput = rate > 0 && isfinite(rate) ? rate : IOTIDE_UNKNOWN,
        .usage = summary->total,
        .counts[IOTIDE_PROFILE_PROCESSES] = summary->process_count,
    };
    memcpy(profile.sizes, summary->sizes, sizeof profile.sizes);
    count_files(&summary->rollup, profile.counts);
    count_accesses(&summary->rollup, profile.counts);
    return profile;
}
