#include "fleet/analysis/profile.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/summary/parts.h"

struct file {
    uint32_t process; /* the first that used it */
    bool is_used, is_shared, was_read, was_written;
};

struct survey {
    struct file *files;
    double *seconds; /* by process */
    double shared_s; /* of the slowest rank, added over files whose ranks were folded */
};

static void survey_layer(const struct iotide_summary *summary, enum iotide_layer layer,
                         struct survey *survey)
{
    const struct iotide_job *job = summary->job;
    const struct iotide_table *table = &job->layers[layer];
    const struct iotide_column *slowest =
        iotide_table_find(table, IOTIDE_COUNTER_F_SLOWEST_RANK_TIME);
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    for (size_t row = 0; row < table->row_count; row++) {
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        uint32_t object = iotide_table_object(table, row),
                 process = iotide_table_process(table, row);
        double seconds = fmax(iotide_usage_seconds(&usage), 0);
        if (process != IOTIDE_NONE)
            survey->seconds[process] += seconds;
        else
            survey->shared_s += fmax(iotide_column_get_double_or(slowest, row, 0),
                                     seconds / fmax((double)summary->process_count, 1));
        if (job->objects.items[object].kind != IOTIDE_OBJECT_FILE ||
            iotide_usage_only_failed(&usage))
            continue;
        struct file *file = &survey->files[object];
        file->is_shared |= process == IOTIDE_NONE ? summary->process_count > 1
                                                  : file->is_used && file->process != process;
        file->process = process;
        file->is_used = true;
        file->was_read |= usage.metrics[IOTIDE_BYTES_READ] > 0;
        file->was_written |= usage.metrics[IOTIDE_BYTES_WRITTEN] > 0;
    }
}

static void count_files(const struct iotide_summary *summary, const struct file *files,
                        int64_t *counts)
{
    int64_t start = summary->files < 0 ? IOTIDE_UNKNOWN : 0;
    counts[IOTIDE_PROFILE_FILES] = summary->files;
    counts[IOTIDE_PROFILE_UNIQUE_FILES] = counts[IOTIDE_PROFILE_READ_ONLY_FILES] =
        counts[IOTIDE_PROFILE_WRITE_ONLY_FILES] = start;
    for (size_t i = 0; summary->files > 0 && i < summary->job->objects.count; i++) {
        counts[IOTIDE_PROFILE_UNIQUE_FILES] += files[i].is_used && !files[i].is_shared;
        counts[IOTIDE_PROFILE_READ_ONLY_FILES] += files[i].was_read && !files[i].was_written;
        counts[IOTIDE_PROFILE_WRITE_ONLY_FILES] += files[i].was_written && !files[i].was_read;
    }
}

/* Threads' times add up, so a process's may be longer than the job was busy, or ran. */
static double throughput(const struct iotide_summary *summary, const struct survey *survey)
{
    double seconds = 0;
    for (size_t i = 0; i < summary->job->processes.count; i++)
        seconds = fmax(seconds, survey->seconds[i]);
    seconds += survey->shared_s;
    if (summary->busy.seconds > 0 && !summary->busy.is_estimate)
        seconds = fmin(seconds, summary->busy.seconds);
    if (summary->job->wall_s > 0)
        seconds = fmin(seconds, summary->job->wall_s);
    double rate = iotide_known_ratio((double)iotide_usage_bytes(&summary->total), seconds);
    return rate > 0 && isfinite(rate) ? rate : IOTIDE_UNKNOWN;
}

static int64_t sum_of_two(const struct iotide_summary *summary, const char *one, const char *other)
{
    return iotide_known_sum(iotide_counted_sum(summary, one), iotide_counted_sum(summary, other));
}

static void count_accesses(const struct iotide_summary *summary, int64_t *counts)
{
    counts[IOTIDE_PROFILE_SEEKS] = iotide_counted_sum(summary, "SEEKS");
    counts[IOTIDE_PROFILE_SYNCS] = sum_of_two(summary, "FSYNCS", "FDSYNCS");
    counts[IOTIDE_PROFILE_SEQUENTIAL] = sum_of_two(summary, "SEQ_READS", "SEQ_WRITES");
    counts[IOTIDE_PROFILE_CONSECUTIVE] = sum_of_two(summary, "CONSEC_READS", "CONSEC_WRITES");
    counts[IOTIDE_PROFILE_MISALIGNED] = iotide_counted_sum(summary, "FILE_NOT_ALIGNED");
    int64_t placed = IOTIDE_UNKNOWN;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &summary->job->layers[layer];
        const int64_t *figures = summary->layers[layer].usage.metrics;
        if (summary->layers[layer].counted && (iotide_table_find(table, IOTIDE_COUNTER_SEQ_READS) ||
                                               iotide_table_find(table, IOTIDE_COUNTER_SEQ_WRITES)))
            placed = iotide_known_sum(
                placed, iotide_known_sum(figures[IOTIDE_READS], figures[IOTIDE_WRITES]));
    }
    counts[IOTIDE_PROFILE_PLACED] = placed;
}

int iotide_profile_of(const struct iotide_summary *summary, struct iotide_profile *profile)
{
    const struct iotide_job *job = summary->job;
    struct survey survey = {.files = calloc(job->objects.count + 1, sizeof *survey.files),
                            .seconds = calloc(job->processes.count + 1, sizeof *survey.seconds)};
    int result = survey.files && survey.seconds ? 0 : -1;
    if (result == 0) {
        for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
            if (summary->layers[layer].counted && job->layers[layer].row_count)
                survey_layer(summary, layer, &survey);
        *profile = (struct iotide_profile){
            .wall_s = job->wall_s,
            .throughput = throughput(summary, &survey),
            .usage = summary->total,
            .counts[IOTIDE_PROFILE_PROCESSES] = summary->process_count,
        };
        memcpy(profile->sizes, summary->sizes, sizeof profile->sizes);
        count_files(summary, survey.files, profile->counts);
        count_accesses(summary, profile->counts);
    }
    free(survey.files);
    free(survey.seconds);
    return result;
}
