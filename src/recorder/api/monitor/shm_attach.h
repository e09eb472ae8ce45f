/* shm_attach.h: creates and joins the memory of state/monitor_shm.h, and reaps its dead members. */
#ifndef IOTIDE_RECORDER_API_MONITOR_SHM_ATTACH_H
#define IOTIDE_RECORDER_API_MONITOR_SHM_ATTACH_H

#include "recorder/state/monitor_shm.h"

/* Returns NULL with errno set on failure. One thread at a time may add. */
struct iotide_shm_link *iotide_shm_create(bool is_shared);
/* Joins those of the variable's boards that are still there. */
void iotide_shm_join(const char *text);
/* After any change to which watches are active. */
void iotide_choose_sole_accumulator(void);
void iotide_shm_after_fork(void);
/* Ends the operations that dead members of the board had in flight. */
void iotide_shm_reap_dead(struct iotide_monitor_shm *shm);
/* A child was seen to end, perhaps in the middle of an operation. */
void iotide_monitors_child_exited(void);

#endif
