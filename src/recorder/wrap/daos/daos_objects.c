/* daos_objects.c: GOT hooks for libdaos's objects, arrays and key-value stores, counted under DAOS.
 * The hooks lock and allocate (library/handles.h), so they are not async-signal-safe.
 */
#include <stdlib.h>

#include "recorder/wrap/daos/daos.h"
#include "recorder/wrap/library/handles.h"

IOTIDE_FAMILY(daos, "daos_obj_open");

enum { TYPE_SHIFT = 56, TYPE_BYTE_ARRAY = 13, SINGLE_VALUE = 1, EXTENTS = 2, NO_COUNTER = -1 };

struct daos_range {
    uint64_t start, count;
};

struct array_access {
    uint64_t count;
    const struct daos_range *ranges;
    uint64_t cells_missing, cells_read; /* set for arrays of bytes only */
};

struct object_access {
    struct iotide_daos_bytes key;
    int type;
    uint64_t size, flags;
    uint32_t count;
    const struct daos_range *ranges;
};

struct object {
    iotide_ref file;
    bool is_bytes;
    uint64_t cell_size;
};

struct object_call {
    struct iotide_daos_call base;
    struct iotide_pending pending;
    struct object object;
    enum iotide_kind kind;
    int counter;
    /* For transfers only; see note_inputs(). */
    struct iotide_transfer transfer;
    const uint64_t *amount_read;         /* an output, in units of `object.cell_size`; or NULL */
    const struct object_access *fetched; /* only each `size`, an output, may be read */
    uint64_t *records_asked;             /* for each of `fetched`, on the heap */
    unsigned fetched_count;
    /* For opens only. The `_at` members are argument indexes. */
    struct iotide_daos_container container;
    unsigned handle_at, sizes_at;
    bool sizes_by_address;
};

static const char OBJECTS;

/* A handle imported from another process does not identify its object, so it is "daos://unknown".
 */
static struct object object_of(const struct iotide_library *library, uint64_t handle, bool is_array)
{
    struct object object = {.cell_size = 1};
    if (iotide_handle_get(&OBJECTS, handle, &object, sizeof object))
        return object;
    object.file = iotide_object_named("daos://unknown");
    int (*get_sizes)(uint64_t, uint64_t *, uint64_t *);
    uint64_t chunk_size;
    if (is_array &&
        (*(void **)&get_sizes = iotide_library_symbol(library, "daos_array_get_attr")) &&
        get_sizes(handle, &chunk_size, &object.cell_size) == 0)
        iotide_handle_put(&OBJECTS, handle, &object, sizeof object);
    return object;
}

static uint64_t cells_in(const struct daos_range *ranges, uint64_t count)
{
    uint64_t cells = 0;
    for (uint64_t i = 0; ranges && i < count; i++)
        cells += ranges[i].count;
    return cells;
}

static uint64_t records_in(const struct object_access *access)
{
    return access->type == EXTENTS ? cells_in(access->ranges, access->count)
                                   : access->type == SINGLE_VALUE;
}

static void note_array_inputs(struct object_call *on, const struct array_access *access)
{
    if (!access || !access->count || !access->ranges)
        return;
    on->transfer.asked = cells_in(access->ranges, access->count) * on->object.cell_size;
    on->transfer.offset = (int64_t)(access->ranges->start * on->object.cell_size);
    if (on->object.is_bytes && on->kind == IOTIDE_KIND_READ && on->transfer.asked)
        on->amount_read = &access->cells_read;
}

static bool note_object_inputs(struct object_call *on, const struct object_access *accesses,
                               unsigned count)
{
    if (!accesses || !count)
        return true;
    if (on->kind == IOTIDE_KIND_WRITE) {
        for (unsigned i = 0; i < count; i++)
            on->transfer.asked += accesses[i].size * records_in(&accesses[i]);
        return true;
    }
    if (!(on->records_asked = malloc(count * sizeof *on->records_asked)))
        return false;
    for (unsigned i = 0; i < count; i++)
        on->records_asked[i] = records_in(&accesses[i]);
    on->fetched = accesses;
    on->fetched_count = count;
    return true;
}

/* Copies what a transfer's inputs say, before it is submitted: they may be gone by its completion,
 * as is the descriptor that dfs_write() passes from its stack. Returns false if there is no memory.
 * A read with no buffer, or a get whose buffer has no room, asks only for the size. */
static bool note_inputs(struct object_call *on, const uintptr_t *args)
{
    on->transfer = (struct iotide_transfer){.direction = on->kind, .offset = -1};
    switch (on->counter) {
    case IOTIDE_DAOS_ARRAY_READS:
    case IOTIDE_DAOS_ARRAY_WRITES:
        note_array_inputs(on, (const void *)args[2]);
        return true;
    case IOTIDE_DAOS_KV_PUTS:
        on->transfer.asked = args[5] ? args[4] : 0;
        return true;
    case IOTIDE_DAOS_KV_GETS:
        if (args[5] && args[4] && *(const uint64_t *)args[4])
            on->amount_read = (const uint64_t *)args[4];
        return true;
    default:
        return !args[6] || note_object_inputs(on, (const void *)args[5], (unsigned)args[4]);
    }
}

/* Reads the outputs of a transfer that succeeded. */
static void note_outputs(struct object_call *on)
{
    struct iotide_transfer *transfer = &on->transfer;
    transfer->transferred =
        on->amount_read ? *on->amount_read * on->object.cell_size : transfer->asked;
    for (unsigned i = 0; i < on->fetched_count; i++)
        transfer->transferred += on->fetched[i].size * on->records_asked[i];
    if (!transfer->asked)
        transfer->asked = transfer->transferred;
}

static uint64_t size_given(const struct object_call *on, unsigned which)
{
    uintptr_t arg = on->base.args[on->sizes_at + which];
    return on->sizes_by_address ? *(const uint64_t *)arg : arg;
}

static struct iotide_daos_id id_opened(const uintptr_t *args)
{
    return (struct iotide_daos_id){args[1], args[2]};
}

static void note_open(struct object_call *on)
{
    on->object.cell_size = on->sizes_at ? size_given(on, 0) : 1;
    on->object.is_bytes = id_opened(on->base.args).high >> TYPE_SHIFT == TYPE_BYTE_ARRAY;
    iotide_handle_put(&OBJECTS, *(const uint64_t *)on->base.args[on->handle_at], &on->object,
                      sizeof on->object);
}

static void describe(const struct object_call *on, const struct iotide_call *call,
                     uint64_t *counters)
{
    struct iotide_daos_id id = id_opened(on->base.args);
    iotide_daos_describe(call, counters, &on->container, id);
    counters[IOTIDE_DAOS_OBJ_OTYPE] = id.high >> TYPE_SHIFT;
    if (on->sizes_at) {
        counters[IOTIDE_DAOS_ARRAY_CELL_SIZE] = size_given(on, 0);
        counters[IOTIDE_DAOS_ARRAY_CHUNK_SIZE] = size_given(on, 1);
    }
}

static void end(struct iotide_daos_call *base, int error)
{
    struct object_call *on = (struct object_call *)base;
    if (on->kind == IOTIDE_KIND_OPEN && !error)
        note_open(on);
    if (iotide_kind_moves_data(on->kind) && !error)
        note_outputs(on);
    free(on->records_asked);
    struct iotide_call call;
    if (!iotide_daos_stop(&on->pending, error, &call))
        return;
    struct iotide_journal_record *record;
    if (iotide_kind_moves_data(on->kind)) {
        on->transfer.error = error;
        record = iotide_pending_count(&call, &on->transfer);
    } else {
        record = iotide_count_call(&call, on->kind, error);
    }
    if (!error) {
        uint64_t *counters = iotide_own_counters(&call, record, IOTIDE_DAOS_COUNT);
        if (on->counter != NO_COUNTER)
            counters[on->counter]++;
        counters[IOTIDE_DAOS_NB_OPS] += base->has_event;
        if (on->kind == IOTIDE_KIND_OPEN)
            describe(on, &call, counters);
    }
    iotide_call_finish(&call);
}

static int open_object(const struct iotide_import *import, const uintptr_t *args, int counter,
                       unsigned handle_at, unsigned sizes_at, bool sizes_by_address)
{
    if (!iotide_records_layer(IOTIDE_LAYER_DAOS))
        return iotide_forward(import, args);
    struct object_call on = {.base.end = end,
                             .kind = IOTIDE_KIND_OPEN,
                             .counter = counter,
                             .container = iotide_daos_container(import->library, args[0], 0),
                             .handle_at = handle_at,
                             .sizes_at = sizes_at,
                             .sizes_by_address = sizes_by_address};
    on.object.file = iotide_daos_name("daos", &on.container, NULL, id_opened(args));
    iotide_pending_begin(&on.pending, IOTIDE_LAYER_DAOS, on.object.file);
    return iotide_daos_run(import, args, args[handle_at + 1], &on.base, sizeof on, false);
}

static int use_object(const struct iotide_import *import, const uintptr_t *args, unsigned event_at,
                      enum iotide_kind kind, int counter)
{
    bool is_array = counter == IOTIDE_DAOS_ARRAY_READS || counter == IOTIDE_DAOS_ARRAY_WRITES;
    if (iotide_kind_moves_data(kind) && (iotide_thread.suppress_depth || iotide_is_beneath_libc()))
        return iotide_forward(import, args);
    struct object_call on = {.base.end = end,
                             .object = object_of(import->library, args[0], is_array),
                             .kind = kind,
                             .counter = counter};
    if (kind == IOTIDE_KIND_CLOSE)
        iotide_handle_forget(&OBJECTS, args[0]);
    if (!iotide_pending_begin(&on.pending, IOTIDE_LAYER_DAOS, on.object.file))
        return iotide_forward(import, args);
    if (iotide_kind_moves_data(kind) && !note_inputs(&on, args)) {
        end(&on.base, IOTIDE_DAOS_UNFOLLOWED);
        return iotide_forward(import, args);
    }
    return iotide_daos_run(import, args, args[event_at], &on.base, sizeof on, false);
}

/* `count` is the number of arguments. The event is the last; an open's handle comes before it. */
#define OPEN(name, count, counter, ...)                                                   \
    IOTIDE_GOT_HOOK_BY_ARGS(daos, daos_##name, count, open_object, IOTIDE_DAOS_##counter, \
                            (count)-2, __VA_ARGS__)
#define USE(name, count, kind, counter)                                                          \
    IOTIDE_GOT_HOOK_BY_ARGS(daos, daos_##name, count, use_object, (count)-1, IOTIDE_KIND_##kind, \
                            IOTIDE_DAOS_##counter)

OPEN(obj_open, 6, OBJ_OPENS, 0, false)
USE(obj_fetch, 9, READ, OBJ_FETCHES)
USE(obj_update, 8, WRITE, OBJ_UPDATES)
USE(obj_punch, 4, UNLINK, OBJ_PUNCHES)
USE(obj_punch_dkeys, 6, TRUNCATE, OBJ_DKEY_PUNCHES)
USE(obj_punch_akeys, 7, TRUNCATE, OBJ_AKEY_PUNCHES)
USE(obj_list_dkey, 7, READDIR, OBJ_DKEY_LISTS)
USE(obj_list_akey, 8, READDIR, OBJ_AKEY_LISTS)
USE(obj_list_recx, 11, READDIR, OBJ_RECX_LISTS)

OPEN(array_create, 8, ARRAY_OPENS, 4, false)
OPEN(array_open, 9, ARRAY_OPENS, 5, true)
OPEN(array_open_with_attr, 9, ARRAY_OPENS, 5, false)
USE(array_read, 5, READ, ARRAY_READS)
USE(array_write, 5, WRITE, ARRAY_WRITES)
USE(array_get_size, 4, STAT, ARRAY_GET_SIZES)
USE(array_set_size, 4, TRUNCATE, ARRAY_SET_SIZES)
USE(array_stat, 4, STAT, ARRAY_STATS)
USE(array_punch, 4, TRUNCATE, ARRAY_PUNCHES)
USE(array_destroy, 3, UNLINK, ARRAY_DESTROYS)

OPEN(kv_open, 6, KV_OPENS, 0, false)
USE(kv_get, 7, READ, KV_GETS)
USE(kv_put, 7, WRITE, KV_PUTS)
USE(kv_remove, 5, UNLINK, KV_REMOVES)
USE(kv_list, 7, READDIR, KV_LISTS)
USE(kv_destroy, 3, UNLINK, KV_DESTROYS)

IOTIDE_GOT_HOOK_BY_ARGS(daos, daos_obj_close, 2, use_object, 1, IOTIDE_KIND_CLOSE, NO_COUNTER)
IOTIDE_GOT_HOOK_ALIAS(daos, daos_array_close, daos_obj_close);
IOTIDE_GOT_HOOK_ALIAS(daos, daos_kv_close, daos_obj_close);
