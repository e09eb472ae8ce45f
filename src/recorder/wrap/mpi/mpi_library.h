/* mpi_library.h: a loaded MPI library, declared without mpi.h.
 *
 * Every argument of a hooked function is held as a pointer-sized integer, though MPICH's handles
 * are ints. The recorder queries MPI only about arguments that a successful call has accepted,
 * since a bad one would invoke the program's error handler.
 */
#ifndef IOTIDE_RECORDER_WRAP_MPI_MPI_LIBRARY_H
#define IOTIDE_RECORDER_WRAP_MPI_MPI_LIBRARY_H

#include "recorder/track/got/word_arguments.h"
#include "recorder/wrap/library/library_call.h"
#include "schema/mpi_calls.h"
#include "schema/own_counters.h"

typedef uintptr_t mpi_arg;

enum { IOTIDE_MPI_ERRNOS = 6 };

/* What differs between the binary interfaces. */
struct iotide_mpi_abi {
    bool has_int_handles;
    mpi_arg world, no_info, in_place, no_status;
    int no_process, root, sequential_mode;
    uint8_t error_classes[IOTIDE_MPI_ERRNOS];
};

/* X(function, parameters) */
#define IOTIDE_MPI_QUERIES(X)                           \
    X(Comm_rank, (mpi_arg, int *))                      \
    X(Comm_size, (mpi_arg, int *))                      \
    X(Comm_remote_size, (mpi_arg, int *))               \
    X(Comm_test_inter, (mpi_arg, int *))                \
    X(Get_count, (mpi_arg, mpi_arg, int *))             \
    X(Type_size_x, (mpi_arg, int64_t *))                \
    X(Type_get_extent, (mpi_arg, int64_t *, int64_t *)) \
    X(File_get_position, (mpi_arg, int64_t *))          \
    X(File_get_byte_offset, (mpi_arg, int64_t, int64_t *))

#define IOTIDE_MPI_QUERY_FIELD(name, parameters) int(*name) parameters;
struct iotide_mpi {
    struct iotide_mpi_abi abi;
    IOTIDE_MPI_QUERIES(IOTIDE_MPI_QUERY_FIELD)
};

/* NULL, after one warning, for an MPI of no known kind. */
const struct iotide_mpi *iotide_mpi_of(struct iotide_library *library);
/* The nearest errno to a function's result; 0 for success. */
int iotide_mpi_errno(const struct iotide_mpi *mpi, int result);
/* Returns the size of `count` items. `type` is not used unless `count` is above 0. */
uint64_t iotide_mpi_bytes(const struct iotide_mpi *mpi, int64_t count, mpi_arg type);

static inline bool iotide_mpi_is_same(const struct iotide_mpi *mpi, mpi_arg a, mpi_arg b)
{
    return mpi->abi.has_int_handles ? (uint32_t)a == (uint32_t)b : a == b;
}

/* The functions whose names end in _c take large counts. */
static inline int64_t iotide_mpi_count(mpi_arg arg, bool is_large)
{
    return is_large ? (int64_t)arg : (int)arg;
}

/* Fortran's bindings and other tools call the PMPI_ name. */
#define IOTIDE_MPI(name, parameters)                     \
    IOTIDE_GOT_HOOK_ALIAS(mpi, PMPI_##name, MPI_##name); \
    IOTIDE_GOT_HOOK(mpi, int, MPI_##name, parameters)

/* mpi_regions.c. The begin returns whether it began a region; pass that to the end, which returns
 * `result`. */
bool iotide_mpi_region_begin(const char *name);
int iotide_mpi_region_end(bool is_region, int result);

/* Defines a hook that passes its arguments to `handler(import, args, ...)` if `wanted` holds. */
#define IOTIDE_MPI_BY_ARGS(name, count, wanted, handler, ...)                                   \
    IOTIDE_MPI(name, (IOTIDE_WORDS_##count(mpi_arg)))                                           \
    {                                                                                           \
        struct iotide_import import = iotide_import();                                          \
        bool is_wanted = (wanted), is_region = iotide_mpi_region_begin("MPI_" #name);           \
        if (!is_wanted && !is_region)                                                           \
            return IOTIDE_IMPORTED(import, MPI_##name)(IOTIDE_WORDS_##count());                 \
        mpi_arg args[IOTIDE_MOST_WORDS] = {IOTIDE_WORDS_##count()};                             \
        return iotide_mpi_region_end(is_region, is_wanted ? handler(&import, args, __VA_ARGS__) \
                                                          : iotide_forward(&import, args));     \
    }

/* mpi_communication.c. Creates the rank's record, and on rank 0 the job's, even if the rank never
 * communicates. */
void iotide_mpi_communication_start(int rank);

#endif
