/* stdio_inferred.h: the stand-by for a libc whose buffer transfers cannot be seen.
 *
 * Each call is timed and counts as a transfer of its own size. What inline getc and putc did since
 * the last call shows in how far the stream's pointers have moved; that is trusted only while the
 * process has one thread, since another may be between its call and its bookkeeping.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_STDIO_INFERRED_H
#define IOTIDE_RECORDER_WRAP_LIBC_STDIO_INFERRED_H

#include "recorder/count/call.h"

void iotide_inferred_begin(struct iotide_call *call, FILE *stream);
/* `stream` is NULL once it has been closed. */
void iotide_inferred_end(struct iotide_call *call, FILE *stream, enum iotide_kind kind,
                         size_t size);
/* Counts what the inline functions did in every stream, at exit. */
void iotide_inferred_flush(void);

#endif
