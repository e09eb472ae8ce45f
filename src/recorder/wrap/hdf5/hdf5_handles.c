/* hdf5_handles.c: resolves the functions of a loaded HDF5, and tracks its ids until they are
 * closed, in library/handles.h, which locks and allocates.
 */
#include "recorder/wrap/hdf5/hdf5.h"
#include "recorder/wrap/library/handles.h"

#define NAME(result, name, parameters) #name "\0"

static bool is_complete(const struct iotide_hdf5 *hdf5)
{
    void *needed[offsetof(struct iotide_hdf5, H5FDdriver_query) / sizeof(void *)];
    memcpy(needed, hdf5, sizeof needed);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(needed); i++)
        if (!needed[i])
            return false;
    return true;
}

void iotide_hdf5_enter(struct iotide_hdf5_call *call)
{
    struct iotide_import import = iotide_import();
    int saved_errno = errno;
    struct iotide_hdf5 *hdf5 =
        iotide_library_functions(import.library, IOTIDE_HDF5_FUNCTIONS(NAME), sizeof *hdf5);
    *call = (struct iotide_hdf5_call){.real = import.real,
                                      .hdf5 = hdf5 && is_complete(hdf5) ? hdf5 : NULL};
    errno = saved_errno;
}

void iotide_hdf5_begin(struct iotide_hdf5_call *call, enum iotide_layer layer)
{
    iotide_hdf5_enter(call);
    if (call->hdf5)
        iotide_library_begin(&call->timed, layer);
}

void iotide_hdf5_begin_on(struct iotide_hdf5_call *call, iotide_hid id)
{
    iotide_hdf5_enter(call);
    struct iotide_hdf5_handle handle;
    if (!iotide_hdf5_find(call->hdf5, id, &handle))
        return;
    iotide_library_begin(&call->timed, handle.layer);
    call->timed.file = handle.object;
}

bool iotide_hdf5_find(const struct iotide_hdf5 *hdf5, iotide_hid id,
                      struct iotide_hdf5_handle *handle)
{
    return hdf5 && iotide_handle_get(hdf5, (uint64_t)id, handle, sizeof *handle) &&
           handle->generation == hdf5->generation;
}

void iotide_hdf5_keep(const struct iotide_hdf5 *hdf5, iotide_hid id,
                      struct iotide_hdf5_handle *handle)
{
    handle->generation = hdf5->generation;
    iotide_handle_put(hdf5, (uint64_t)id, handle, sizeof *handle);
}

/* An HDF5 close only drops a reference, so it is counted only if the id is no longer valid. */
void iotide_hdf5_end_close(struct iotide_hdf5_call *call, iotide_hid id, int result)
{
    bool is_recorded = iotide_call_stop(&call->timed);
    struct iotide_hdf5_handle handle;
    bool is_gone = result == 0 && call->timed.file && iotide_hdf5_find(call->hdf5, id, &handle) &&
                   call->hdf5->H5Iis_valid(id) <= 0;
    if (is_gone) {
        iotide_handle_forget(call->hdf5, (uint64_t)id);
        iotide_hdf5_forget_name(call->hdf5, handle.name_hash);
    }
    if (is_recorded) {
        if (is_gone || result < 0)
            iotide_count_call(&call->timed, IOTIDE_KIND_CLOSE, is_gone ? 0 : EIO);
        iotide_call_finish(&call->timed);
    }
}
