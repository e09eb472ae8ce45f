/* trace.h: the slots' trace streams, as a job's trace. They are read when the trace is scanned.
 *
 * The first three functions do nothing if `streams` is NULL, and return -1 if memory ran out.
 */
#ifndef IOTIDE_COLLECT_JOURNAL_TRACE_H
#define IOTIDE_COLLECT_JOURNAL_TRACE_H

#include "collect/journal/collector.h"

/* Fixes the length of a slot's stream. Call it before listing the files, so that every file which
 * the stream names is in the list. */
int iotide_streams_add(struct iotide_trace_streams *streams, uint32_t process, uint32_t journal,
                       const struct iotide_journal_slot *slot);
/* These map a journal's refs to the job's objects and regions. */
int iotide_streams_name(struct iotide_trace_streams *streams, uint32_t process, iotide_ref file,
                        uint32_t object);
int iotide_streams_name_region(struct iotide_trace_streams *streams, uint32_t process,
                               iotide_ref ref, uint32_t region);

/* Makes the streams, which the collector's job then owns as its trace. NULL on failure. */
struct iotide_trace_streams *iotide_streams_attach(struct iotide_collector *collector);

#endif
