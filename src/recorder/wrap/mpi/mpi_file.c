/* mpi_file.c: GOT hooks for MPI-IO's metadata calls, counted under MPIIO. The hooks lock and
 * allocate (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/wrap/mpi/mpi_file.h"

#include <unistd.h>

#include "base/sys.h"
#include "recorder/count/metadata_inline.h"
#include "recorder/wrap/library/handles.h"

bool iotide_mpi_find_file(struct iotide_mpi_call *on, const struct iotide_import *import,
                          mpi_arg handle)
{
    on->mpi = iotide_mpi_of(import->library);
    return on->mpi && iotide_handle_get(on->mpi, handle, &on->file, sizeof on->file);
}

const char *iotide_mpi_without_driver(const char *name)
{
    static const char DRIVERS[][10] = {"ufs:",   "nfs:",  "xfs:", "lustre:", "gpfs:",   "panfs:",
                                       "pvfs2:", "daos:", "ime:", "testfs:", "quobyte:"};
    for (size_t i = 0; name && i < IOTIDE_COUNT_OF(DRIVERS); i++)
        if (strncmp(name, DRIVERS[i], strlen(DRIVERS[i])) == 0 &&
            iotide_sys(SYS_faccessat, AT_FDCWD, name, F_OK) < 0)
            return name + strlen(DRIVERS[i]);
    return name;
}

static void count_open(const struct iotide_call *call, struct iotide_journal_record *record,
                       const struct iotide_mpi *mpi, const mpi_arg *args)
{
    enum { COMM, NAME, MODE, INFO, HANDLE };
    uint64_t *counters = iotide_mpiio_counters(call, record);
    int size = 0, mode = (int)args[MODE];
    mpi->Comm_size(args[COMM], &size);
    counters[size == 1 ? IOTIDE_MPIIO_INDEP_OPENS : IOTIDE_MPIIO_COLL_OPENS]++;
    counters[IOTIDE_MPIIO_HINTS] += !iotide_mpi_is_same(mpi, args[INFO], mpi->abi.no_info);
    counters[IOTIDE_MPIIO_MODE] = (unsigned)mode;
    bool is_sequential = mode & mpi->abi.sequential_mode;
    struct iotide_mpi_file file = {call->file, is_sequential, !is_sequential};
    iotide_handle_put(mpi, *(const mpi_arg *)args[HANDLE], &file, sizeof file);
}

static int on_name(const struct iotide_import *import, const mpi_arg *args, size_t name_at,
                   enum iotide_kind kind)
{
    const struct iotide_mpi *mpi = iotide_mpi_of(import->library);
    if (!mpi)
        return iotide_forward(import, args);
    struct iotide_call call;
    iotide_library_begin(&call, IOTIDE_LAYER_MPIIO);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&call))
        return result;
    call.file =
        iotide_object_for_path(&call, iotide_mpi_without_driver((const char *)args[name_at]));
    struct iotide_journal_record *record =
        iotide_count_call(&call, kind, iotide_mpi_errno(mpi, result));
    if (kind == IOTIDE_KIND_OPEN && !result)
        count_open(&call, record, mpi, args);
    iotide_call_finish(&call);
    return result;
}

static int on_handle(const struct iotide_import *import, const mpi_arg *args, enum iotide_kind kind)
{
    struct iotide_mpi_call on;
    bool closes = kind == IOTIDE_KIND_CLOSE; /* MPI_File_close takes the handle's address */
    mpi_arg handle = closes && args[0] ? *(const mpi_arg *)args[0] : args[0];
    if (!iotide_mpi_find_file(&on, import, handle))
        return iotide_forward(import, args);
    /* Forget the handle before the close, after which another thread may be given the same one. */
    if (closes)
        iotide_handle_forget(on.mpi, handle);
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&on.call))
        return result;
    struct iotide_journal_record *record =
        iotide_count_call(&on.call, kind, iotide_mpi_errno(on.mpi, result));
    if (kind == IOTIDE_KIND_FSYNC)
        iotide_mpiio_counters(&on.call, record)[IOTIDE_MPIIO_SYNCS]++;
    iotide_call_finish(&on.call);
    return result;
}

static bool is_nonempty_type(const struct iotide_mpi *mpi, mpi_arg type)
{
    int64_t start = 0, extent = 0;
    mpi->Type_get_extent(type, &start, &extent);
    return extent > 0 && iotide_mpi_bytes(mpi, 1, type) > 0;
}

/* A new view resets the file pointers, so the trace shows it as a seek. */
static int set_view(const struct iotide_import *import, const mpi_arg *args, enum iotide_kind kind)
{
    enum { HANDLE, DISPLACEMENT, ELEMENT, PATTERN, REPRESENTATION, INFO };
    struct iotide_mpi_call on;
    if (!iotide_mpi_find_file(&on, import, args[HANDLE]))
        return iotide_forward(import, args);
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&on.call))
        return result;
    struct iotide_journal_record *record = iotide_call_record(&on.call, false);
    if (iotide_count_time_in(&on.call, record, kind, iotide_mpi_errno(on.mpi, result))) {
        uint64_t *counters = iotide_mpiio_counters(&on.call, record);
        counters[IOTIDE_MPIIO_VIEWS]++;
        counters[IOTIDE_MPIIO_HINTS] +=
            !iotide_mpi_is_same(on.mpi, args[INFO], on.mpi->abi.no_info);
    }
    on.file.has_offsets = !result && !on.file.is_sequential &&
                          is_nonempty_type(on.mpi, args[ELEMENT]) &&
                          is_nonempty_type(on.mpi, args[PATTERN]);
    iotide_handle_put(on.mpi, args[HANDLE], &on.file, sizeof on.file);
    iotide_call_finish(&on.call);
    return result;
}

IOTIDE_MPIIO(File_open, 5, on_name, 1, IOTIDE_KIND_OPEN)
IOTIDE_MPIIO(File_delete, 2, on_name, 0, IOTIDE_KIND_UNLINK)
IOTIDE_MPIIO(File_close, 1, on_handle, IOTIDE_KIND_CLOSE)
IOTIDE_MPIIO(File_sync, 1, on_handle, IOTIDE_KIND_FSYNC)
IOTIDE_MPIIO(File_seek, 3, on_handle, IOTIDE_KIND_SEEK)
IOTIDE_MPIIO(File_seek_shared, 3, on_handle, IOTIDE_KIND_SEEK)
IOTIDE_MPIIO(File_set_size, 2, on_handle, IOTIDE_KIND_TRUNCATE)
IOTIDE_MPIIO(File_preallocate, 2, on_handle, IOTIDE_KIND_FALLOCATE)
IOTIDE_MPIIO(File_set_view, 6, set_view, IOTIDE_KIND_SEEK)
