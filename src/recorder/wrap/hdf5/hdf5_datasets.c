/* hdf5_datasets.c: names and describes a dataset when it is opened, under H5D. It calls HDF5, by
 * the rules in hdf5.h, and locks and allocates (library/handles.h).
 */
#include "base/fixed_text.h"
#include "recorder/wrap/hdf5/hdf5.h"

enum { TYPE_DATASET = 5, LAYOUT_CHUNKED = 2, LAYOUT_VIRTUAL = 3 };

/* Names a dataset. One opened by reference gets a placeholder, since H5Iget_name() would search the
 * entire file for its path. */
static iotide_ref object_of(const struct iotide_hdf5_call *call, iotide_hid id, iotide_ref file,
                            enum iotide_hdf5_open_kind how)
{
    char path[IOTIDE_PATH_SIZE] = "";
    if (how == IOTIDE_HDF5_BY_REFERENCE)
        return iotide_object_within(&call->timed, file, "<by reference>");
    if (how != IOTIDE_HDF5_ANONYMOUS)
        call->hdf5->H5Iget_name(id, path, sizeof path - 1);
    static _Atomic uint32_t anonymous;
    if (!*path)
        iotide_join(path, sizeof path, "<anonymous ", iotide_decimal(++anonymous), ">");
    return iotide_object_within(&call->timed, file, path);
}

static uint64_t element_size(const struct iotide_hdf5 *hdf5, iotide_hid dataset)
{
    iotide_hid type = hdf5->H5Dget_type(dataset);
    if (type < 0)
        return 0;
    size_t size = hdf5->H5Tget_size(type);
    hdf5->H5Idec_ref(type);
    return size;
}

/* Returns the kind of layout. */
static int describe_layout(const struct iotide_hdf5 *hdf5, iotide_hid dataset, uint64_t *counters)
{
    iotide_hid creation = hdf5->H5Dget_create_plist(dataset);
    if (creation < 0)
        return -1;
    uint64_t chunk[IOTIDE_HDF5_MOST_DIMENSIONS];
    int layout = hdf5->H5Pget_layout(creation);
    int rank = layout == LAYOUT_CHUNKED
                   ? hdf5->H5Pget_chunk(creation, IOTIDE_HDF5_MOST_DIMENSIONS, chunk)
                   : 0;
    for (int i = 0; i < IOTIDE_SHAPE_DIMENSIONS; i++)
        counters[IOTIDE_H5D_CHUNK_SIZE_D1 + i] = i < rank ? chunk[rank - 1 - i] : 0;
    hdf5->H5Idec_ref(creation);
    return layout;
}

static void describe_space(const struct iotide_hdf5 *hdf5, iotide_hid space, uint64_t *counters)
{
    counters[IOTIDE_H5D_DATASPACE_NDIMS] = (uint64_t)hdf5->H5Sget_simple_extent_ndims(space);
    counters[IOTIDE_H5D_DATASPACE_NPOINTS] = (uint64_t)hdf5->H5Sget_simple_extent_npoints(space);
}

static void publish(const struct iotide_call *timed, const struct iotide_hdf5_handle *handle,
                    const uint64_t *facts, bool has_name)
{
    if (handle->object <= IOTIDE_FILE_OTHER)
        return;
    struct iotide_journal_record *record =
        iotide_record(timed->recorder, timed->slot, handle->object, IOTIDE_LAYER_H5D);
    uint64_t *counters = iotide_own_counters(timed, record, IOTIDE_H5D_COUNT);
    bool is_one = iotide_is_one_dataset(timed, record);
    counters[IOTIDE_H5D_FILE_REC_ID] = is_one ? handle->file : 0;
    for (int i = IOTIDE_H5D_DATASPACE_NDIMS; i <= IOTIDE_H5D_CHUNK_SIZE_D5; i++)
        counters[i] = is_one && has_name ? facts[i] : UINT64_MAX;
}

static struct iotide_hdf5_handle describe_dataset(struct iotide_hdf5_call *call, iotide_hid id,
                                                  enum iotide_hdf5_open_kind how)
{
    const struct iotide_hdf5 *hdf5 = call->hdf5;
    uint64_t facts[IOTIDE_H5D_COUNT];
    memset(facts, 0xff, sizeof facts);
    struct iotide_hdf5_handle handle = {
        .layer = IOTIDE_LAYER_H5D,
        .file = iotide_hdf5_file_of(call, id),
        .element_size = facts[IOTIDE_H5D_DATATYPE_SIZE] = element_size(hdf5, id),
        .virtual_points = -1,
        .is_virtual = describe_layout(hdf5, id, facts) == LAYOUT_VIRTUAL,
        .is_anonymous = how == IOTIDE_HDF5_ANONYMOUS,
    };
    handle.object = call->timed.file = object_of(call, id, handle.file, how);
    /* Asking for a virtual dataset's extent opens its sources, and may change the extent. */
    iotide_hid space = handle.is_virtual ? -1 : hdf5->H5Dget_space(id);
    if (space >= 0) {
        describe_space(hdf5, space, facts);
        hdf5->H5Idec_ref(space);
    }
    publish(&call->timed, &handle, facts, how != IOTIDE_HDF5_BY_REFERENCE);
    iotide_hdf5_keep(hdf5, id, &handle);
    return handle;
}

void iotide_hdf5_end_open(struct iotide_hdf5_call *call, enum iotide_hdf5_open_kind how,
                          iotide_hid result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    if (result >= 0 && call->hdf5->H5Iget_type(result) == TYPE_DATASET) {
        describe_dataset(call, result, how);
        struct iotide_journal_record *record = iotide_count_call(&call->timed, IOTIDE_KIND_OPEN, 0);
        iotide_own_counters(&call->timed, record, IOTIDE_H5D_COUNT)[IOTIDE_H5D_USE_DEPRECATED] |=
            how == IOTIDE_HDF5_DEPRECATED;
    } else if (result >= 0) {
        call->timed.file = iotide_hdf5_file_of(call, result); /* a group or type: only busy time */
    }
    iotide_call_finish(&call->timed);
}

/* h5py stores an array by writing an anonymous dataset and then linking it. */
void iotide_hdf5_end_link(struct iotide_hdf5_call *call, iotide_hid object, int result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    struct iotide_hdf5_handle handle;
    if (result >= 0 && iotide_hdf5_find(call->hdf5, object, &handle) && handle.is_anonymous) {
        iotide_ref named = object_of(call, object, handle.file, IOTIDE_HDF5_BY_NAME);
        iotide_dataset_rename(call->timed.recorder, handle.object, named);
        handle.object = named;
        handle.is_anonymous = false;
        iotide_hdf5_keep(call->hdf5, object, &handle);
    }
    iotide_call_finish(&call->timed);
}

void iotide_hdf5_note_extent(const struct iotide_hdf5_call *call, iotide_hid dataset,
                             iotide_hid space)
{
    struct iotide_hdf5_handle handle;
    if (space >= 0 && iotide_hdf5_find(call->hdf5, dataset, &handle) && handle.is_virtual) {
        handle.virtual_points = call->hdf5->H5Sget_simple_extent_npoints(space);
        iotide_hdf5_keep(call->hdf5, dataset, &handle);
    }
}

bool iotide_hdf5_dataset(struct iotide_hdf5_call *call, iotide_hid id, bool failed,
                         struct iotide_hdf5_handle *handle)
{
    if (!iotide_hdf5_find(call->hdf5, id, handle) || handle->layer != IOTIDE_LAYER_H5D) {
        if (failed)
            return false;
        *handle = describe_dataset(call, id, IOTIDE_HDF5_BY_NAME);
    }
    call->timed.file = handle->object;
    return handle->object > IOTIDE_FILE_OTHER;
}
