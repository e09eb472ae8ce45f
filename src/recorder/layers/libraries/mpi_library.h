/* mpi_library.h: a loaded MPI, known without its header.
 *
 * Every argument of a wrapped function is an integer or a pointer, so each travels as one word.
 * Where it is really an int, as MPICH's handles are, the upper half of the word is rubbish.
 * MPI is asked only about arguments that a successful call has vouched for, since a bad one would
 * reach the program's error handler.
 */
#ifndef IOTIDE_RECORDER_LAYERS_MPI_LIBRARY_H
#define IOTIDE_RECORDER_LAYERS_MPI_LIBRARY_H

#include "recorder/foreign/foreign.h"
#include "recorder/foreign/library_call.h"
#include "schema/mpi_calls.h"

typedef uintptr_t mpi_word;

enum { IOTIDE_MPI_MOST_WORDS = 12, IOTIDE_MPI_ERRNOS = 6 };

/* What differs between the binary interfaces. */
struct iotide_mpi_abi {
    bool has_int_handles;
    mpi_word world, no_info, in_place, no_status;
    int no_process, root, sequential_mode;
    uint8_t error_classes[IOTIDE_MPI_ERRNOS];
};

/* X(function, parameters) */
#define IOTIDE_MPI_QUERIES(X)                            \
    X(Comm_rank, (mpi_word, int *))                      \
    X(Comm_size, (mpi_word, int *))                      \
    X(Comm_remote_size, (mpi_word, int *))               \
    X(Comm_test_inter, (mpi_word, int *))                \
    X(Get_count, (mpi_word, mpi_word, int *))            \
    X(Type_size_x, (mpi_word, int64_t *))                \
    X(Type_get_extent, (mpi_word, int64_t *, int64_t *)) \
    X(File_get_position, (mpi_word, int64_t *))          \
    X(File_get_byte_offset, (mpi_word, int64_t, int64_t *))

#define IOTIDE_MPI_QUERY_FIELD(name, parameters) int(*name) parameters;
struct iotide_mpi {
    struct iotide_mpi_abi abi;
    IOTIDE_MPI_QUERIES(IOTIDE_MPI_QUERY_FIELD)
};

/* NULL, after one warning, for an MPI of no known kind. */
const struct iotide_mpi *iotide_mpi_of(struct iotide_library *library);
/* The nearest errno to a function's result; 0 for success. */
int iotide_mpi_errno(const struct iotide_mpi *mpi, int result);
/* `type` is not looked at unless `count` is above 0. */
uint64_t iotide_mpi_bytes(const struct iotide_mpi *mpi, int64_t count, mpi_word type);

static inline bool iotide_mpi_is_same(const struct iotide_mpi *mpi, mpi_word a, mpi_word b)
{
    return mpi->abi.has_int_handles ? (uint32_t)a == (uint32_t)b : a == b;
}

/* The functions whose names end in _c take large counts. */
static inline int64_t iotide_mpi_count(mpi_word word, bool is_large)
{
    return is_large ? (int64_t)word : (int)word;
}

#define MPI_WORDS_1(type) type w0
#define MPI_WORDS_2(type) MPI_WORDS_1(type), type w1
#define MPI_WORDS_3(type) MPI_WORDS_2(type), type w2
#define MPI_WORDS_4(type) MPI_WORDS_3(type), type w3
#define MPI_WORDS_5(type) MPI_WORDS_4(type), type w4
#define MPI_WORDS_6(type) MPI_WORDS_5(type), type w5
#define MPI_WORDS_7(type) MPI_WORDS_6(type), type w6
#define MPI_WORDS_8(type) MPI_WORDS_7(type), type w7
#define MPI_WORDS_9(type) MPI_WORDS_8(type), type w8
#define MPI_WORDS_10(type) MPI_WORDS_9(type), type w9
#define MPI_WORDS_12(type) MPI_WORDS_10(type), type w10, type w11

/* Calls the real function, which takes no notice of the words beyond its own. */
static inline int iotide_mpi_forward(const struct iotide_import *import, const mpi_word *w)
{
    return ((int (*)(MPI_WORDS_12(mpi_word)))import->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6],
                                                           w[7], w[8], w[9], w[10], w[11]);
}

/* Fortran's bindings and other tools call the PMPI_ name. */
#define IOTIDE_MPI(name, parameters)                    \
    IOTIDE_FOREIGN_ALIAS(mpi, PMPI_##name, MPI_##name); \
    IOTIDE_FOREIGN(mpi, int, MPI_##name, parameters)

/* Hands the arguments to `handler(import, words, ...)`, if `wanted` holds. */
#define IOTIDE_MPI_BY_WORDS(name, count, wanted, handler, ...)                          \
    IOTIDE_MPI(name, (MPI_WORDS_##count(mpi_word)))                                     \
    {                                                                                   \
        struct iotide_import import = iotide_import();                                  \
        if (!(wanted))                                                                  \
            return IOTIDE_IMPORTED(import, MPI_##name)(MPI_WORDS_##count());            \
        return handler(&import, (mpi_word[IOTIDE_MPI_MOST_WORDS]){MPI_WORDS_##count()}, \
                       __VA_ARGS__);                                                    \
    }

IOTIDE_INLINE bool iotide_records_layer(enum iotide_layer layer)
{
    const struct iotide_recorder *recorder = iotide_recorder();
    return recorder && recorder->layers >> layer & 1;
}

/* mpi_communication.c: gives the rank its row, and rank 0 the job's, even if it never talks. */
void iotide_mpi_communication_start(int rank);

#endif
