/* daos_container.c: GOT hooks that track each container handle's pool and UUID, from which DAOS
 * objects are named. The hooks count nothing. They lock and allocate (library/handles.h).
 */
#include "base/fixed_text.h"
#include "recorder/wrap/daos/daos.h"
#include "recorder/wrap/library/handles.h"

static const char CONTAINERS;

/* Stands for daos_pool_info_t and daos_cont_info_t, which both begin with the UUID. Zeroes in the
 * rest request no optional fields, and leave space for any version's structure. */
struct daos_query_info {
    _Alignas(8) uint8_t uuid[IOTIDE_UUID_BYTES];
    uint8_t rest[1008];
};

static void note_pool(uint64_t handle, uint64_t pool_handle)
{
    struct iotide_daos_container container = {.pool_handle = pool_handle};
    iotide_handle_put(&CONTAINERS, handle, &container, sizeof container);
}

struct iotide_daos_container iotide_daos_container(const struct iotide_library *library,
                                                   uint64_t handle, uint64_t pool_handle)
{
    struct iotide_daos_container container = {.pool_handle = pool_handle};
    iotide_handle_get(&CONTAINERS, handle, &container, sizeof container);
    if (container.was_queried || !handle)
        return container;
    int (*query_pool)(uint64_t, void *, struct daos_query_info *, void *, void *);
    int (*query_container)(uint64_t, struct daos_query_info *, void *, void *);
    *(void **)&query_pool = iotide_library_symbol(library, "daos_pool_query");
    *(void **)&query_container = iotide_library_symbol(library, "daos_cont_query");
    struct daos_query_info info = {0};
    if (query_container && query_container(handle, &info, NULL, NULL) == 0)
        memcpy(container.uuid, info.uuid, sizeof info.uuid);
    info = (struct daos_query_info){0};
    if (query_pool && container.pool_handle &&
        query_pool(container.pool_handle, NULL, &info, NULL, NULL) == 0)
        memcpy(container.pool, info.uuid, sizeof info.uuid);
    container.was_queried = true;
    iotide_handle_put(&CONTAINERS, handle, &container, sizeof container);
    return container;
}

static void format_uuid(const uint8_t *uuid, char *text)
{
    for (int i = 0; i < IOTIDE_UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        *text++ = "0123456789abcdef"[uuid[i] >> 4];
        *text++ = "0123456789abcdef"[uuid[i] & 15];
    }
    *text = '\0';
}

iotide_ref iotide_daos_name(const char *scheme, const struct iotide_daos_container *container,
                            const char *path, struct iotide_daos_id id)
{
    struct iotide_recorder *recorder = iotide_recorder();
    struct iotide_journal_slot *slot = recorder ? iotide_slot_hold(recorder) : NULL;
    if (!slot)
        return IOTIDE_FILE_OTHER;
    char uuid[40], number[48];
    format_uuid(container->uuid, uuid);
    iotide_join(number, sizeof number, iotide_decimal(id.high), ".", iotide_decimal(id.low));
    iotide_join(slot->scratch, sizeof slot->scratch, scheme, "://", uuid, "/",
                path ? path + strspn(path, "/") : number);
    iotide_ref file = iotide_file_for_path(recorder, slot->scratch, strlen(slot->scratch));
    iotide_slot_release(slot);
    return file;
}

static iotide_ref blob_of(const struct iotide_call *call, const uint8_t *uuid)
{
    return iotide_name_add(call->recorder, IOTIDE_NAME_TEXT, (const char *)uuid, IOTIDE_UUID_BYTES,
                           IOTIDE_NEED_DIRECTORY);
}

void iotide_daos_describe(const struct iotide_call *call, uint64_t *counters,
                          const struct iotide_daos_container *container, struct iotide_daos_id id)
{
    counters[IOTIDE_DAOS_POOL_UUID] = blob_of(call, container->pool);
    counters[IOTIDE_DAOS_CONTAINER_UUID] = blob_of(call, container->uuid);
    counters[IOTIDE_DAOS_OBJECT_ID_HIGH] = id.high;
    counters[IOTIDE_DAOS_OBJECT_ID_LOW] = id.low;
}

enum { POOL, OPENED = 3, EVENT = 5 };

static void end_open(struct iotide_daos_call *call, int error)
{
    if (!error)
        note_pool(*(const uint64_t *)call->args[OPENED], call->args[POOL]);
}

static int open_container(const struct iotide_import *import, const uintptr_t *args,
                          bool suppresses)
{
    struct iotide_daos_call call = {.end = end_open};
    return iotide_daos_run(import, args, args[EVENT], &call, sizeof call, suppresses);
}

IOTIDE_GOT_HOOK_BY_ARGS(daos, daos_cont_open2, 6, open_container, false)
IOTIDE_GOT_HOOK_ALIAS(daos, daos_cont_open, daos_cont_open2);

IOTIDE_GOT_HOOK(daos, int, daos_cont_global2local,
                (uint64_t pool, struct iotide_daos_bytes global, uint64_t *handle))
{
    struct iotide_import import = iotide_import();
    int result = IOTIDE_IMPORTED(import, daos_cont_global2local)(pool, global, handle);
    if (!result)
        note_pool(*handle, pool);
    return result;
}

IOTIDE_GOT_HOOK(daos, int, daos_cont_close, (uint64_t handle, void *event))
{
    struct iotide_import import = iotide_import();
    iotide_handle_forget(&CONTAINERS, handle);
    return IOTIDE_IMPORTED(import, daos_cont_close)(handle, event);
}
