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

/* True beneath a call of libc's that is being counted, where a library that stands in for a file
 * system would count its bytes again. */
bool iotide_is_beneath_libc(void);

/* A call inside another of the same layer is not recorded: MPI_x may well call PMPI_x. Afterwards
 * `call->slot` says whether this one is. */
void iotide_library_begin(struct iotide_call *call, enum iotide_layer layer);

/* These need a call that is recorded. They yield a reference, or IOTIDE_FILE_OTHER. */
iotide_ref iotide_object_for_path(const struct iotide_call *call, const char *path);
/* "PATH:NAME". Within a file that is folded or excluded, it is that file. */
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
