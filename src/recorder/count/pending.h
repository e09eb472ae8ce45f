/* pending.h: a read or write that outlives the call that began it, and may end on another thread.
 *
 *   iotide_pending_begin(&pending, layer, file);
 *   iotide_suppress_begin(); real(...); iotide_suppress_end();      if the work beneath would be
 * counted again iotide_pending_end(&pending, &transfer);
 *
 * While it is pending the process is busy. None of this locks or uses the heap. A pending transfer
 * is a plain value, which may be copied, and must be ended or cancelled once.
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

/* What a path or URL counts under, or IOTIDE_FILE_OTHER. A URL loses its credentials and query. */
iotide_ref iotide_object_named(const char *name);

/* False, and the rest do nothing, if the layer or the file is not recorded or the thread is
 * covered. Call it before iotide_begin() for the call that submits it, if that is timed at all. */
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

/* Between these, which nest, the thread's reads and writes of storage are not counted. Opens and
 * the like still are. Uncover before counting the call that covers them. */
IOTIDE_INLINE void iotide_suppress_begin(void)
{
    iotide_thread.suppress_depth++;
}

IOTIDE_INLINE void iotide_suppress_end(void)
{
    iotide_thread.suppress_depth -= iotide_thread.suppress_depth != 0;
}

#endif
