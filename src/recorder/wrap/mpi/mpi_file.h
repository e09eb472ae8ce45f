/* mpi_file.h: what mpi_file.c and mpi_transfer.c share: an MPI file handle, and a call on one. */
#ifndef IOTIDE_RECORDER_WRAP_MPI_MPI_FILE_H
#define IOTIDE_RECORDER_WRAP_MPI_MPI_FILE_H

#include "recorder/wrap/mpi/mpi_library.h"

struct iotide_mpi_file {
    iotide_ref object;
    bool is_sequential;
    bool has_offsets; /* safe to query: some MPIs divide by zero on an empty view */
};

struct iotide_mpi_call {
    struct iotide_call call;
    const struct iotide_mpi *mpi;
    struct iotide_mpi_file file;
};

/* Finds the handle's file without beginning the call. Returns false for an unknown handle. */
bool iotide_mpi_find_file(struct iotide_mpi_call *on, const struct iotide_import *import,
                          mpi_arg handle);

static inline void iotide_mpi_begin(struct iotide_mpi_call *on)
{
    iotide_library_begin(&on->call, IOTIDE_LAYER_MPIIO);
    on->call.file = on->file.object;
}

static inline uint64_t *iotide_mpiio_counters(const struct iotide_call *call,
                                              struct iotide_journal_record *record)
{
    return iotide_own_counters(call, record, IOTIDE_MPIIO_COUNT);
}

#define IOTIDE_MPIIO(name, count, handler, ...) \
    IOTIDE_MPI_BY_ARGS(name, count, iotide_records_layer(IOTIDE_LAYER_MPIIO), handler, __VA_ARGS__)

/* Strips a ROMIO driver prefix, as in "lustre:/a/b", unless a file of that literal name exists:
 * Open MPI's own I/O does not interpret prefixes. */
const char *iotide_mpi_without_driver(const char *name);

#endif
