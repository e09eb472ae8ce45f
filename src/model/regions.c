/* regions.c: builds and reads the region tree and table that regions.h describes. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "model/job.h"

#define DESCRIBE(NAME, name, is_time) {{#name, "inclusive_" #name}, is_time},
static const struct {
    const char *names[IOTIDE_SCOPE_COUNT];
    bool is_time;
} MEASURES[] = {IOTIDE_MEASURES(DESCRIBE)};

const char *iotide_region_kind_name(enum iotide_region_type kind)
{
#define NAME(identifier, name) name,
    static const char *const NAMES[] = {IOTIDE_REGION_TYPES(NAME)};
    return NAMES[kind];
}

const char *iotide_measure_name(enum iotide_measure measure)
{
    return MEASURES[measure].names[IOTIDE_EXCLUSIVE];
}

bool iotide_measure_is_time(enum iotide_measure measure)
{
    return MEASURES[measure].is_time;
}

bool iotide_job_has_only_regions(const struct iotide_job *job)
{
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        if (job->layers[layer].row_count)
            return false;
    for (size_t i = 0; i < job->processes.count; i++)
        if (job->processes.items[i].pid >= 0)
            return false;
    return job->regions.paths.count > 0;
}

double iotide_region_number(const struct iotide_region_column *column, size_t row)
{
    if (!iotide_region_cell_exists(column, row) || column->metric.type == IOTIDE_CELL_TEXT)
        return NAN;
    int64_t cell = iotide_column_get(&column->cells, row);
    if (column->metric.type == IOTIDE_CELL_DOUBLE)
        return iotide_double_of(cell);
    return column->metric.type == IOTIDE_CELL_INTEGER ? (double)cell : (double)(uint64_t)cell;
}

struct iotide_region_path iotide_region_path(const struct iotide_job *job, uint32_t region)
{
    enum { DOTS = 3 };
    struct iotide_region_path path;
    char *const end = path.text + sizeof path.text - 1, *start = end;
    while (region && region < job->regions.paths.count) {
        const struct iotide_region *inner = &job->regions.paths.items[region];
        size_t length = strlen(inner->name), room = (size_t)(start - path.text);
        if (length + DOTS >= room) {
            size_t kept = room - DOTS;
            memcpy(start -= kept, inner->name + length - kept, kept);
            memset(start -= DOTS, '.', DOTS);
            break;
        }
        memcpy(start -= length, inner->name, length);
        if ((region = inner->parent))
            *--start = '/';
    }
    *end = '\0';
    memmove(path.text, start, (size_t)(end - start) + 1);
    return path;
}

int iotide_job_start_regions(struct iotide_job *job)
{
    if (job->regions.paths.count)
        return 0;
    return iotide_append(&job->regions.paths, {"", IOTIDE_NONE, IOTIDE_REGION_TYPE_PLAIN});
}

uint32_t iotide_job_region(struct iotide_job *job, uint32_t parent, const char *name,
                           enum iotide_region_type kind)
{
    struct iotide_regions *regions = &job->regions;
    if (iotide_job_start_regions(job) < 0)
        return IOTIDE_NONE;
    uint64_t hash =
        iotide_hash_bytes(name, strlen(name)) ^ iotide_hash_word((uint64_t)parent << 8 | kind);
    uint32_t index;
    /* Linear probing: a path whose hash is taken is stored under the next free one. */
    for (; (index = iotide_map_get(&regions->path_by_hash, hash)) != IOTIDE_NONE; hash++) {
        const struct iotide_region *known = &regions->paths.items[index];
        if (known->parent == parent && known->kind == kind && strcmp(known->name, name) == 0)
            return index;
    }
    index = (uint32_t)regions->paths.count;
    name = iotide_job_text(job, name);
    if (!name || iotide_append(&regions->paths, {name, parent, kind}) < 0)
        return IOTIDE_NONE;
    return iotide_map_put(&regions->path_by_hash, hash, index) < 0 ? IOTIDE_NONE : index;
}

uint32_t iotide_job_region_column(struct iotide_job *job, const struct iotide_region_metric *metric)
{
    struct iotide_regions *regions = &job->regions;
    uint64_t hash = iotide_hash_bytes(metric->name, strlen(metric->name));
    uint32_t index;
    for (; (index = iotide_map_get(&regions->column_by_hash, hash)) != IOTIDE_NONE; hash++)
        if (strcmp(regions->columns.items[index].metric.name, metric->name) == 0)
            return index;
    index = (uint32_t)regions->columns.count;
    if (index == IOTIDE_MOST_REGION_METRICS)
        return IOTIDE_NONE;
    struct iotide_region_metric copy = *metric;
    copy.name = iotide_job_text(job, metric->name);
    copy.alias = iotide_job_text(job, metric->alias);
    copy.unit = iotide_job_text(job, metric->unit);
    if (!copy.name || !copy.alias || !copy.unit ||
        iotide_append(&regions->columns, {.metric = copy}) < 0)
        return IOTIDE_NONE;
    return iotide_map_put(&regions->column_by_hash, hash, index) < 0 ? IOTIDE_NONE : index;
}

uint32_t iotide_job_add_region_row(struct iotide_job *job, uint32_t region, uint32_t process)
{
    if (iotide_job_start_regions(job) < 0 ||
        iotide_append(&job->regions.rows, {region, process}) < 0)
        return IOTIDE_NONE;
    return (uint32_t)job->regions.rows.count - 1;
}

int iotide_job_set_region_cell(struct iotide_job *job, uint32_t row, uint32_t column, int64_t cell)
{
    if (row == IOTIDE_NONE || column == IOTIDE_NONE)
        return -1;
    struct iotide_region_column *to = &job->regions.columns.items[column];
    return iotide_column_set(&to->cells, row, cell) < 0 ? -1
                                                        : iotide_column_set(&to->present, row, 1);
}

int iotide_job_set_region_measure(struct iotide_job *job, uint32_t row, enum iotide_measure measure,
                                  enum iotide_scope scope, double value)
{
    bool is_time = MEASURES[measure].is_time;
    struct iotide_region_metric metric = {.name = MEASURES[measure].names[scope],
                                          .alias = "",
                                          .unit = is_time ? "sec" : "",
                                          .type =
                                              is_time ? IOTIDE_CELL_DOUBLE : IOTIDE_CELL_INTEGER,
                                          .measure = measure,
                                          .scope = scope};
    return iotide_job_set_region_cell(job, row, iotide_job_region_column(job, &metric),
                                      is_time ? iotide_bits_of(value) : llround(value));
}

void iotide_regions_free(struct iotide_regions *regions)
{
    for (size_t i = 0; i < regions->columns.count; i++) {
        iotide_column_free(&regions->columns.items[i].cells);
        iotide_column_free(&regions->columns.items[i].present);
    }
    free(regions->paths.items);
    free(regions->rows.items);
    free(regions->columns.items);
    free(regions->blocks.items);
    iotide_map_free(&regions->path_by_hash);
    iotide_map_free(&regions->column_by_hash);
    *regions = (struct iotide_regions){0};
}
