/* hdf5_transfers.c: counts a dataset's reads and writes under H5D, with their size, selection and
 * shape. It calls HDF5, by the rules in hdf5.h, and locks and allocates (library/handles.h).
 */
#include "recorder/wrap/hdf5/hdf5.h"

/* H5S_ALL, H5S_BLOCK and H5S_PLIST, which may replace a dataspace id. Actual ids are far larger. */
enum { SPACE_ALL, SPACE_BLOCK, SPACE_IN_PROPERTIES };
enum { SELECTS_POINTS = 1, SELECTS_HYPERSLABS = 2, TRANSFER_COLLECTIVE = 1, NO_COUNTER = -1 };

static int64_t points_of_extent(const struct iotide_hdf5 *hdf5, iotide_hid dataset)
{
    iotide_hid space = hdf5->H5Dget_space(dataset);
    if (space < 0)
        return 0;
    int64_t points = hdf5->H5Sget_simple_extent_npoints(space);
    hdf5->H5Idec_ref(space);
    return points;
}

/* No public call gives back a selection that was put in a property list. */
static int64_t points_in_properties(const struct iotide_hdf5 *hdf5, iotide_hid properties)
{
    static const char NAME[] = "dset_io_selection";
    void *selection = NULL;
    if (properties != IOTIDE_HDF5_DEFAULT && hdf5->H5S_get_select_npoints &&
        hdf5->H5Pexist(properties, NAME) > 0)
        hdf5->H5Pget(properties, NAME, &selection);
    return selection ? (int64_t)hdf5->H5S_get_select_npoints(selection) : 0;
}

/* The file and memory dataspaces select equally many elements, so either gives the count. */
static int64_t points_transferred(const struct iotide_hdf5 *hdf5,
                                  const struct iotide_hdf5_transfer *transfer, size_t index,
                                  const struct iotide_hdf5_handle *handle)
{
    iotide_hid in_file = transfer->file_spaces[index], in_memory = transfer->memory_spaces[index];
    if (in_file > SPACE_IN_PROPERTIES)
        return hdf5->H5Sget_select_npoints(in_file);
    if (in_memory > SPACE_IN_PROPERTIES)
        return hdf5->H5Sget_select_npoints(in_memory);
    if (in_file == SPACE_IN_PROPERTIES)
        return points_in_properties(hdf5, transfer->properties);
    return handle->virtual_points >= 0 ? handle->virtual_points
                                       : points_of_extent(hdf5, transfer->datasets[index]);
}

/* Returns the counter for this kind of selection. As in Darshan, the first dimension is D5. */
static int describe_selection(const struct iotide_hdf5 *hdf5, iotide_hid space,
                              struct iotide_access_shape *shape)
{
    int kind = space > SPACE_IN_PROPERTIES ? hdf5->H5Sget_select_type(space) : 0;
    if (kind != SELECTS_HYPERSLABS)
        return kind == SELECTS_POINTS ? IOTIDE_H5D_POINT_SELECTS : NO_COUNTER;
    if (hdf5->H5Sis_regular_hyperslab(space) <= 0)
        return IOTIDE_H5D_IRREGULAR_HYPERSLAB_SELECTS;
    uint64_t stride[IOTIDE_HDF5_MOST_DIMENSIONS] = {0}, count[IOTIDE_HDF5_MOST_DIMENSIONS] = {0},
             block[IOTIDE_HDF5_MOST_DIMENSIONS] = {0};
    hdf5->H5Sget_regular_hyperslab(space, NULL, stride, count, block);
    for (int i = 0; i < IOTIDE_SHAPE_DIMENSIONS; i++) {
        shape->lengths[IOTIDE_SHAPE_DIMENSIONS - 1 - i] = count[i] * block[i];
        shape->strides[IOTIDE_SHAPE_DIMENSIONS - 1 - i] = stride[i];
    }
    return IOTIDE_H5D_REGULAR_HYPERSLAB_SELECTS;
}

static bool is_collective(const struct iotide_hdf5 *hdf5, iotide_hid properties)
{
    int mode = 0;
    return properties != IOTIDE_HDF5_DEFAULT && hdf5->H5Pget_dxpl_mpio &&
           hdf5->H5Pget_dxpl_mpio(properties, &mode) >= 0 && mode == TRANSFER_COLLECTIVE;
}

static void count_dataset(struct iotide_hdf5_call *call, enum iotide_kind direction,
                          const struct iotide_hdf5_transfer *transfer, size_t index, bool failed)
{
    struct iotide_hdf5_handle handle;
    if (!iotide_hdf5_dataset(call, transfer->datasets[index], failed, &handle))
        return;
    struct iotide_call share = iotide_call_share(&call->timed, index, transfer->count);
    struct iotide_access_shape shape = {0};
    if (failed) {
        iotide_count_shaped(&share, direction, &shape, true);
        return;
    }
    int64_t points = points_transferred(call->hdf5, transfer, index, &handle);
    shape.bytes = points > 0 ? (uint64_t)points * handle.element_size : 0;
    int selects = describe_selection(call->hdf5, transfer->file_spaces[index], &shape);
    uint64_t *counters = iotide_own_counters(
        &share, iotide_count_shaped(&share, direction, &shape, false), IOTIDE_H5D_COUNT);
    if (selects != NO_COUNTER)
        counters[selects]++;
    counters[IOTIDE_H5D_USE_MPIIO_COLLECTIVE] |= is_collective(call->hdf5, transfer->properties);
}

void iotide_hdf5_end_transfer(struct iotide_hdf5_call *call, enum iotide_kind direction,
                              const struct iotide_hdf5_transfer *transfer, int result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    for (size_t i = 0; transfer->datasets && i < transfer->count; i++)
        count_dataset(call, direction, transfer, i, result < 0);
    iotide_call_finish(&call->timed);
}

void iotide_hdf5_end_chunk_write(struct iotide_hdf5_call *call, iotide_hid dataset, size_t size,
                                 int result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    struct iotide_hdf5_handle handle;
    if (iotide_hdf5_dataset(call, dataset, result < 0, &handle))
        iotide_count_shaped(&call->timed, IOTIDE_KIND_WRITE,
                            &(struct iotide_access_shape){.bytes = size}, result < 0);
    iotide_call_finish(&call->timed);
}

void iotide_hdf5_end_chunk_read(struct iotide_hdf5_call *call, iotide_hid dataset,
                                const uint64_t *offset, size_t capacity, int result)
{
    if (!iotide_call_stop(&call->timed))
        return;
    struct iotide_hdf5_handle handle;
    struct iotide_access_shape shape = {0};
    if (capacity && iotide_hdf5_dataset(call, dataset, result < 0, &handle)) {
        if (result >= 0 && call->hdf5->H5Dget_chunk_storage_size)
            call->hdf5->H5Dget_chunk_storage_size(dataset, offset, &shape.bytes);
        if (shape.bytes <= capacity)
            iotide_count_shaped(&call->timed, IOTIDE_KIND_READ, &shape, result < 0);
    }
    iotide_call_finish(&call->timed);
}
