/* mpi_layers.c: the names of the words that mpi_calls.h lays out. */
#include "base/error.h"
#include "schema/library_layers.h"
#include "schema/mpi_calls.h"

#define NAME(name) #name,
static const char *const MPIIO[] = {IOTIDE_MPIIO_COUNTERS(NAME)};

const struct iotide_library_layer iotide_library_layer_mpiio = {
    .layer = IOTIDE_LAYER_MPIIO,
    .moves_data = true,
    .kinds = 1 << IOTIDE_KIND_CLOSE | 1 << IOTIDE_KIND_SEEK | 1 << IOTIDE_KIND_TRUNCATE |
             1 << IOTIDE_KIND_FALLOCATE | 1 << IOTIDE_KIND_UNLINK,
    .counters = MPIIO,
    .counter_count = IOTIDE_MPIIO_COUNT};

/* clang-format off */
#define BIN(function, suffix, limit) function "_MSG_SIZE_AGG_" suffix,
#define PLAIN(id, ...) #id "_CALL_COUNT", #id "_TOTAL_TIME", #id "_MIN_TIME", #id "_MAX_TIME",
#define MESSAGE(id, ...) PLAIN(id, 0) #id "_TOTAL_BYTES", IOTIDE_MESSAGE_BINS(BIN, #id)
static const char *const APMPI[] = {
    IOTIDE_MPI_MESSAGE_CALLS(MESSAGE) IOTIDE_MPI_PLAIN_CALLS(PLAIN) "TOTAL_COMM_TIME", "IS_SUMMARY"};
/* clang-format on */
_Static_assert(IOTIDE_COUNT_OF(APMPI) == IOTIDE_APMPI_COUNT, "every word has a name");
_Static_assert(IOTIDE_COUNT_OF(APMPI) <= IOTIDE_MOST_OWN_COUNTERS, "the collector has room");

const struct iotide_library_layer iotide_library_layer_apmpi = {
    .layer = IOTIDE_LAYER_APMPI, .counters = APMPI, .counter_count = IOTIDE_APMPI_COUNT};
