/* unfollowed_rings.h: notices io_uring rings whose requests the recorder cannot read, and counts
 * their completions where it can, so that the log can say what is missing.
 *
 * The table of rings is a fixed, lock-free array: an entry is claimed by a compare-and-swap on its
 * `fd`, and all atomics are sequentially consistent. Nothing here locks or allocates.
 */
#ifndef IOTIDE_RECORDER_TRACK_ASYNC_IO_UNFOLLOWED_RINGS_H
#define IOTIDE_RECORDER_TRACK_ASYNC_IO_UNFOLLOWED_RINGS_H

#include "recorder/state/recorder.h"

extern _Atomic uint32_t iotide_unfollowed_ring_count;

/* A ring was made through syscall(); `parameters` is the struct io_uring_params. */
void iotide_ring_made(int fd, const void *parameters);
/* Call these two for every mmap() and munmap() while iotide_unfollowed_ring_count is not 0. */
void iotide_ring_mapped(int fd, int64_t offset, const void *start);
void iotide_rings_unmapping(const void *start, size_t size);

/* liburing's wrappers have taken over the ring. `tail` is NULL if they follow its requests.
 * Otherwise it is the completion queue's tail, and the ring stays unfollowed. */
void iotide_ring_adopted(int fd, const _Atomic uint32_t *tail);
/* Notes that a wrapper has seen io_uring in use, so the kernel need not be asked. */
void iotide_rings_mark_seen(void);
/* Asks the kernel whether the calling thread has used io_uring without passing any wrapper. */
void iotide_rings_ask_kernel(void);

void iotide_rings_poll(bool is_last);
/* For the child of a fork: the rings belong to the parent. */
void iotide_rings_forget(void);

#endif
