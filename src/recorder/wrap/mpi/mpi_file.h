/* mpi_file.h: a call on an MPI file handle. */
#ifndef IOTIDE_RECORDER_WRAP_MPI_MPI_FILE_H
#define IOTIDE_RECORDER_WRAP_MPI_MPI_FILE_H

#include "recorder/wrap/mpi/mpi_library.h"

struct iotide_mpi_file {
    iotide_ref object;
    bool is_sequential;
    bool has_offsets; /* MPI may be asked for them: with an empty view some divide by zero */
};

struct iotide_mpi_call {
    struct iotide_call call;
    const struct iotide_mpi *mpi;
    struct iotide_mpi_file file;
};

/* Finds the file, and does not begin the call. False if the handle is not one that was seen. */
bool iotide_mpi_find_file(struct iotide_mpi_call *on, const struct iotide_import *import,
                          mpi_word handle);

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
    IOTIDE_MPI_BY_WORDS(name, count, iotide_records_layer(IOTIDE_LAYER_MPIIO), handler, __VA_ARGS__)

/* ROMIO takes "lustre:/a/b" to name a driver. Open MPI's own I/O takes it as it stands. */
const char *iotide_mpi_without_driver(const char *name);

#endif
