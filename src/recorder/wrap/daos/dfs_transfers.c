/* dfs_transfers.c: GOT hooks for libdfs's reads and writes, counted under DFS.
 *
 * They are also counted here under DAOS, for the file's object, since libdfs makes some of them
 * without passing through libdaos's public functions. The hooks lock and allocate
 * (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/wrap/daos/dfs.h"

enum { DFS, OBJECT };

struct scatter_list {
    uint32_t count, filled;
    const struct iotide_daos_bytes *parts;
};

struct file_call {
    struct iotide_daos_call base;
    struct iotide_pending in_file, in_object;
    struct iotide_dfs_file file;
    struct iotide_transfer transfer;
    const uint64_t *bytes_read; /* an output; NULL for a write */
    int counter;
};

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

/* The bytes of a file count under DAOS even if the DFS layer is excluded. */
static bool records_transfers(void)
{
    return iotide_records_layer(IOTIDE_LAYER_DFS) || iotide_records_layer(IOTIDE_LAYER_DAOS);
}

/* In every form, a read takes its size's address as argument 4. */
static int run(const struct iotide_import *import, const uintptr_t *args, uintptr_t dfs,
               struct iotide_transfer transfer, int counter, uintptr_t event)
{
    struct file_call on = {
        .base.end = end_transfer,
        .file = iotide_dfs_file_of(import->library, dfs, args[OBJECT]),
        .transfer = transfer,
        .bytes_read = transfer.direction == IOTIDE_KIND_READ ? (const uint64_t *)args[4] : NULL,
        .counter = counter};
    iotide_pending_begin(&on.in_file, IOTIDE_LAYER_DFS, on.file.file);
    if (!iotide_is_beneath_libc())
        iotide_pending_begin(&on.in_object, IOTIDE_LAYER_DAOS, on.file.object);
    return iotide_daos_run(import, args, event, &on.base, sizeof on, true);
}

static int transfer(const struct iotide_import *import, const uintptr_t *args,
                    enum iotide_kind direction, bool is_list)
{
    if (!records_transfers())
        return iotide_forward(import, args);
    const struct scatter_list *list = (const void *)args[is_list ? 3 : 2];
    /* A dfs_iod_t begins with its number of ranges. With none, the buffers are ignored. */
    bool has_ranges = !is_list || (args[2] && *(const uint64_t *)args[2]);
    struct iotide_transfer transfer = {.direction = direction,
                                       .offset = is_list ? -1 : (int64_t)args[3]};
    for (uint32_t i = 0; has_ranges && list && list->parts && i < list->count; i++)
        transfer.asked += list->parts[i].size;
    return run(import, args, args[DFS], transfer, is_list ? IOTIDE_DFS_READXS : IOTIDE_DFS_READS,
               args[direction == IOTIDE_KIND_READ ? 5 : 4]);
}

/* The size comes by address, but a write never stores to it. */
static int sys_transfer(const struct iotide_import *import, const uintptr_t *args,
                        enum iotide_kind direction)
{
    if (!records_transfers())
        return iotide_forward(import, args);
    struct iotide_transfer transfer = {.direction = direction,
                                       .offset = (int64_t)args[3],
                                       .asked = args[4] ? *(const uint64_t *)args[4] : 0};
    return run(import, args, iotide_dfs_behind(import->library, args[DFS]), transfer,
               IOTIDE_DFS_READS, args[5]);
}

IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_read, 6, transfer, IOTIDE_KIND_READ, false)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_readx, 6, transfer, IOTIDE_KIND_READ, true)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_write, 5, transfer, IOTIDE_KIND_WRITE, false)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_writex, 5, transfer, IOTIDE_KIND_WRITE, true)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_sys_read, 6, sys_transfer, IOTIDE_KIND_READ)
IOTIDE_GOT_HOOK_BY_ARGS(dfs, dfs_sys_write, 6, sys_transfer, IOTIDE_KIND_WRITE)
