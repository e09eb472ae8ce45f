/* mpi_library.c: identifies a loaded MPI's ABI, and hooks MPI_Init() to learn the process's rank.
 *
 * The first call for a library allocates its description, and publishes that by a sequentially
 * consistent compare-and-swap. Nothing here is async-signal-safe.
 */
#include "recorder/wrap/mpi/mpi_library.h"

#include <stdlib.h>
#include <string.h>

#include "base/fixed_text.h"
#include "spool/policy.h"
#include "spool/warning.h"

IOTIDE_FAMILY(mpi, "PMPI_Comm_rank");

/* In the order of `error_classes`. */
static const int ERRNOS[IOTIDE_MPI_ERRNOS] = {EACCES, EEXIST, ENOSPC, ENOENT, EDQUOT, EROFS};
enum { CLASS_MASK = 0x7f, FIRST_FILE_CLASS = 20 };

/* Shared by Intel MPI, MVAPICH and Cray MPICH. */
static const struct iotide_mpi_abi MPICH = {.has_int_handles = true,
                                            .world = 0x44000000,
                                            .no_info = 0x1c000000,
                                            .in_place = UINTPTR_MAX,
                                            .no_status = 1,
                                            .no_process = -1,
                                            .root = -3,
                                            .sequential_mode = 256,
                                            .error_classes = {20, 25, 36, 37, 39, 40}};
/* Open MPI's handles are the addresses of variables, which find_abi() fills in. */
static const struct iotide_mpi_abi OPEN_MPI = {.in_place = 1,
                                               .no_process = -2,
                                               .root = -4,
                                               .sequential_mode = 256,
                                               .error_classes = {20, 28, 41, 42, 44, 45}};
/* The standard ABI, from MPI 5.0. */
static const struct iotide_mpi_abi STANDARD = {.world = 0x101,
                                               .no_info = 0x130,
                                               .in_place = 1,
                                               .no_process = -3,
                                               .root = -4,
                                               .sequential_mode = 64,
                                               .error_classes = {20, 28, 41, 42, 44, 45}};

/* Only symbols that the library itself defines identify it: a shim with another ABI may be linked
 * against a known MPI. */
static bool find_abi(const struct iotide_library *library, struct iotide_mpi_abi *abi)
{
    static const char STANDARD_NAME[] = "libmpi_abi.so";
    if (strncmp(iotide_base_name(library->path), STANDARD_NAME, strlen(STANDARD_NAME)) == 0) {
        *abi = STANDARD;
    } else if (iotide_elf_find(library->object, "ompi_mpi_comm_world", NULL)) {
        *abi = OPEN_MPI;
        abi->world = (mpi_arg)iotide_library_symbol(library, "ompi_mpi_comm_world");
        abi->no_info = (mpi_arg)iotide_library_symbol(library, "ompi_mpi_info_null");
    } else if (iotide_elf_find(library->object, "MPIR_Dup_fn", NULL)) {
        *abi = MPICH;
    }
    return abi->world && abi->no_info;
}

static bool find_queries(const struct iotide_library *library, struct iotide_mpi *mpi)
{
    bool all = true;
#define FIND(name, parameters)                                                   \
    all &= (mpi->name = (__typeof__(mpi->name))(uintptr_t)iotide_library_symbol( \
                library, "PMPI_" #name)) != NULL;
    IOTIDE_MPI_QUERIES(FIND)
    return all;
}

static void warn_unknown_mpi(void)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (!recorder)
        return;
    recorder->journal->unknown_mpi = true;
    if (iotide_may_warn(recorder->recording))
        iotide_warn(IOTIDE_UNKNOWN_MPI_STR);
}

const struct iotide_mpi *iotide_mpi_of(struct iotide_library *library)
{
    static char unknown;
    void *state = library->state;
    if (iotide_unlikely(!state)) {
        struct iotide_mpi *mpi = calloc(1, sizeof *mpi);
        if (!mpi)
            return NULL;
        bool is_known = find_abi(library, &mpi->abi) && find_queries(library, mpi);
        if (!is_known)
            warn_unknown_mpi();
        atomic_compare_exchange_strong(&library->state, &state, is_known ? (void *)mpi : &unknown);
        if ((state = library->state) != mpi)
            free(mpi);
    }
    return state == &unknown ? NULL : state;
}

int iotide_mpi_errno(const struct iotide_mpi *mpi, int result)
{
    int class = result & CLASS_MASK;
    for (size_t i = 0; result && i < IOTIDE_MPI_ERRNOS; i++)
        if (class == mpi->abi.error_classes[i])
            return ERRNOS[i];
    return !result ? 0 : class < FIRST_FILE_CLASS ? EINVAL : EIO;
}

uint64_t iotide_mpi_bytes(const struct iotide_mpi *mpi, int64_t count, mpi_arg type)
{
    int64_t size = 0;
    if (count > 0)
        mpi->Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static int initialised(struct iotide_library *library, int result)
{
    struct iotide_recorder *recorder = iotide_recorder();
    const struct iotide_mpi *mpi = recorder && !result ? iotide_mpi_of(library) : NULL;
    int rank = 0, size = 0;
    if (!mpi || recorder->shares_journal || mpi->Comm_rank(mpi->abi.world, &rank) ||
        mpi->Comm_size(mpi->abi.world, &size))
        return result;
    /* Under a launcher that is not MPI's, such as torchrun, each process is a world of one. */
    if (size > 1 || recorder->journal->rank < 0) {
        recorder->journal->rank = rank;
        recorder->journal->launch_size = size;
        recorder->tracing =
            recorder->traces_scope || iotide_traces_rank(&recorder->recording->settings, rank);
    }
    iotide_mpi_communication_start(rank);
    return result;
}

IOTIDE_MPI(Init, (int *count, char ***argv))
{
    struct iotide_import import = iotide_import();
    return initialised(import.library, IOTIDE_IMPORTED(import, MPI_Init)(count, argv));
}

IOTIDE_MPI(Init_thread, (int *count, char ***argv, int required, int *provided))
{
    struct iotide_import import = iotide_import();
    return initialised(import.library,
                       IOTIDE_IMPORTED(import, MPI_Init_thread)(count, argv, required, provided));
}
