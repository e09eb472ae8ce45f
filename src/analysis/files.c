#include "analysis/files.h"

#include <stdlib.h>

#include "base/glob.h"
#include "base/hash.h"

static const uint32_t LEFT_OUT = IOTIDE_NONE - 1;

struct iotide_file iotide_file_for(const struct iotide_object *object, enum iotide_layer layer)
{
    return (struct iotide_file){.path = object->name,
                                .usage = iotide_usage_unknown(),
                                .mount = object->mount,
                                .layer = layer,
                                .kind = (enum iotide_file_kind)object->kind};
}

void iotide_file_settle_kind(struct iotide_file *file)
{
    if (file->kind <= IOTIDE_FILE_DIRECTORY && iotide_usage_only_failed(&file->usage))
        file->kind = IOTIDE_FILE_FAILED;
}

const char *iotide_file_kind_name(enum iotide_file_kind kind)
{
    static const char *const NAMES[] = {"file", "directory", "system", "folded", "failed", "group"};
    return NAMES[kind];
}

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

/* Finds or adds the object's row. `place` remembers it. */
static int place_object(const struct iotide_object *object, enum iotide_layer layer,
                        const struct iotide_file_query *query, struct iotide_files *files,
                        uint32_t *place)
{
    if (*place != IOTIDE_NONE)
        return 0;
    *place = LEFT_OUT;
    if (!wants_path(query, object->name))
        return 0;
    *place = (uint32_t)files->rows.count;
    struct iotide_file *file = iotide_push(&files->rows);
    if (!file)
        return -1;
    *file = iotide_file_for(object, layer);
    return 0;
}

static int add_layer(const struct iotide_job *job, enum iotide_layer layer,
                     const struct iotide_file_query *query, struct iotide_files *files,
                     uint32_t *places)
{
    const struct iotide_table *table = &job->layers[layer];
    struct iotide_usage_reader reader;
    iotide_usage_reader_for(job, layer, &reader);
    memset(places, 0xff, job->objects.count * sizeof *places);
    uint32_t all_ranks =
        job->rank_count > 0 && job->rank_count <= INT32_MAX ? (uint32_t)job->rank_count : 0;
    for (size_t row = 0; row < table->row_count; row++) {
        uint32_t object = iotide_table_object(table, row);
        uint32_t process = iotide_table_process(table, row);
        if (query->one_rank &&
            (process == IOTIDE_NONE || job->processes.items[process].rank != query->rank)) {
            files->rankless_rows += process == IOTIDE_NONE;
            continue;
        }
        if (place_object(&job->objects.items[object], layer, query, files, &places[object]) < 0)
            return -1;
        if (places[object] == LEFT_OUT)
            continue;
        struct iotide_file *file = &files->rows.items[places[object]];
        struct iotide_usage usage = iotide_usage_of_row(&reader, row);
        iotide_usage_add(&file->usage, &usage);
        file->members += process == IOTIDE_NONE ? all_ranks : 1;
    }
    return 0;
}

/* The length of the folder that a row belongs to; a name with no slash is its own. */
static size_t folder_length(const struct iotide_file *file, int64_t depth)
{
    const char *path = file->path, *slash = strrchr(path, '/');
    bool is_folder = file->kind != IOTIDE_FILE_PLAIN && file->kind != IOTIDE_FILE_FAILED;
    size_t length = is_folder || !slash ? strlen(path) : (size_t)(slash - path);
    for (size_t at = 1; depth > 0 && at < length; at++)
        if (path[at] == '/' && --depth == 0)
            return at;
    return length ? length : *path == '/';
}

/* The group's place among the first `count` rows, or IOTIDE_NONE with `key` free for it. */
static uint32_t find_group(const struct iotide_files *files, const struct iotide_map *groups,
                           const struct iotide_file *file, size_t length, uint64_t *key)
{
    for (*key = iotide_hash_bytes(file->path, length) + file->layer;; ++*key) {
        uint32_t place = iotide_map_get(groups, *key);
        if (place == IOTIDE_NONE)
            return place;
        const struct iotide_file *group = &files->rows.items[place];
        if (group->layer == file->layer && strncmp(group->path, file->path, length) == 0 &&
            !group->path[length])
            return place;
    }
}

/* In place: there are never more groups than rows already read. */
static int group_by_folder(struct iotide_files *files, int64_t depth)
{
    struct iotide_map groups = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < files->rows.count; i++) {
        struct iotide_file file = files->rows.items[i];
        size_t length = folder_length(&file, depth);
        uint64_t key;
        uint32_t place = find_group(files, &groups, &file, length, &key);
        if (place == IOTIDE_NONE) {
            place = (uint32_t)groups.count;
            struct iotide_object folder = {iotide_arena_text(&files->arena, file.path, length),
                                           .mount = file.mount};
            files->rows.items[place] = iotide_file_for(&folder, file.layer);
            result = folder.name ? iotide_map_put(&groups, key, place) : -1;
        }
        struct iotide_file *group = &files->rows.items[place];
        iotide_usage_add(&group->usage, &file.usage);
        group->kind = IOTIDE_FILE_GROUP;
        group->members += file.kind == IOTIDE_FILE_PLAIN;
        group->mount = group->mount == file.mount ? file.mount : IOTIDE_NONE;
    }
    files->rows.count = groups.count;
    iotide_map_free(&groups);
    return result;
}

static double sort_value(const struct iotide_usage *usage, enum iotide_file_order order)
{
    static const enum iotide_metric FIGURES[] = {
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
        return (double)usage->metrics[FIGURES[order]];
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

int iotide_files_of(const struct iotide_job *job, const struct iotide_file_query *query,
                    struct iotide_files *files)
{
    *files = (struct iotide_files){0};
    uint32_t *places = malloc((job->objects.count + 1) * sizeof *places);
    int result = places ? 0 : -1;
    for (enum iotide_layer layer = 0; result == 0 && layer < IOTIDE_LAYER_COUNT; layer++)
        if (iotide_layer_role(layer) != IOTIDE_ROLE_FACTS && job->layers[layer].row_count &&
            (!query->layers || query->layers >> layer & 1))
            result = add_layer(job, layer, query, files, places);
    free(places);
    for (size_t i = 0; i < files->rows.count; i++)
        iotide_file_settle_kind(&files->rows.items[i]);
    if (result < 0 || (query->by_folder && group_by_folder(files, query->depth) < 0))
        return -1;
    enum iotide_file_order order = query->order;
    if (files->rows.count)
        qsort_r(files->rows.items, files->rows.count, sizeof *files->rows.items, compare_files,
                &order);
    return 0;
}

void iotide_files_free(struct iotide_files *files)
{
    free(files->rows.items);
    iotide_arena_free(&files->arena);
}
