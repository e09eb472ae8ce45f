#include "analysis/darshan_metrics.h"

#include <stdlib.h>

struct file {
    int64_t read, written, highest_offset;
    size_t rows;
    bool is_folded;
};

/* A damaged log may overflow, which must not be undefined. */
static int64_t plus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void count_file(struct iotide_file_count *count, const struct file *file)
{
    count->files++;
    count->bytes = plus(count->bytes, plus(file->read, file->written));
    count->highest_offset =
        file->highest_offset < 0 ? -1 : larger(count->highest_offset, file->highest_offset);
}

static void classify(struct iotide_file_count *classes, const struct file *file)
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

static int count_files(const struct iotide_job *job, const struct iotide_table *table,
                       struct iotide_file_count *classes)
{
    struct file *files = calloc(job->objects.count + 1, sizeof *files);
    if (!files)
        return -1;
    struct iotide_darshan_cells read = iotide_darshan_cells(table, "BYTES_READ"),
                                written = iotide_darshan_cells(table, "BYTES_WRITTEN"),
                                last_read = iotide_darshan_cells(table, "MAX_BYTE_READ"),
                                last_written = iotide_darshan_cells(table, "MAX_BYTE_WRITTEN");
    for (size_t row = 0; row < table->row_count; row++) {
        struct file *file = &files[iotide_table_object(table, row)];
        int64_t offset =
            larger(iotide_darshan_cell(&last_read, row), iotide_darshan_cell(&last_written, row));
        file->read = plus(file->read, iotide_darshan_cell(&read, row));
        file->written = plus(file->written, iotide_darshan_cell(&written, row));
        file->highest_offset =
            larger(file->highest_offset, last_read.column ? offset : 0) - !last_read.column;
        file->is_folded = file->is_folded || iotide_table_process(table, row) == IOTIDE_NONE;
        file->rows++;
    }
    for (size_t i = 0; i < job->objects.count; i++)
        if (files[i].rows)
            classify(classes, &files[i]);
    free(files);
    return 0;
}

static double seconds(const struct iotide_column *column, size_t row)
{
    return column ? iotide_column_get_double(column, row) : 0;
}

static int find_slowest(const struct iotide_darshan_view *view, const struct iotide_table *table,
                        struct iotide_darshan_metrics *figures)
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
            figures->shared_s += seconds(slowest, row);
            continue;
        }
        ranks[process].rank = iotide_darshan_rank(view, process);
        ranks[process].io_s += seconds(meta, row) + seconds(read, row) + seconds(write, row);
        ranks[process].meta_s += seconds(meta, row);
        ranks[process].data_s += seconds(read, row) + seconds(write, row);
    }
    struct iotide_rank_time *best = &figures->slowest;
    for (size_t i = 0; i < count; i++)
        if (ranks[i].io_s > best->io_s ||
            (ranks[i].io_s == best->io_s && ranks[i].io_s > 0 && ranks[i].rank < best->rank))
            *best = ranks[i];
    free(ranks);
    return 0;
}

int iotide_darshan_metrics(const struct iotide_darshan_view *view, enum iotide_layer layer,
                           struct iotide_darshan_metrics *figures)
{
    *figures = (struct iotide_darshan_metrics){0};
    if (count_files(view->job, view->tables[layer], figures->classes) < 0)
        return -1;
    return find_slowest(view, view->tables[layer], figures);
}
