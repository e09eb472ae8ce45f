/* darshan_metrics.c: darshan-parser's --file (counts by class) and --perf (the slowest rank). */
#include "analysis/darshan_metrics.h"

#include <stdlib.h>

struct darshan_file_totals {
    int64_t read, written, highest_offset;
    size_t rows;
    bool is_folded;
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void count_file(struct iotide_file_count *count, const struct darshan_file_totals *file)
{
    count->files++;
    count->bytes =
        iotide_wrapping_add(count->bytes, iotide_wrapping_add(file->read, file->written));
    count->highest_offset = file->highest_offset < 0
                                ? IOTIDE_UNKNOWN
                                : larger(count->highest_offset, file->highest_offset);
}

static void classify(struct iotide_file_count *classes, const struct darshan_file_totals *file)
{
    count_file(&classes[IOTIDE_FILES_ALL], file);
    if (file->read > 0 && file->written >= 0)
        count_file(&classes[file->written ? IOTIDE_FILES_READ_WRITE : IOTIDE_FILES_READ_ONLY],
                   file);
    else if (file->read == 0 && file->written > 0)
        count_file(&classes[IOTIDE_FILES_WRITE_ONLY], file);
    bool is_unique = file->rows == 1 && !file->is_folded;
    count_file(&classes[is_unique ? IOTIDE_FILES_UNIQUE : IOTIDE_FILES_SHARED], file);
}

static struct iotide_darshan_cells cells_of(const struct iotide_table *table,
                                            enum iotide_counter_id id)
{
    return iotide_darshan_cells(table, iotide_counter_name(id));
}

static int count_files(const struct iotide_job *job, const struct iotide_table *table,
                       struct iotide_file_count *classes)
{
    struct darshan_file_totals *files = calloc(job->objects.count + 1, sizeof *files);
    if (!files)
        return -1;
    struct iotide_darshan_cells read = cells_of(table, IOTIDE_COUNTER_BYTES_READ),
                                written = cells_of(table, IOTIDE_COUNTER_BYTES_WRITTEN),
                                last_read = cells_of(table, IOTIDE_COUNTER_MAX_BYTE_READ),
                                last_written = cells_of(table, IOTIDE_COUNTER_MAX_BYTE_WRITTEN);
    for (size_t row = 0; row < table->row_count; row++) {
        struct darshan_file_totals *file = &files[iotide_table_object(table, row)];
        int64_t offset =
            larger(iotide_darshan_cell(&last_read, row), iotide_darshan_cell(&last_written, row));
        file->read = iotide_wrapping_add(file->read, iotide_darshan_cell(&read, row));
        file->written = iotide_wrapping_add(file->written, iotide_darshan_cell(&written, row));
        file->highest_offset =
            last_read.column ? larger(file->highest_offset, offset) : IOTIDE_UNKNOWN;
        file->is_folded = file->is_folded || iotide_table_process(table, row) == IOTIDE_NONE;
        file->rows++;
    }
    for (size_t i = 0; i < job->objects.count; i++)
        if (files[i].rows)
            classify(classes, &files[i]);
    free(files);
    return 0;
}

static int find_slowest(const struct iotide_darshan_view *view, const struct iotide_table *table,
                        struct iotide_darshan_metrics *metrics)
{
    size_t count = view->job->processes.count;
    struct iotide_rank_time *ranks = calloc(count + 1, sizeof *ranks);
    if (!ranks)
        return -1;
    const struct iotide_column *meta = iotide_table_find(table, IOTIDE_COUNTER_F_META_TIME),
                               *read = iotide_table_find(table, IOTIDE_COUNTER_F_READ_TIME),
                               *write = iotide_table_find(table, IOTIDE_COUNTER_F_WRITE_TIME),
                               *slowest =
                                   iotide_table_find(table, IOTIDE_COUNTER_F_SLOWEST_RANK_TIME);
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t process = iotide_table_process(table, row);
        if (process == IOTIDE_NONE) {
            metrics->shared_s += iotide_column_get_double_or(slowest, row, 0);
            continue;
        }
        ranks[process].rank = iotide_darshan_rank(view, process);
        double meta_s = iotide_column_get_double_or(meta, row, 0),
               read_s = iotide_column_get_double_or(read, row, 0),
               write_s = iotide_column_get_double_or(write, row, 0);
        ranks[process].io_s += meta_s + read_s + write_s;
        ranks[process].meta_s += meta_s;
        ranks[process].data_s += read_s + write_s;
    }
    struct iotide_rank_time *best = &metrics->slowest;
    for (size_t i = 0; i < count; i++)
        if (ranks[i].io_s > best->io_s ||
            (ranks[i].io_s == best->io_s && ranks[i].io_s > 0 && ranks[i].rank < best->rank))
            *best = ranks[i];
    free(ranks);
    return 0;
}

int iotide_darshan_metrics(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           struct iotide_darshan_metrics *metrics)
{
    *metrics = (struct iotide_darshan_metrics){0};
    if (count_files(view->job, view->tables[layer], metrics->classes) < 0)
        return -1;
    return find_slowest(view, view->tables[layer], metrics);
}
