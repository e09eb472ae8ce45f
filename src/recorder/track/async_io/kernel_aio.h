/* kernel_aio.h: Linux's own asynchronous I/O, whether it is reached through libaio or syscall().
 *
 * A context is the address of a ring of events. The program may take events from it with no call,
 * so they are read from the ring itself, with a cursor of our own, around each call that is made.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_KERNEL_AIO_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_KERNEL_AIO_H

#include <linux/aio_abi.h>
#include <stdint.h>

/* Returns how many of the blocks were noted, for iotide_aio_submitted(). */
long iotide_aio_submitting(uintptr_t context, long count, struct iocb *const *blocks);
/* `result` is the number taken, or a negated errno. */
void iotide_aio_submitted(uintptr_t context, long noted, struct iocb *const *blocks, long result);
/* After a wait, which gave `count` events. */
void iotide_aio_reaped(uintptr_t context, const struct io_event *events, long count);
void iotide_aio_destroying(uintptr_t context);

#endif
