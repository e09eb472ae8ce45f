/* dfs_metadata.c: GOT hooks for libdfs's calls that transfer no data, counted under DFS.
 * The hooks lock and allocate (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/count/metadata_inline.h"
#include "recorder/wrap/daos/dfs.h"

enum { MOUNT, NO_COUNTER = -1 };

/* What a function counts as, and where its arguments are. Each `_at` is an argument's index, or 0
 * if the function lacks that argument. */
struct dfs_form {
    enum iotide_kind kind;
    int counter;
    bool is_sys; /* the mount is a dfs_sys_t */
    unsigned handle_at, name_at;
    unsigned opened_at, listing_at; /* where it returns a dfs_obj_t, or a DIR */
};

/* Ends a call that began with iotide_library_begin() and was stopped. `open` may be NULL. */
static void count(struct iotide_call *call, iotide_ref file, const struct iotide_dfs_file *open,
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

static int by_name(const struct iotide_import *import, const uintptr_t *args, struct dfs_form form)
{
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&call))
        return result;
    int saved_errno = errno;
    const struct iotide_library *library = import->library;
    uintptr_t dfs = form.is_sys ? iotide_dfs_behind(library, args[MOUNT]) : args[MOUNT];
    iotide_ref file = iotide_dfs_name(library, dfs, form.handle_at ? args[form.handle_at] : 0,
                                      form.name_at ? (const char *)args[form.name_at] : NULL);
    struct iotide_dfs_file open;
    bool has_opened = form.opened_at && !result;
    if (has_opened)
        open = iotide_dfs_note_open(library, dfs, *(const uintptr_t *)args[form.opened_at], file);
    if (form.listing_at && !result)
        iotide_dfs_note_listing(*(const uintptr_t *)args[form.listing_at], file);
    count(&call, file, has_opened ? &open : NULL, form.kind, form.counter, result);
    errno = saved_errno;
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
        struct iotide_dfs_file open = {.file = IOTIDE_FILE_OTHER};
        if (!result)
            open = iotide_dfs_note_open(import.library, dfs, *handle, 0);
        count(&call, open.file, &open, IOTIDE_KIND_OPEN, IOTIDE_DFS_GLOBAL_OPENS, result);
    }
    return result;
}

IOTIDE_GOT_HOOK(dfs, int, dfs_release, (uintptr_t handle))
{
    struct iotide_import import = iotide_import();
    iotide_ref file = iotide_dfs_forget(handle);
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = IOTIDE_IMPORTED(import, dfs_release)(handle);
    if (iotide_call_stop(&call))
        count(&call, file, NULL, IOTIDE_KIND_CLOSE, NO_COUNTER, result);
    return result;
}
IOTIDE_GOT_HOOK_ALIAS(dfs, dfs_sys_close, dfs_release);
IOTIDE_GOT_HOOK_ALIAS(dfs, dfs_sys_closedir, dfs_release);

IOTIDE_GOT_HOOK(dfs, int, dfs_sys_readdir, (uintptr_t dfs_sys, uintptr_t listing, void *entry))
{
    struct iotide_import import = iotide_import();
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = IOTIDE_IMPORTED(import, dfs_sys_readdir)(dfs_sys, listing, entry);
    if (iotide_call_stop(&call))
        count(&call, iotide_dfs_file_of(import.library, 0, listing).file, NULL, IOTIDE_KIND_READDIR,
              NO_COUNTER, result);
    return result;
}

/* From `from_at`, the arguments are a directory and a name for the source, and then for the target.
 */
static int rename_file(const struct iotide_import *import, const uintptr_t *args, unsigned from_at)
{
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_DFS);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&call))
        return result;
    int saved_errno = errno;
    const uintptr_t *from = args + from_at, *to = from + 2;
    call.file = iotide_dfs_name(import->library, args[MOUNT], from[0], (const char *)from[1]);
    iotide_count_call(&call, IOTIDE_KIND_RENAME, result);
    struct iotide_call second = call;
    second.file = result
                      ? IOTIDE_FILE_OTHER
                      : iotide_dfs_name(import->library, args[MOUNT], to[0], (const char *)to[1]);
    struct iotide_journal_record *target = iotide_call_record(&second, false);
    if (target)
        iotide_count_kind(call.recorder, target, IOTIDE_KIND_RENAME_TO);
    iotide_call_finish(&call);
    errno = saved_errno;
    return result;
}

IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_move, 6, rename_file, 1)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_move_internal, 8, rename_file, 2)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_exchange, 5, rename_file, 1)

typedef int entry_visitor(uintptr_t dfs, uintptr_t directory, const char *name, void *argument);

struct dfs_iteration {
    struct iotide_call call;
    iotide_ref directory;
    entry_visitor *visit;
    void *argument;
    bool has_stopped;
};

/* Suspends the call while the program's function runs. That function's time is not the listing's,
 * and the DFS calls that it makes count by themselves. */
static int visit_entry(uintptr_t dfs, uintptr_t directory, const char *name, void *argument)
{
    struct dfs_iteration *iteration = argument;
    struct iotide_call *call = &iteration->call;
    if (iotide_call_stop(call)) {
        call->file = iteration->directory;
        struct iotide_journal_record *record = iotide_call_record(call, false);
        if (record) {
            record->meta_ticks += call->end - call->start;
            iotide_timeline_add(call->recorder, call->slot, call->layer, call->start, call->end, 0,
                                0);
        }
        iotide_call_finish(call);
    }
    int result = iteration->visit(dfs, directory, name, iteration->argument);
    iteration->has_stopped = result != 0;
    iotide_library_begin(call, IOTIDE_LAYER_DFS);
    return result;
}

IOTIDE_GOT_HOOK(dfs, int, dfs_iterate,
                (uintptr_t dfs, uintptr_t directory, void *anchor, uint32_t *entries, size_t size,
                 entry_visitor *visit, void *argument))
{
    struct iotide_import import = iotide_import();
    struct dfs_iteration iteration = {.visit = visit, .argument = argument};
    if (iotide_records_layer(IOTIDE_LAYER_DFS))
        iteration.directory = iotide_dfs_file_of(import.library, dfs, directory).file;
    iotide_library_begin(&iteration.call, IOTIDE_LAYER_DFS);
    if (visit && iteration.call.slot) {
        visit = visit_entry;
        argument = &iteration;
    }
    int result = IOTIDE_IMPORTED(import, dfs_iterate)(dfs, directory, anchor, entries, size, visit,
                                                      argument);
    /* The program's function ends the listing early by returning any value, which is no failure. */
    if (iotide_call_stop(&iteration.call))
        count(&iteration.call, iteration.directory, NULL, IOTIDE_KIND_READDIR, NO_COUNTER,
              iteration.has_stopped ? 0 : result);
    return result;
}

#define HOOK(name, count, its_kind, its_counter, ...) \
    IOTIDE_GOT_HOOK_BY_ARGS(                          \
        dfs, dfs_##name, count, by_name,              \
        (struct dfs_form){.kind = IOTIDE_KIND_##its_kind, .counter = its_counter, __VA_ARGS__})
/* A call on a handle; on a name in a directory's handle; and on a path, through a dfs_sys_t. */
#define ON_HANDLE .handle_at = 1
#define IN_DIRECTORY .handle_at = 1, .name_at = 2
#define ON_PATH .is_sys = true, .name_at = 1

HOOK(open, 9, OPEN, IOTIDE_DFS_OPENS, IN_DIRECTORY, .opened_at = 8)
HOOK(open_stat, 10, OPEN, IOTIDE_DFS_OPENS, IN_DIRECTORY, .opened_at = 8)
HOOK(lookup, 6, OPEN, IOTIDE_DFS_LOOKUPS, .name_at = 1, .opened_at = 3)
HOOK(lookup_rel, 7, OPEN, IOTIDE_DFS_LOOKUPS, IN_DIRECTORY, .opened_at = 4)
HOOK(lookupx, 11, OPEN, IOTIDE_DFS_LOOKUPS, IN_DIRECTORY, .opened_at = 4)
HOOK(dup, 4, OPEN, IOTIDE_DFS_DUPS, ON_HANDLE, .opened_at = 3)
HOOK(remove, 5, UNLINK, IOTIDE_DFS_REMOVES, IN_DIRECTORY)
HOOK(stat, 4, STAT, IOTIDE_DFS_STATS, IN_DIRECTORY)
HOOK(ostat, 3, STAT, IOTIDE_DFS_STATS, ON_HANDLE)
HOOK(get_size, 3, STAT, IOTIDE_DFS_GET_SIZES, ON_HANDLE)
HOOK(punch, 4, TRUNCATE, IOTIDE_DFS_PUNCHES, ON_HANDLE)
HOOK(mkdir, 5, MKDIR, NO_COUNTER, IN_DIRECTORY)
HOOK(readdir, 5, READDIR, NO_COUNTER, ON_HANDLE)
HOOK(readdirplus, 6, READDIR, NO_COUNTER, ON_HANDLE)
HOOK(readdir_with_filter, 9, READDIR, NO_COUNTER, ON_HANDLE)
HOOK(access, 4, ACCESS, NO_COUNTER, IN_DIRECTORY)
HOOK(chmod, 4, SETATTR, NO_COUNTER, IN_DIRECTORY)
HOOK(chown, 6, SETATTR, NO_COUNTER, IN_DIRECTORY)
HOOK(osetattr, 4, SETATTR, NO_COUNTER, ON_HANDLE)
HOOK(setxattr, 6, XATTR, NO_COUNTER, ON_HANDLE)
HOOK(getxattr, 5, XATTR, NO_COUNTER, ON_HANDLE)
HOOK(listxattr, 4, XATTR, NO_COUNTER, ON_HANDLE)
HOOK(removexattr, 3, XATTR, NO_COUNTER, ON_HANDLE)

HOOK(sys_open, 8, OPEN, IOTIDE_DFS_OPENS, ON_PATH, .opened_at = 7)
HOOK(sys_opendir, 4, OPEN, IOTIDE_DFS_OPENS, ON_PATH, .listing_at = 3)
HOOK(sys_mknod, 5, OPEN, IOTIDE_DFS_OPENS, ON_PATH) /* libdfs opens the file with O_CREAT */
HOOK(sys_remove, 4, UNLINK, IOTIDE_DFS_REMOVES, ON_PATH)
HOOK(sys_remove_type, 5, UNLINK, IOTIDE_DFS_REMOVES, ON_PATH)
HOOK(sys_stat, 4, STAT, IOTIDE_DFS_STATS, ON_PATH)
HOOK(sys_punch, 4, TRUNCATE, IOTIDE_DFS_PUNCHES, ON_PATH)
HOOK(sys_mkdir, 4, MKDIR, NO_COUNTER, ON_PATH)
HOOK(sys_mkdir_p, 4, MKDIR, NO_COUNTER, ON_PATH)
HOOK(sys_symlink, 3, LINK, NO_COUNTER, .is_sys = true, .name_at = 2)
HOOK(sys_readlink, 4, READLINK, NO_COUNTER, ON_PATH)
HOOK(sys_access, 4, ACCESS, NO_COUNTER, ON_PATH)
HOOK(sys_chmod, 3, SETATTR, NO_COUNTER, ON_PATH)
HOOK(sys_chown, 5, SETATTR, NO_COUNTER, ON_PATH)
HOOK(sys_setattr, 5, SETATTR, NO_COUNTER, ON_PATH)
HOOK(sys_utimens, 4, SETATTR, NO_COUNTER, ON_PATH)
HOOK(sys_setxattr, 7, XATTR, NO_COUNTER, ON_PATH)
HOOK(sys_getxattr, 6, XATTR, NO_COUNTER, ON_PATH)
HOOK(sys_listxattr, 5, XATTR, NO_COUNTER, ON_PATH)
HOOK(sys_removexattr, 4, XATTR, NO_COUNTER, ON_PATH)
