/* mpi_transfer.c: GOT hooks for MPI-IO's reads and writes, counted under MPIIO.
 *
 * A transfer's size is the size requested, as in Darshan. The hooks lock and allocate
 * (library/handles.h), so they are not async-signal-safe.
 */
#include "recorder/count/metadata_inline.h"
#include "recorder/wrap/mpi/mpi_file.h"

/* Where a transfer starts. The shared pointer is never queried: that would lock and read a file,
 * and another rank may advance the pointer first. */
enum mpi_position { EXPLICIT, OWN_POINTER, SHARED_POINTER };

struct variant {
    enum iotide_kind direction;
    unsigned reads; /* index of the read counter; the write counter follows it */
    enum mpi_position positioning;
    bool is_large;
};

/* Returns the position in elements of the view; negative if it is unknown or tracing is off. */
static int64_t position_of(const struct iotide_mpi_call *on, const mpi_arg *args,
                           enum mpi_position positioning)
{
    int64_t position = -1;
    if (!on->file.has_offsets || positioning == SHARED_POINTER || !iotide_recorder()->tracing)
        return -1;
    if (positioning == EXPLICIT)
        return (int64_t)args[1];
    return on->mpi->File_get_position(args[0], &position) ? -1 : position;
}

static int transfer(const struct iotide_import *import, const mpi_arg *args, struct variant variant)
{
    struct iotide_mpi_call on;
    if (!iotide_mpi_find_file(&on, import, args[0]))
        return iotide_forward(import, args);
    int64_t position = position_of(&on, args, variant.positioning), offset = -1;
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, args);
    if (!iotide_call_stop(&on.call))
        return result;
    const mpi_arg *amount = args + (variant.positioning == EXPLICIT ? 3 : 2);
    uint64_t bytes =
        result ? 0
               : iotide_mpi_bytes(on.mpi, iotide_mpi_count(amount[0], variant.is_large), amount[1]);
    if (!result && position >= 0 && on.mpi->File_get_byte_offset(args[0], position, &offset))
        offset = -1;
    struct iotide_journal_record *record = iotide_count_library_transfer(
        &on.call, variant.direction, offset, bytes, iotide_mpi_errno(on.mpi, result));
    iotide_mpiio_counters(&on.call, record)[variant.reads + variant.direction]++;
    iotide_call_finish(&on.call);
    return result;
}

/* A split call counts when it begins, but may do its work when it ends. */
static int end_split(const struct iotide_import *import, const mpi_arg *args,
                     enum iotide_kind direction)
{
    struct iotide_mpi_call on;
    if (!iotide_mpi_find_file(&on, import, args[0]))
        return iotide_forward(import, args);
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, args);
    struct iotide_call *call = &on.call;
    if (!iotide_call_stop(call))
        return result;
    struct iotide_journal_record *record = iotide_call_record(call, false);
    if (record) {
        record->transfers[direction].ticks += call->end - call->start;
        iotide_timeline_add(call->recorder, call->slot, call->layer, call->start, call->end, 0, 0);
        if (result)
            iotide_count_error(call->recorder, record, iotide_mpi_errno(on.mpi, result));
    }
    iotide_call_finish(call);
    return result;
}

/* clang-format off */
#define VARIANT(name, count, direction, mode, positioning) \
    IOTIDE_MPIIO(File_##name, count, transfer, \
                 (struct variant){direction, IOTIDE_MPIIO_##mode##_READS, positioning, false}) \
    IOTIDE_MPIIO(File_##name##_c, count, transfer, \
                 (struct variant){direction, IOTIDE_MPIIO_##mode##_READS, positioning, true})

#define VARIANTS(verb, direction) \
    VARIANT(verb, 5, direction, INDEP, OWN_POINTER) \
    VARIANT(verb##_at, 6, direction, INDEP, EXPLICIT) \
    VARIANT(verb##_shared, 5, direction, INDEP, SHARED_POINTER) \
    VARIANT(verb##_all, 5, direction, COLL, OWN_POINTER) \
    VARIANT(verb##_at_all, 6, direction, COLL, EXPLICIT) \
    VARIANT(verb##_ordered, 5, direction, COLL, SHARED_POINTER) \
    VARIANT(verb##_all_begin, 4, direction, SPLIT, OWN_POINTER) \
    VARIANT(verb##_at_all_begin, 5, direction, SPLIT, EXPLICIT) \
    VARIANT(verb##_ordered_begin, 4, direction, SPLIT, SHARED_POINTER) \
    VARIANT(i##verb, 5, direction, NB, OWN_POINTER) \
    VARIANT(i##verb##_at, 6, direction, NB, EXPLICIT) \
    VARIANT(i##verb##_shared, 5, direction, NB, SHARED_POINTER) \
    VARIANT(i##verb##_all, 5, direction, NB, OWN_POINTER) \
    VARIANT(i##verb##_at_all, 6, direction, NB, EXPLICIT) \
    IOTIDE_MPIIO(File_##verb##_all_end, 3, end_split, direction) \
    IOTIDE_MPIIO(File_##verb##_at_all_end, 3, end_split, direction) \
    IOTIDE_MPIIO(File_##verb##_ordered_end, 3, end_split, direction)

VARIANTS(read, IOTIDE_KIND_READ)
VARIANTS(write, IOTIDE_KIND_WRITE)
/* clang-format on */
