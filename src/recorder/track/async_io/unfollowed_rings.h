/* unfollowed_rings.h: io_uring whose requests cannot be read. Its use is noticed, and its
 * completions are counted where the ring can be found, so that the log can say what it lacks.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_UNFOLLOWED_RINGS_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_UNFOLLOWED_RINGS_H

#include "recorder/state/recorder.h"

extern _Atomic uint32_t iotide_unfollowed_ring_count;

/* A ring was made through syscall(); `parameters` is the struct io_uring_params. */
void iotide_ring_made(int fd, const void *parameters);
/* These two are for any mapping, while the count above is not 0. */
void iotide_ring_mapped(int fd, int64_t offset, const void *start);
void iotide_rings_unmapping(const void *start, size_t size);

/* liburing has the ring, and counts its requests itself unless `tail` is that of its completions.
 */
void iotide_ring_adopted(int fd, const _Atomic uint32_t *tail);
/* The process uses io_uring through calls that are seen. */
void iotide_rings_are_seen(void);
/* Finds out whether the calling thread has used io_uring with no call that could be seen. */
void iotide_rings_ask_kernel(void);

void iotide_rings_poll(bool is_last);
void iotide_rings_forget(void);

#endif
