/* dfs.c: GOT hooks for libdfs, DAOS's file system, counted under DFS.
 *
 * A file's reads and writes are also counted here under DAOS, for its object, since libdfs makes
 * some of them without passing through libdaos's public functions. The hooks lock and allocate
 * (library/handles.h), so they are not async-signal-safe.
 */
#include "base/fixed_text.h"
#include "base/path.h"
#include "recorder/wrap/daos/daos.h"
#include "recorder/wrap/library/handles.h"

IOTIDE_FAMILY(dfs, "dfs_obj2id");

enum { DFS, OBJECT, NO_COUNTER = -1 };

struct queries {
    int (*obj2id)(uintptr_t object, struct iotide_daos_id *id);
    int (*get_chunk_size)(uintptr_t object, uint64_t *size);
    int (*cont_get)(uintptr_t dfs, uint64_t *handle), (*cont_put)(uintptr_t dfs, uint64_t handle);
    int (*pool_get)(uintptr_t dfs, uint64_t *handle), (*pool_put)(uintptr_t dfs, uint64_t handle);
};

struct dfs_file {
    iotide_ref file, object;
    struct iotide_daos_container container;
    struct iotide_daos_id id;
    uint64_t chunk_size;
};

struct scatter_list {
    uint32_t count, filled;
    const struct iotide_daos_bytes *parts;
};

struct file_call {
    struct iotide_daos_call base;
    struct iotide_pending in_file, in_object;
    struct dfs_file file;
    struct iotide_transfer transfer;
    const uint64_t *bytes_read;
    int counter;
};

static const char QUERIES, FILES;

static struct queries queries_of(const struct iotide_library *library)
{
    struct queries queries;
    if (iotide_handle_get(&QUERIES, (uintptr_t)library, &queries, sizeof queries))
        return queries;
#define FIND(name) (*(void **)&queries.name = iotide_library_symbol(library, "dfs_" #name))
    FIND(obj2id), FIND(get_chunk_size), FIND(cont_get), FIND(cont_put);
    FIND(pool_get), FIND(pool_put);
    iotide_handle_put(&QUERIES, (uintptr_t)library, &queries, sizeof queries);
    return queries;
}

static struct iotide_daos_container container_of(const struct iotide_library *library,
                                                 uintptr_t dfs)
{
    struct queries ask = queries_of(library);
    uint64_t container = 0, pool = 0;
    if (ask.cont_get && ask.cont_put && ask.cont_get(dfs, &container) == 0)
        ask.cont_put(dfs, container);
    if (ask.pool_get && ask.pool_put && ask.pool_get(dfs, &pool) == 0)
        ask.pool_put(dfs, pool);
    return iotide_daos_container(library, container, pool);
}

/* Remembers an open handle. If `file` is 0, the file is named by its object id. */
static struct dfs_file note_open(const struct iotide_library *library, uintptr_t dfs,
                                 uintptr_t handle, iotide_ref file)
{
    struct queries ask = queries_of(library);
    struct dfs_file open = {.file = file, .container = container_of(library, dfs)};
    if (ask.obj2id)
        ask.obj2id(handle, &open.id);
    if (ask.get_chunk_size)
        ask.get_chunk_size(handle, &open.chunk_size);
    open.object = iotide_daos_name("daos", &open.container, NULL, open.id);
    if (!file)
        open.file = iotide_daos_name("dfs", &open.container, NULL, open.id);
    iotide_handle_put(&FILES, handle, &open, sizeof open);
    return open;
}

static struct dfs_file open_file_of(const struct iotide_library *library, uintptr_t dfs,
                                    uintptr_t handle)
{
    struct dfs_file open = {.file = IOTIDE_FILE_OTHER, .object = IOTIDE_FILE_OTHER};
    return !handle || iotide_handle_get(&FILES, handle, &open, sizeof open) || !dfs
               ? open
               : note_open(library, dfs, handle, 0);
}

static iotide_ref file_within(const struct iotide_library *library, uintptr_t dfs, uintptr_t parent,
                              const char *name)
{
    char path[IOTIDE_PATH_SIZE] = "";
    iotide_ref dir = parent ? open_file_of(library, dfs, parent).file : 0;
    if (parent) {
        const struct iotide_journal_file *known =
            dir > IOTIDE_FILE_OTHER ? iotide_file(iotide_recorder(), dir) : NULL;
        if (!name || !known || known->kind != IOTIDE_NAME_FILE)
            return dir;
        const char *inner = strchr(known->name + strlen("dfs://"), '/');
        iotide_join(path, sizeof path, inner[1] ? inner : "");
    }
    iotide_path_append(path, strlen(path), sizeof path, name ? name : "");
    struct iotide_daos_container container = container_of(library, dfs);
    return iotide_daos_name("dfs", &container, path, (struct iotide_daos_id){0});
}

/* Ends a call that began with iotide_library_begin() and was stopped. `open` may be NULL. */
static void count(struct iotide_call *call, iotide_ref file, const struct dfs_file *open,
                  enum iotide_kind kind, int counter, int result)
{
    call->file = file;
    struct iotide_journal_record *record = iotide_count_call(call, kind, result);
    uint64_t *counters = iotide_own_counters(call, record, IOTIDE_DFS_COUNT);
    if (counter != NO_COUNTER)
        counters[counter]++;
    if (open) {
        iotide_daos_describe(call, counters, &open->container, open->id);
        counters[IOTIDE_DFS_CHUNK_SIZE] = open->chunk_size;
    }
    iotide_call_finish(call);
}

/* Handles a metadata call. Each `_at` is an argument's index, or 0 if the function lacks it. */
static int by_name(const struct iotide_import *import, const uintptr_t *args, unsigned parent_at,
                   unsigned name_at, unsigned opened_at, enum iotide_kind kind, int counter)
{
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&call))
        return result;
    iotide_ref file = file_within(import->library, args[DFS], parent_at ? args[parent_at] : 0,
                                  name_at ? (const char *)args[name_at] : NULL);
    struct dfs_file open;
    if (opened_at && !result)
        open = note_open(import->library, args[DFS], *(const uintptr_t *)args[opened_at], file);
    count(&call, file, opened_at && !result ? &open : NULL, kind, counter, result);
    return result;
}

IOTIDE_GOT_HOOK(dfs, int, dfs_obj_global2local,
                (uintptr_t dfs, int flags, struct iotide_daos_bytes global, uintptr_t *handle))
{
    struct iotide_import import = iotide_import();
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = IOTIDE_IMPORTED(import, dfs_obj_global2local)(dfs, flags, global, handle);
    if (iotide_call_stop(&call)) {
        struct dfs_file open = {.file = IOTIDE_FILE_OTHER};
        if (!result)
            open = note_open(import.library, dfs, *handle, 0);
        count(&call, open.file, &open, IOTIDE_KIND_OPEN, IOTIDE_DFS_GLOBAL_OPENS, result);
    }
    return result;
}

IOTIDE_GOT_HOOK(dfs, int, dfs_release, (uintptr_t handle))
{
    struct iotide_import import = iotide_import();
    iotide_ref file = open_file_of(import.library, 0, handle).file;
    iotide_handle_forget(&FILES, handle);
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = IOTIDE_IMPORTED(import, dfs_release)(handle);
    if (iotide_call_stop(&call))
        count(&call, file, NULL, IOTIDE_KIND_CLOSE, NO_COUNTER, result);
    return result;
}

static void end_transfer(struct iotide_daos_call *base, int error)
{
    struct file_call *on = (struct file_call *)base;
    enum iotide_kind direction = on->transfer.direction;
    on->transfer.error = error;
    on->transfer.transferred = error ? 0 : on->bytes_read ? *on->bytes_read : on->transfer.asked;
    struct iotide_call call;
    if (iotide_daos_stop(&on->in_object, error, &call)) {
        struct iotide_journal_record *record = iotide_pending_count(&call, &on->transfer);
        uint64_t *counters = iotide_own_counters(&call, error ? NULL : record, IOTIDE_DAOS_COUNT);
        counters[IOTIDE_DAOS_ARRAY_READS + direction]++;
        counters[IOTIDE_DAOS_NB_OPS] += base->has_event;
        counters[IOTIDE_DAOS_FILE_REC_ID] = on->in_file.file;
        if (!counters[IOTIDE_DAOS_POOL_UUID])
            iotide_daos_describe(&call, counters, &on->file.container, on->file.id);
        iotide_call_finish(&call);
    }
    if (iotide_daos_stop(&on->in_file, error, &call)) {
        struct iotide_journal_record *record = iotide_pending_count(&call, &on->transfer);
        uint64_t *counters = iotide_own_counters(&call, error ? NULL : record, IOTIDE_DFS_COUNT);
        counters[on->counter + (int)direction]++;
        counters[IOTIDE_DFS_NB_READS + direction] += base->has_event;
        iotide_call_finish(&call);
    }
}

static int transfer(const struct iotide_import *import, const uintptr_t *args,
                    enum iotide_kind direction, bool is_list)
{
    if (!iotide_records_layer(IOTIDE_LAYER_DFS) && !iotide_records_layer(IOTIDE_LAYER_DAOS))
        return iotide_forward(import, args);
    const struct scatter_list *list = (const void *)args[is_list ? 3 : 2];
    bool is_read = direction == IOTIDE_KIND_READ;
    struct file_call on = {
        .base.end = end_transfer,
        .file = open_file_of(import->library, args[DFS], args[OBJECT]),
        .transfer = {.direction = direction, .offset = is_list ? -1 : (int64_t)args[3]},
        .bytes_read = is_read ? (const uint64_t *)args[4] : NULL,
        .counter = is_list ? IOTIDE_DFS_READXS : IOTIDE_DFS_READS};
    for (uint32_t i = 0; list && list->parts && i < list->count; i++)
        on.transfer.asked += list->parts[i].size;
    iotide_pending_begin(&on.in_file, IOTIDE_LAYER_DFS, on.file.file);
    if (!iotide_is_beneath_libc())
        iotide_pending_begin(&on.in_object, IOTIDE_LAYER_DAOS, on.file.object);
    return iotide_daos_run(import, args, args[is_read ? 5 : 4], &on.base, sizeof on, true);
}

#define NAMED(name, count, parent_at, name_at, opened_at, kind, counter)                    \
    IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_##name, count, by_name, parent_at, name_at, opened_at, \
                            IOTIDE_KIND_##kind, IOTIDE_DFS_##counter)

NAMED(open, 9, 1, 2, 8, OPEN, OPENS)
NAMED(open_stat, 10, 1, 2, 8, OPEN, OPENS)
NAMED(lookup, 6, 0, 1, 3, OPEN, LOOKUPS)
NAMED(lookup_rel, 7, 1, 2, 4, OPEN, LOOKUPS)
NAMED(dup, 4, 1, 0, 3, OPEN, DUPS)
NAMED(remove, 5, 1, 2, 0, UNLINK, REMOVES)
NAMED(stat, 4, 1, 2, 0, STAT, STATS)
NAMED(ostat, 3, 1, 0, 0, STAT, STATS)
NAMED(get_size, 3, 1, 0, 0, STAT, GET_SIZES)
NAMED(punch, 4, 1, 0, 0, TRUNCATE, PUNCHES)

IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_read, 6, transfer, IOTIDE_KIND_READ, false)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_readx, 6, transfer, IOTIDE_KIND_READ, true)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_write, 5, transfer, IOTIDE_KIND_WRITE, false)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_writex, 5, transfer, IOTIDE_KIND_WRITE, true)
