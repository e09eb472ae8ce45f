/* mpi_transfer.c: the reads and writes of MPI-IO. A size is the one asked for, as in Darshan. */
#include "recorder/count/metadata_inline.h"
#include "recorder/wrap/mpi/mpi_file.h"

/* Asking for the shared pointer would lock and read a file, and another rank may move it first. */
enum mpi_position { EXPLICIT, OWN_POINTER, SHARED_POINTER };

struct variant {
    enum iotide_kind direction;
    unsigned reads; /* a place among the own counters; that of writes follows it */
    enum mpi_position place;
    bool is_large;
};

/* In elements of the view; negative if it is not known, or no trace wants it. */
static int64_t position_of(const struct iotide_mpi_call *on, const mpi_word *words,
                           enum mpi_position place)
{
    int64_t position = -1;
    if (!on->file.has_offsets || place == SHARED_POINTER || !iotide_recorder()->tracing)
        return -1;
    if (place == EXPLICIT)
        return (int64_t)words[1];
    return on->mpi->File_get_position(words[0], &position) ? -1 : position;
}

static int transfer(const struct iotide_import *import, const mpi_word *words,
                    struct variant variant)
{
    struct iotide_mpi_call on;
    if (!iotide_mpi_find_file(&on, import, words[0]))
        return iotide_forward(import, words);
    int64_t position = position_of(&on, words, variant.place), offset = -1;
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, words);
    if (!iotide_call_stop(&on.call))
        return result;
    const mpi_word *amount = words + (variant.place == EXPLICIT ? 3 : 2);
    uint64_t bytes =
        result ? 0
               : iotide_mpi_bytes(on.mpi, iotide_mpi_count(amount[0], variant.is_large), amount[1]);
    if (!result && position >= 0 && on.mpi->File_get_byte_offset(words[0], position, &offset))
        offset = -1;
    struct iotide_journal_record *record = iotide_count_library_transfer(
        &on.call, variant.direction, offset, bytes, iotide_mpi_errno(on.mpi, result));
    iotide_mpiio_counters(&on.call, record)[variant.reads + variant.direction]++;
    iotide_call_finish(&on.call);
    return result;
}

/* A split call counts when it begins, but may do its work when it ends. */
static int end_split(const struct iotide_import *import, const mpi_word *words,
                     enum iotide_kind direction)
{
    struct iotide_mpi_call on;
    if (!iotide_mpi_find_file(&on, import, words[0]))
        return iotide_forward(import, words);
    iotide_mpi_begin(&on);
    int result = iotide_forward(import, words);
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
#define VARIANT(name, count, direction, mode, place) \
    IOTIDE_MPIIO(File_##name, count, transfer, \
                 (struct variant){direction, IOTIDE_MPIIO_##mode##_READS, place, false}) \
    IOTIDE_MPIIO(File_##name##_c, count, transfer, \
                 (struct variant){direction, IOTIDE_MPIIO_##mode##_READS, place, true})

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
