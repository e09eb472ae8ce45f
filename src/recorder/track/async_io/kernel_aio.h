/* kernel_aio.h: follows Linux's native asynchronous I/O, called through libaio or syscall().
 *
 * An AIO context is the address of a ring of completion events. A program may reap events from the
 * ring without any call, so the recorder reads the ring itself, with its own cursor, around each
 * call that it does see. These functions take the context's queue lock (queue.h) and use no heap.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_KERNEL_AIO_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_KERNEL_AIO_H

#include <linux/aio_abi.h>
#include <stdint.h>

/* Before io_submit(). Returns how many iocbs were noted, for iotide_aio_submitted(). */
long iotide_aio_submitting(uintptr_t context, long count, struct iocb *const *iocbs);
/* After io_submit(). `result` is the number of iocbs accepted, or a negated errno. */
void iotide_aio_submitted(uintptr_t context, long noted, struct iocb *const *iocbs, long result);
/* After io_getevents() has returned `count` events. */
void iotide_aio_reaped(uintptr_t context, const struct io_event *events, long count);
/* Before io_destroy(). Requests still in flight count as interrupted. */
void iotide_aio_destroying(uintptr_t context);

#endif
