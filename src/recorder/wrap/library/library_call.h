/* library_call.h: counts a library's call against a named object.
 *
 *   iotide_library_begin(&call, layer);
 *   result = real(...);
 *   if (iotide_call_stop(&call)) {
 *       call.file = ...;      from a handle's state, or from one of the two functions below
 *       record = iotide_count_call(&call, kind, error);     or iotide_count_library_transfer()
 *       iotide_own_counters(&call, record, COUNT)[MY_COUNTER]++;
 *       iotide_call_finish(&call);
 *   }
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBRARY_LIBRARY_CALL_H
#define IOTIDE_RECORDER_WRAP_LIBRARY_LIBRARY_CALL_H

#include "recorder/count/metadata.h"

IOTIDE_INLINE bool iotide_records_layer(enum iotide_layer layer)
{
    const struct iotide_recorder *recorder = iotide_recorder();
    return recorder && recorder->layers >> layer & 1;
}

/* Begins a call, unless the thread is inside another of the same layer (MPI_x may call PMPI_x).
 * Afterwards `call->slot` is non-NULL if the call is recorded. */
void iotide_library_begin(struct iotide_call *call, enum iotide_layer layer);

/* The next two functions need a recorded call. They return a reference, or IOTIDE_FILE_OTHER. */
iotide_ref iotide_object_for_path(const struct iotide_call *call, const char *path);
/* Returns the object named "PATH:NAME", or `file` itself if that is folded or excluded. */
iotide_ref iotide_object_within(const struct iotide_call *call, iotide_ref file, const char *name);

/* `offset` is negative if it is not known. Returns the record if it succeeded, else NULL. */
struct iotide_journal_record *iotide_count_library_transfer(const struct iotide_call *call,
                                                            enum iotide_kind direction,
                                                            int64_t offset, uint64_t bytes,
                                                            int error);

/* iotide_record_own() for a call. */
IOTIDE_INLINE uint64_t *iotide_own_counters(const struct iotide_call *call,
                                            struct iotide_journal_record *record, size_t count)
{
    return iotide_record_own(call->recorder, record, count);
}

#endif
