/* shm_attach.h: creates and joins the memory of state/monitor_shm.h, and reaps its dead members.
 *
 * A member is a process that counts in a shared segment. The table of members is lock-free: an
 * entry is claimed by a sequentially consistent compare-and-swap on its pid. A process's list of
 * links is append-only, and a link is filled in before a sequentially consistent store publishes
 * it. Nothing here locks or uses the heap.
 */
#ifndef IOTIDE_RECORDER_API_MONITOR_SHM_ATTACH_H
#define IOTIDE_RECORDER_API_MONITOR_SHM_ATTACH_H

#include "recorder/state/monitor_shm.h"

/* Returns NULL with errno set on failure. Only one thread at a time may create or join. */
struct iotide_shm_link *iotide_shm_create(bool is_shared);
/* Joins each segment that still exists of those in `text`, the value of IOTIDE_MONITORS_VARIABLE:
 * "id:token,id:token". */
void iotide_shm_join(const char *text);
/* Enables the fast path of count/accumulator_inline.h if the only active monitor is private. Call
 * after any change to the set of active accumulators. */
void iotide_choose_sole_accumulator(void);
void iotide_shm_after_fork(void);
/* Ends the operations that the segment's dead members had in flight. */
void iotide_shm_reap_dead(struct iotide_monitor_shm *shm);
/* Call when a child has ended, since it may have died in the middle of an operation. */
void iotide_monitors_child_exited(void);

#endif
