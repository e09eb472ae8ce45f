/* pending.h: a read or write that outlives the call that began it, and may end on another thread.
 *
 *   iotide_pending_begin(&pending, layer, file);
 *   iotide_suppress_begin();      if the real function's own I/O would be counted again
 *   real(...);
 *   iotide_suppress_end();
 *   iotide_pending_end(&pending, &transfer);
 *
 * The process is busy while a transfer is pending. The structure is a plain value, which may be
 * copied, and must be ended or cancelled exactly once.
 */
#ifndef IOTIDE_RECORDER_COUNT_PENDING_H
#define IOTIDE_RECORDER_COUNT_PENDING_H

#include "recorder/count/transfer.h"

struct iotide_pending {
    uint64_t start, entered_monitors;
    iotide_ref file; /* 0 if it is not recorded */
    uint32_t generation;
    enum iotide_layer layer;
    bool shares_busy;
};

/* The name that a path or URL is counted under, or IOTIDE_FILE_OTHER. A URL loses its credentials
 * and query. */
iotide_ref iotide_object_named(const char *name);

/* False if the layer or the file is not recorded, or counting is suppressed; the other functions
 * then do nothing. If the submitting call is timed too, call this before iotide_begin(). */
bool iotide_pending_begin(struct iotide_pending *pending, enum iotide_layer layer, iotide_ref file);
/* A negative offset is unknown. */
void iotide_pending_end(struct iotide_pending *pending, const struct iotide_transfer *transfer);
void iotide_pending_cancel(struct iotide_pending *pending);

/* For a layer that counts more than the transfer. If this is true, `call` is stopped and spans the
 * transfer: count it with iotide_pending_count() or iotide_count_library_transfer(), and then call
 * iotide_call_finish(). */
bool iotide_pending_stop(struct iotide_pending *pending, struct iotide_call *call);
/* Returns the record, or NULL. */
struct iotide_journal_record *iotide_pending_count(const struct iotide_call *call,
                                                   const struct iotide_transfer *transfer);

/* Between these two, which nest, the thread's reads and writes of storage are not counted. Opens
 * and the like still are. End the suppression before counting the outer call. */
IOTIDE_INLINE void iotide_suppress_begin(void)
{
    iotide_thread.suppress_depth++;
}

IOTIDE_INLINE void iotide_suppress_end(void)
{
    iotide_thread.suppress_depth -= iotide_thread.suppress_depth != 0;
}

#endif
