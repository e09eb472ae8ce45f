/* stdio_inferred.h: the fallback for a libc whose buffer transfers cannot be hooked.
 *
 * Each call is timed and counts under STDIO as a transfer of its own size. What inline getc and
 * putc did since the last call shows in how far the stream's pointers have advanced. That is
 * trusted only while the process has one thread, since another thread may be between its call and
 * its bookkeeping. Nothing here locks or allocates.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_STDIO_INFERRED_H
#define IOTIDE_RECORDER_WRAP_LIBC_STDIO_INFERRED_H

#include "recorder/count/call.h"

void iotide_inferred_begin(struct iotide_call *call, FILE *stream);
/* `stream` is NULL once it has been closed. */
void iotide_inferred_end(struct iotide_call *call, FILE *stream, enum iotide_kind kind,
                         size_t size);
/* At exit, counts what inline getc and putc did in each stream since its last call. */
void iotide_inferred_flush(void);

#endif
