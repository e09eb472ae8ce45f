/* file_list.c: adds up, filters, groups and sorts the rows of a list of files. */
#include "model/file_list.h"

#include <stdlib.h>

#include "base/glob.h"
#include "base/hash.h"

static const uint32_t LEFT_OUT = IOTIDE_NONE - 1;

size_t iotide_folded_directories(const struct iotide_job *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->objects.count; i++)
        count += job->objects.items[i].kind == IOTIDE_OBJECT_FOLDED;
    return count;
}

static bool matches_any(const char *const *patterns, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (iotide_glob_matches_path(patterns[i], path))
            return true;
    return false;
}

static bool wants_path(const struct iotide_file_query *query, const char *path)
{
    return (!query->included.count ||
            matches_any(query->included.items, query->included.count, path)) &&
           !matches_any(query->excluded.items, query->excluded.count, path);
}

/* `row_of` caches each object's row: IOTIDE_NONE if it has none yet, or LEFT_OUT by the filter. */
static int add_layer(const struct iotide_rollup *rollup, enum iotide_layer layer,
                     const struct iotide_file_query *query, struct iotide_files *files,
                     uint32_t *row_of)
{
    const struct iotide_job *job = rollup->job;
    memset(row_of, 0xff, job->objects.count * sizeof *row_of);
    for (struct iotide_row_cursor it = {0};
         iotide_next_row(rollup, iotide_only_layer(layer), &it);) {
        const struct iotide_object *object = &job->objects.items[it.object];
        uint32_t *index = &row_of[it.object];
        if (query->one_rank &&
            (it.process == IOTIDE_NONE || job->processes.items[it.process].rank != query->rank)) {
            files->rankless_rows += it.process == IOTIDE_NONE;
            continue;
        }
        if (*index == IOTIDE_NONE && !wants_path(query, object->name))
            *index = LEFT_OUT;
        if (*index == LEFT_OUT)
            continue;
        if (*index == IOTIDE_NONE) {
            *index = (uint32_t)files->rows.count;
            if (!iotide_push(&files->rows))
                return -1;
            files->rows.items[*index] = (struct iotide_file){object->name, iotide_usage_unknown(),
                                                             object->mount, .layer = layer};
        }
        struct iotide_file *file = &files->rows.items[*index];
        iotide_usage_add(&file->usage, &it.usage);
        file->members += iotide_row_process_count(job, it.process);
        file->kind = iotide_file_kind_of(object, &file->usage);
    }
    return 0;
}

/* The length of the path of a row's directory. A name without a slash is a directory of its own. */
static size_t directory_length(const struct iotide_file *file, int64_t depth)
{
    const char *path = file->path, *slash = strrchr(path, '/');
    bool is_directory = file->kind != IOTIDE_FILE_PLAIN && file->kind != IOTIDE_FILE_FAILED;
    size_t length = is_directory || !slash ? strlen(path) : (size_t)(slash - path);
    for (size_t at = 1; depth > 0 && at < length; at++)
        if (path[at] == '/' && --depth == 0)
            return at;
    return length ? length : *path == '/';
}

/* Returns the group's row, or IOTIDE_NONE with a free key in `key`. Colliding keys probe onwards.
 */
static uint32_t find_group(const struct iotide_files *files, const struct iotide_map *groups,
                           const struct iotide_file *file, size_t length, uint64_t *key)
{
    for (*key = iotide_hash_bytes(file->path, length) + file->layer;; ++*key) {
        uint32_t index = iotide_map_get(groups, *key);
        if (index == IOTIDE_NONE)
            return index;
        const struct iotide_file *group = &files->rows.items[index];
        if (group->layer == file->layer && strncmp(group->path, file->path, length) == 0 &&
            !group->path[length])
            return index;
    }
}

/* Groups overwrite the rows in place, as there are never more groups than rows already read. */
static int group_by_directory(struct iotide_files *files, int64_t depth)
{
    struct iotide_map groups = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < files->rows.count; i++) {
        struct iotide_file file = files->rows.items[i];
        size_t length = directory_length(&file, depth);
        uint64_t key;
        uint32_t index = find_group(files, &groups, &file, length, &key);
        if (index == IOTIDE_NONE) {
            index = (uint32_t)groups.count;
            const char *path = iotide_arena_text(&files->arena, file.path, length);
            files->rows.items[index] = (struct iotide_file){
                path, iotide_usage_unknown(), file.mount, 0, file.layer, IOTIDE_FILE_GROUP};
            result = path ? iotide_map_put(&groups, key, index) : -1;
        }
        struct iotide_file *group = &files->rows.items[index];
        iotide_usage_add(&group->usage, &file.usage);

        group->members += file.kind == IOTIDE_FILE_PLAIN;
        group->mount = group->mount == file.mount ? file.mount : IOTIDE_NONE;
    }
    files->rows.count = groups.count;
    iotide_map_free(&groups);
    return result;
}

static double sort_value(const struct iotide_usage *usage, enum iotide_file_order order)
{
    static const enum iotide_metric METRICS[] = {
        [IOTIDE_BY_READ] = IOTIDE_BYTES_READ,       [IOTIDE_BY_WRITTEN] = IOTIDE_BYTES_WRITTEN,
        [IOTIDE_BY_OPERATIONS] = IOTIDE_OPERATIONS, [IOTIDE_BY_OPENS] = IOTIDE_OPENS,
        [IOTIDE_BY_READS] = IOTIDE_READS,           [IOTIDE_BY_WRITES] = IOTIDE_WRITES,
        [IOTIDE_BY_STATS] = IOTIDE_STATS,           [IOTIDE_BY_ERRORS] = IOTIDE_ERRORS};
    switch (order) {
    case IOTIDE_BY_PATH:
        return 0;
    case IOTIDE_BY_BYTES:
        return (double)iotide_usage_bytes(usage);
    case IOTIDE_BY_TIME:
        return iotide_usage_seconds(usage);
    default:
        return (double)usage->metrics[METRICS[order]];
    }
}

static int compare_files(const void *left, const void *right, void *order)
{
    const struct iotide_file *a = left, *b = right;
    double of_a = sort_value(&a->usage, *(enum iotide_file_order *)order);
    double of_b = sort_value(&b->usage, *(enum iotide_file_order *)order);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    int by_path = strcmp(a->path, b->path);
    if (by_path)
        return by_path;
    return a->layer != b->layer ? (int)a->layer - (int)b->layer : (int)a->kind - (int)b->kind;
}

int iotide_list_files(const struct iotide_rollup *rollup, const struct iotide_file_query *query,
                      struct iotide_files *files)
{
    *files = (struct iotide_files){0};
    uint32_t *row_of = malloc((rollup->job->objects.count + 1) * sizeof *row_of);
    int result = row_of ? 0 : -1;
    for (enum iotide_layer layer = 0; result == 0 && layer < IOTIDE_LAYER_COUNT; layer++)
        if (rollup->views[layer] && (!query->layers || iotide_has_layer(query->layers, layer)))
            result = add_layer(rollup, layer, query, files, row_of);
    free(row_of);
    if (result < 0 || (query->by_directory && group_by_directory(files, query->depth) < 0))
        return -1;
    enum iotide_file_order order = query->order;
    if (files->rows.count)
        qsort_r(files->rows.items, files->rows.count, sizeof *files->rows.items, compare_files,
                &order);
    return 0;
}

int iotide_files_of(const struct iotide_job *job, const struct iotide_file_query *query,
                    struct iotide_files *files)
{
    struct iotide_rollup rollup;
    *files = (struct iotide_files){0};
    int result = iotide_rollup_of(job, &rollup) < 0 ? -1 : iotide_list_files(&rollup, query, files);
    iotide_rollup_free(&rollup);
    return result;
}

void iotide_files_free(struct iotide_files *files)
{
    free(files->rows.items);
    iotide_arena_free(&files->arena);
}
