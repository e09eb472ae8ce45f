/* hdf5_files.c: counts file opens and flushes under H5F, and finds the file that holds an object.
 *
 * HDF5 reports a file by the name that it was opened with, and the working directory may have
 * changed since. What each relative name resolved to is therefore kept while the file is open, in
 * library/handles.h, which locks and allocates.
 */
#include "recorder/wrap/hdf5/hdf5.h"
#include "recorder/wrap/library/handles.h"

enum { DRIVER_HAS_MPI = 0x100 };

struct relative_name {
    iotide_ref file; /* IOTIDE_FILE_UNKNOWN if several open files share the name */
    uint32_t opens;
};

static uint64_t hash_of(const struct iotide_hdf5 *hdf5, const char *path)
{
    return *path == '/' ? 0 : (iotide_hash_bytes(path, strlen(path)) + 2 * hdf5->generation) | 1;
}

static bool find_name(const struct iotide_hdf5 *hdf5, uint64_t hash, struct relative_name *name)
{
    return hash && iotide_handle_get(&hdf5->generation, hash, name, sizeof *name);
}

static void keep_name(const struct iotide_hdf5 *hdf5, uint64_t hash, iotide_ref file)
{
    struct relative_name name = {file, 0};
    if (find_name(hdf5, hash, &name) && name.file != file)
        name.file = IOTIDE_FILE_UNKNOWN;
    name.opens++;
    if (hash)
        iotide_handle_put(&hdf5->generation, hash, &name, sizeof name);
}

void iotide_hdf5_forget_name(const struct iotide_hdf5 *hdf5, uint64_t name_hash)
{
    struct relative_name name;
    if (!find_name(hdf5, name_hash, &name))
        return;
    if (--name.opens)
        iotide_handle_put(&hdf5->generation, name_hash, &name, sizeof name);
    else
        iotide_handle_forget(&hdf5->generation, name_hash);
}

/* A last resort, since H5Iget_file_id() creates an id if the file has none left. */
static iotide_ref file_by_id(const struct iotide_hdf5 *hdf5, iotide_hid object)
{
    struct iotide_hdf5_handle handle;
    iotide_hid id = hdf5->H5Iget_file_id(object);
    if (id >= 0)
        hdf5->H5Idec_ref(id);
    return iotide_hdf5_find(hdf5, id, &handle) ? handle.file : IOTIDE_FILE_UNKNOWN;
}

iotide_ref iotide_hdf5_file_of(const struct iotide_hdf5_call *call, iotide_hid object)
{
    struct iotide_hdf5_handle handle;
    if (iotide_hdf5_find(call->hdf5, object, &handle))
        return handle.file;
    char path[IOTIDE_PATH_SIZE] = "";
    call->hdf5->H5Fget_name(object, path, sizeof path - 1);
    struct relative_name name = {0};
    if (find_name(call->hdf5, hash_of(call->hdf5, path), &name) && !name.file)
        name.file = file_by_id(call->hdf5, object);
    return name.file ? name.file : iotide_object_for_path(&call->timed, path);
}

static bool uses_mpi(const struct iotide_hdf5 *hdf5, iotide_hid access)
{
    if (access == IOTIDE_HDF5_DEFAULT || !hdf5->H5Pget_dxpl_mpio)
        return false;
    iotide_hid driver = hdf5->H5Pget_driver(access);
    unsigned long features = 0;
    if (!hdf5->H5FDdriver_query)
        return hdf5->H5FD_mpio_init && driver == hdf5->H5FD_mpio_init();
    return driver > 0 && hdf5->H5FDdriver_query(driver, &features) >= 0 &&
           features & DRIVER_HAS_MPI;
}

static uint64_t *count_open(struct iotide_hdf5_call *call, iotide_hid id, uint64_t name_hash)
{
    iotide_ref file = call->timed.file;
    keep_name(call->hdf5, name_hash, file);
    iotide_hdf5_keep(
        call->hdf5, id,
        &(struct iotide_hdf5_handle){
            .layer = IOTIDE_LAYER_H5F, .object = file, .file = file, .name_hash = name_hash});
    return iotide_own_counters(&call->timed, iotide_count_call(&call->timed, IOTIDE_KIND_OPEN, 0),
                               IOTIDE_H5F_COUNT);
}

void iotide_hdf5_end_file_open(struct iotide_hdf5_call *call, const char *path, iotide_hid access,
                               iotide_hid result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    call->timed.file = iotide_object_for_path(&call->timed, path);
    if (result < 0)
        iotide_count_call(&call->timed, IOTIDE_KIND_OPEN, EIO);
    else
        count_open(call, result, hash_of(call->hdf5, path))[IOTIDE_H5F_USE_MPIIO] |=
            uses_mpi(call->hdf5, access);
    iotide_call_finish(&call->timed);
}

void iotide_hdf5_end_file_reopen(struct iotide_hdf5_call *call, iotide_hid result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    if (result >= 0) {
        call->timed.file = iotide_hdf5_file_of(call, result);
        count_open(call, result, 0);
    }
    iotide_call_finish(&call->timed);
}

void iotide_hdf5_end_file_flush(struct iotide_hdf5_call *call, iotide_hid object, int result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    struct iotide_hdf5_handle handle;
    if (result >= 0 || iotide_hdf5_find(call->hdf5, object, &handle))
        call->timed.file = result >= 0 ? iotide_hdf5_file_of(call, object) : handle.file;
    iotide_count_call(&call->timed, IOTIDE_KIND_FLUSH, result < 0 ? EIO : 0);
    iotide_call_finish(&call->timed);
}
