/* hdf5.h: the layers H5F and H5D, for HDF5 1.10 and later, declared without HDF5's headers.
 *
 * Almost any HDF5 call clears the error stack, and a call that fails prints to stderr. The recorder
 * therefore queries HDF5 only after the program's call has succeeded, and only about ids that the
 * call accepted. The iotide_hdf5_end_* functions may change errno; the hooks in hdf5.c restore it.
 */
#ifndef IOTIDE_RECORDER_WRAP_HDF5_HDF5_H
#define IOTIDE_RECORDER_WRAP_HDF5_HDF5_H

#include <sys/types.h>

#include "recorder/wrap/library/dataset.h"
#include "schema/own_counters.h"

typedef int64_t iotide_hid;

enum { IOTIDE_HDF5_DEFAULT = 0, IOTIDE_HDF5_MOST_DIMENSIONS = 32 };

/* X(result, name, parameters). The functions from H5FDdriver_query on are optional. */
/* H5S_get_select_npoints, with the underscore, is HDF5's internal function. */
#define IOTIDE_HDF5_FUNCTIONS(X)                                                                   \
    X(iotide_hid, H5Dget_create_plist, (iotide_hid))                                               \
    X(iotide_hid, H5Dget_space, (iotide_hid))                                                      \
    X(iotide_hid, H5Dget_type, (iotide_hid))                                                       \
    X(ssize_t, H5Fget_name, (iotide_hid, char *, size_t))                                          \
    X(int, H5Idec_ref, (iotide_hid))                                                               \
    X(iotide_hid, H5Iget_file_id, (iotide_hid))                                                    \
    X(ssize_t, H5Iget_name, (iotide_hid, char *, size_t))                                          \
    X(int, H5Iget_type, (iotide_hid))                                                              \
    X(int, H5Iis_valid, (iotide_hid))                                                              \
    X(int, H5Pexist, (iotide_hid, const char *))                                                   \
    X(int, H5Pget, (iotide_hid, const char *, void *))                                             \
    X(int, H5Pget_chunk, (iotide_hid, int, uint64_t *))                                            \
    X(iotide_hid, H5Pget_driver, (iotide_hid))                                                     \
    X(int, H5Pget_layout, (iotide_hid))                                                            \
    X(int, H5Sget_regular_hyperslab, (iotide_hid, uint64_t *, uint64_t *, uint64_t *, uint64_t *)) \
    X(int64_t, H5Sget_select_npoints, (iotide_hid))                                                \
    X(int, H5Sget_select_type, (iotide_hid))                                                       \
    X(int, H5Sget_simple_extent_ndims, (iotide_hid))                                               \
    X(int64_t, H5Sget_simple_extent_npoints, (iotide_hid))                                         \
    X(int, H5Sis_regular_hyperslab, (iotide_hid))                                                  \
    X(size_t, H5Tget_size, (iotide_hid))                                                           \
    X(int, H5FDdriver_query, (iotide_hid, unsigned long *))                                        \
    X(iotide_hid, H5FD_mpio_init, (void))                                                          \
    X(int, H5Dget_chunk_storage_size, (iotide_hid, const uint64_t *, uint64_t *))                  \
    X(int, H5Pget_dxpl_mpio, (iotide_hid, int *))                                                  \
    X(uint64_t, H5S_get_select_npoints, (const void *))

#define IOTIDE_HDF5_FIELD(result, name, parameters) result(*name) parameters;

/* One loaded copy of HDF5. */
struct iotide_hdf5 {
    IOTIDE_HDF5_FUNCTIONS(IOTIDE_HDF5_FIELD)
    _Atomic uint32_t generation; /* incremented by H5close(), after which ids are reused */
};

/* What is known about the id of a file or dataset. */
struct iotide_hdf5_handle {
    enum iotide_layer layer;
    iotide_ref object, file;
    uint32_t generation;
    uint64_t name_hash; /* of a file that was opened by a relative name */
    uint64_t element_size;
    int64_t virtual_points; /* of a virtual dataset when the program last asked; else negative */
    bool is_virtual, is_anonymous;
};

struct iotide_hdf5_call {
    struct iotide_call timed;
    iotide_function *real;
    struct iotide_hdf5 *hdf5; /* NULL if this copy cannot be recorded */
};

/* How a dataset was reached. */
enum iotide_hdf5_open_kind {
    IOTIDE_HDF5_BY_NAME,
    IOTIDE_HDF5_DEPRECATED, /* by name, through H5Dopen1 or H5Dcreate1 */
    IOTIDE_HDF5_BY_REFERENCE,
    IOTIDE_HDF5_ANONYMOUS,
};

/* The arguments of a read or write, which may be of several datasets. */
struct iotide_hdf5_transfer {
    size_t count;
    const iotide_hid *datasets, *memory_spaces, *file_spaces;
    iotide_hid properties;
};

/* hdf5_handles.c. A hook begins with one of the next three functions; `enter` starts no timer. */
void iotide_hdf5_enter(struct iotide_hdf5_call *call);
void iotide_hdf5_begin(struct iotide_hdf5_call *call, enum iotide_layer layer);
/* Times the call, under the id's layer, only if the id is known. */
void iotide_hdf5_begin_on(struct iotide_hdf5_call *call, iotide_hid id);
bool iotide_hdf5_find(const struct iotide_hdf5 *hdf5, iotide_hid id,
                      struct iotide_hdf5_handle *handle);
void iotide_hdf5_keep(const struct iotide_hdf5 *hdf5, iotide_hid id,
                      struct iotide_hdf5_handle *handle);
void iotide_hdf5_end_close(struct iotide_hdf5_call *call, iotide_hid id, int result);

/* hdf5_files.c */
void iotide_hdf5_end_file_open(struct iotide_hdf5_call *call, const char *path, iotide_hid access,
                               iotide_hid result);
void iotide_hdf5_end_file_reopen(struct iotide_hdf5_call *call, iotide_hid result);
void iotide_hdf5_end_file_flush(struct iotide_hdf5_call *call, iotide_hid object, int result);
void iotide_hdf5_forget_name(const struct iotide_hdf5 *hdf5, uint64_t name_hash);
/* The file that holds a valid object. */
iotide_ref iotide_hdf5_file_of(const struct iotide_hdf5_call *call, iotide_hid object);

/* hdf5_datasets.c. The result of an open may be a group or a type too. */
void iotide_hdf5_end_open(struct iotide_hdf5_call *call, enum iotide_hdf5_open_kind how,
                          iotide_hid result);
void iotide_hdf5_end_link(struct iotide_hdf5_call *call, iotide_hid object, int result);
void iotide_hdf5_note_extent(const struct iotide_hdf5_call *call, iotide_hid dataset,
                             iotide_hid space);
/* Call after iotide_call_stop(). Finds the dataset to count against. If no hook saw its open, HDF5
 * is asked about it now, provided that the call succeeded. False if there is none. */
bool iotide_hdf5_dataset(struct iotide_hdf5_call *call, iotide_hid id, bool failed,
                         struct iotide_hdf5_handle *handle);

/* hdf5_transfers.c */
void iotide_hdf5_end_transfer(struct iotide_hdf5_call *call, enum iotide_kind direction,
                              const struct iotide_hdf5_transfer *transfer, int result);
void iotide_hdf5_end_chunk_write(struct iotide_hdf5_call *call, iotide_hid dataset, size_t size,
                                 int result);
/* `capacity` is the size of the buffer: a chunk that does not fit is not read. */
void iotide_hdf5_end_chunk_read(struct iotide_hdf5_call *call, iotide_hid dataset,
                                const uint64_t *offset, size_t capacity, int result);

#endif
