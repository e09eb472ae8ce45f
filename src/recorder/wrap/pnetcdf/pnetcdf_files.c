/* pnetcdf_files.c: GOT hooks for PnetCDF's file calls, counted under PNETCDF_FILE. The hooks lock
 * and allocate (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/count/records.h"
#include "recorder/wrap/library/handles.h"
#include "recorder/wrap/mpi/mpi_file.h"
#include "recorder/wrap/pnetcdf/pnetcdf.h"

IOTIDE_FAMILY_WITH_BINDINGS(pnetcdf, "ncmpi_inq_put_size");

#define NAME(name, parameters) #name "\0"

enum { NO_COUNTER = -1 };

struct pnetcdf_file {
    iotide_ref file;
    int64_t counted[2]; /* bytes, by direction */
};

static bool find(const struct iotide_pnetcdf_call *call, struct pnetcdf_file *open)
{
    return iotide_handle_get(call->pnetcdf, (uint64_t)call->ncid, open, sizeof *open);
}

void iotide_pnetcdf_begin(struct iotide_pnetcdf_call *call, enum iotide_layer layer, int ncid)
{
    struct iotide_import import = iotide_import();
    int saved_errno = errno;
    const struct iotide_pnetcdf *pnetcdf =
        iotide_library_functions(import.library, IOTIDE_PNETCDF_FUNCTIONS(NAME), sizeof *pnetcdf);
    errno = saved_errno;
    *call = (struct iotide_pnetcdf_call){.real = import.real, .ncid = ncid};
    if (!pnetcdf || !pnetcdf->ncmpi_inq_dimlen || !pnetcdf->ncmpi_inq_get_size ||
        !pnetcdf->ncmpi_inq_unlimdim || !pnetcdf->ncmpi_inq_var)
        return;
    call->pnetcdf = pnetcdf;
    struct pnetcdf_file open = {0};
    if (ncid == -1 || find(call, &open))
        iotide_library_begin(&call->timed, layer);
    call->timed.file = call->file = open.file;
}

static struct iotide_journal_record *record_of_file(const struct iotide_pnetcdf_call *call)
{
    const struct iotide_call *timed = &call->timed;
    bool is_wanted =
        call->file > IOTIDE_FILE_OTHER && timed->recorder->layers >> IOTIDE_LAYER_PNETCDF_FILE & 1;
    return is_wanted
               ? iotide_record(timed->recorder, timed->slot, call->file, IOTIDE_LAYER_PNETCDF_FILE)
               : NULL;
}

static uint64_t *counters_of_file(const struct iotide_pnetcdf_call *call)
{
    return iotide_own_counters(&call->timed, record_of_file(call), IOTIDE_NC_FILE_COUNT);
}

void iotide_pnetcdf_count_file_bytes(const struct iotide_pnetcdf_call *call)
{
    struct pnetcdf_file open;
    int64_t transferred[2];
    if (!find(call, &open) ||
        call->pnetcdf->ncmpi_inq_get_size(call->ncid, &transferred[IOTIDE_KIND_READ]) != 0 ||
        call->pnetcdf->ncmpi_inq_put_size(call->ncid, &transferred[IOTIDE_KIND_WRITE]) != 0 ||
        memcmp(transferred, open.counted, sizeof transferred) == 0)
        return;
    uint64_t *counters = counters_of_file(call);
    for (int direction = 0; direction < 2; direction++) {
        if (transferred[direction] > open.counted[direction])
            counters[IOTIDE_NC_FILE_BYTES_READ + direction] +=
                (uint64_t)(transferred[direction] - open.counted[direction]);
        open.counted[direction] = transferred[direction];
    }
    iotide_handle_put(call->pnetcdf, (uint64_t)call->ncid, &open, sizeof open);
}

typedef int open_function(intptr_t, const char *, int, intptr_t, int *);

static int open_file(intptr_t comm, const char *path, int mode, intptr_t hints, int *ncid,
                     int counter)
{
    struct iotide_pnetcdf_call call;
    iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_FILE, -1);
    int result = ((open_function *)call.real)(comm, path, mode, hints, ncid);
    int saved_errno = errno;
    /* Variables need their file even where only their own layer is recorded. */
    bool is_counted = call.timed.slot;
    if (!is_counted && call.pnetcdf)
        iotide_library_begin(&call.timed, IOTIDE_LAYER_PNETCDF_VAR);
    if (!iotide_call_stop(&call.timed))
        return result;
    call.timed.file = call.file =
        iotide_object_for_path(&call.timed, iotide_mpi_without_driver(path));
    if (is_counted && iotide_count_call(&call.timed, IOTIDE_KIND_OPEN, result ? EIO : 0))
        counters_of_file(&call)[counter]++;
    if (result == 0) {
        call.ncid = *ncid;
        iotide_handle_put(call.pnetcdf, (uint64_t)call.ncid,
                          &(struct pnetcdf_file){.file = call.file}, sizeof(struct pnetcdf_file));
        iotide_pnetcdf_count_file_bytes(&call);
    }
    iotide_call_finish(&call.timed);
    errno = saved_errno;
    return result;
}

IOTIDE_GOT_HOOK(pnetcdf, int, ncmpi_create,
                (intptr_t comm, const char *path, int mode, intptr_t hints, int *ncid))
{
    return open_file(comm, path, mode, hints, ncid, IOTIDE_NC_FILE_CREATES);
}

IOTIDE_GOT_HOOK(pnetcdf, int, ncmpi_open,
                (intptr_t comm, const char *path, int mode, intptr_t hints, int *ncid))
{
    return open_file(comm, path, mode, hints, ncid, IOTIDE_NC_FILE_OPENS);
}

IOTIDE_GOT_HOOK(pnetcdf, int, ncmpi_close, (int ncid))
{
    struct iotide_pnetcdf_call call;
    iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_FILE, ncid);
    if (call.timed.slot)
        iotide_pnetcdf_count_file_bytes(&call);
    /* The id is given up even if the close fails, and another thread may get it at once. */
    if (call.file)
        iotide_handle_forget(call.pnetcdf, (uint64_t)ncid);
    int result = IOTIDE_IMPORTED(call, ncmpi_close)(ncid);
    iotide_end_on(&call.timed, IOTIDE_KIND_CLOSE, result ? EIO : 0);
    return result;
}
IOTIDE_GOT_HOOK_ALIAS(pnetcdf, ncmpi_abort, ncmpi_close);

static void count_as_wait(const struct iotide_pnetcdf_call *call, bool failed)
{
    struct iotide_journal_record *record = record_of_file(call);
    uint64_t *counters = counters_of_file(call), ticks = call->timed.end - call->timed.start;
    if (record)
        record->meta_ticks -= ticks;
    counters[IOTIDE_NC_FILE_F_WAIT_TIME] += ticks;
    counters[IOTIDE_NC_FILE_WAIT_FAILURES] += failed;
    if (!counters[IOTIDE_NC_FILE_F_WAIT_START_TIMESTAMP])
        counters[IOTIDE_NC_FILE_F_WAIT_START_TIMESTAMP] = call->timed.start;
    counters[IOTIDE_NC_FILE_F_WAIT_END_TIMESTAMP] = call->timed.end;
}

/* Ends a call that writes out what PnetCDF has buffered. A trace shows each such call as a flush.
 */
static int end_flush(struct iotide_pnetcdf_call *call, int counter, int result)
{
    if (!iotide_call_stop(&call->timed))
        return result;
    int saved_errno = errno;
    if (iotide_count_call(&call->timed, IOTIDE_KIND_FLUSH, result ? EIO : 0) &&
        counter != NO_COUNTER)
        counters_of_file(call)[counter]++;
    if (counter == IOTIDE_NC_FILE_INDEP_WAITS || counter == IOTIDE_NC_FILE_COLL_WAITS)
        count_as_wait(call, result != 0);
    iotide_pnetcdf_count_file_bytes(call);
    iotide_call_finish(&call->timed);
    errno = saved_errno;
    return result;
}

#define WRAP_FLUSH(name, counter, parameters, arguments)                         \
    IOTIDE_GOT_HOOK(pnetcdf, int, name, parameters)                              \
    {                                                                            \
        struct iotide_pnetcdf_call call;                                         \
        iotide_pnetcdf_begin(&call, IOTIDE_LAYER_PNETCDF_FILE, ncid);            \
        return end_flush(&call, counter, IOTIDE_IMPORTED(call, name) arguments); \
    }

/* clang-format off */
WRAP_FLUSH(ncmpi_redef, IOTIDE_NC_FILE_REDEFS, (int ncid), (ncid))
WRAP_FLUSH(ncmpi_sync, IOTIDE_NC_FILE_SYNCS, (int ncid), (ncid))
WRAP_FLUSH(ncmpi_wait, IOTIDE_NC_FILE_INDEP_WAITS, (int ncid, int a, int *b, int *c), (ncid, a, b, c))
WRAP_FLUSH(ncmpi_wait_all, IOTIDE_NC_FILE_COLL_WAITS, (int ncid, int a, int *b, int *c), (ncid, a, b, c))
WRAP_FLUSH(ncmpi__enddef, NO_COUNTER, (int ncid, int64_t a, int64_t b, int64_t c, int64_t d), (ncid, a, b, c, d))
WRAP_FLUSH(ncmpi_enddef, NO_COUNTER, (int ncid), (ncid))
IOTIDE_GOT_HOOK_ALIAS(pnetcdf, ncmpi_flush, ncmpi_enddef);
IOTIDE_GOT_HOOK_ALIAS(pnetcdf, ncmpi_sync_numrecs, ncmpi_enddef);
/* clang-format on */
