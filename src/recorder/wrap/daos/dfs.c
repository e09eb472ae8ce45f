/* dfs.c: tracks libdfs's open handles and names its files; see the header. */
#include "recorder/wrap/daos/dfs.h"

#include "base/fixed_text.h"
#include "base/path.h"
#include "recorder/wrap/library/handles.h"

IOTIDE_FAMILY(dfs, "dfs_obj2id");

struct queries {
    int (*obj2id)(uintptr_t object, struct iotide_daos_id *id);
    int (*get_chunk_size)(uintptr_t object, uint64_t *size);
    int (*cont_get)(uintptr_t dfs, uint64_t *handle), (*cont_put)(uintptr_t dfs, uint64_t handle);
    int (*pool_get)(uintptr_t dfs, uint64_t *handle), (*pool_put)(uintptr_t dfs, uint64_t handle);
    int (*sys2base)(uintptr_t dfs_sys, uintptr_t *dfs);
};

static const char QUERIES, FILES;

static struct queries queries_of(const struct iotide_library *library)
{
    struct queries queries;
    if (iotide_handle_get(&QUERIES, (uintptr_t)library, &queries, sizeof queries))
        return queries;
#define FIND(name) (*(void **)&queries.name = iotide_library_symbol(library, "dfs_" #name))
    FIND(obj2id), FIND(get_chunk_size), FIND(cont_get), FIND(cont_put);
    FIND(pool_get), FIND(pool_put), FIND(sys2base);
    iotide_handle_put(&QUERIES, (uintptr_t)library, &queries, sizeof queries);
    return queries;
}

static struct iotide_daos_container container_of(const struct iotide_library *library,
                                                 uintptr_t dfs)
{
    struct queries ask = queries_of(library);
    uint64_t container = 0, pool = 0;
    if (dfs && ask.cont_get && ask.cont_put && ask.cont_get(dfs, &container) == 0)
        ask.cont_put(dfs, container);
    if (dfs && ask.pool_get && ask.pool_put && ask.pool_get(dfs, &pool) == 0)
        ask.pool_put(dfs, pool);
    return iotide_daos_container(library, container, pool);
}

uintptr_t iotide_dfs_behind(const struct iotide_library *library, uintptr_t dfs_sys)
{
    struct queries ask = queries_of(library);
    uintptr_t dfs = 0;
    return ask.sys2base && ask.sys2base(dfs_sys, &dfs) == 0 ? dfs : 0;
}

struct iotide_dfs_file iotide_dfs_note_open(const struct iotide_library *library, uintptr_t dfs,
                                            uintptr_t handle, iotide_ref file)
{
    struct queries ask = queries_of(library);
    struct iotide_dfs_file open = {.file = file, .container = container_of(library, dfs)};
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

void iotide_dfs_note_listing(uintptr_t handle, iotide_ref directory)
{
    struct iotide_dfs_file open = {.file = directory, .object = IOTIDE_FILE_OTHER};
    iotide_handle_put(&FILES, handle, &open, sizeof open);
}

struct iotide_dfs_file iotide_dfs_file_of(const struct iotide_library *library, uintptr_t dfs,
                                          uintptr_t handle)
{
    struct iotide_dfs_file open = {.file = IOTIDE_FILE_OTHER, .object = IOTIDE_FILE_OTHER};
    return !handle || iotide_handle_get(&FILES, handle, &open, sizeof open) || !dfs
               ? open
               : iotide_dfs_note_open(library, dfs, handle, 0);
}

iotide_ref iotide_dfs_forget(uintptr_t handle)
{
    iotide_ref file = iotide_dfs_file_of(NULL, 0, handle).file;
    iotide_handle_forget(&FILES, handle);
    return file;
}

iotide_ref iotide_dfs_name(const struct iotide_library *library, uintptr_t dfs, uintptr_t parent,
                           const char *name)
{
    char path[IOTIDE_PATH_SIZE] = "";
    iotide_ref dir = parent ? iotide_dfs_file_of(library, dfs, parent).file : 0;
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
