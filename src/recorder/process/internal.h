/* internal.h: what start.c, fork.c, exit.c and threads.c share. */
#ifndef IOTIDE_RECORDER_PROCESS_INTERNAL_H
#define IOTIDE_RECORDER_PROCESS_INTERNAL_H

#include "base/sys.h"
#include "recorder/process/lifecycle.h"

/* A signal handler that ran while the state is half built would lose its calls. Returns the old
 * mask. */
static inline uint64_t iotide_block_signals(void)
{
    uint64_t before;
    iotide_sys_block_signals(&before);
    return before;
}

static inline bool iotide_is_other_process(void)
{
    long pid = iotide_sys(SYS_getpid);
    return pid > 0 && pid != iotide_lifecycle.pid;
}

static inline void iotide_force_slow_path(void)
{
    iotide_thread.recorder = NULL;
    iotide_thread.ready_slot = NULL;
}

/* Once the process has its journal: prepares for threads to take slots and to exit. */
void iotide_threads_start(struct iotide_recorder *recorder);

/* These register handlers with libc. The first returns false if libc lacks on_exit(), as musl does.
 */
bool iotide_register_exit_handlers(void);
void iotide_register_fork_handlers(void);

/* The recorder of a vfork child, or NULL. The child shares its parent's memory, so it gets a
 * separate recorder, which the parent frees later. */
struct iotide_recorder *iotide_vfork_child(struct iotide_thread *thread);
/* For a call after vfork() that is the parent's: frees the recorder of a child that has gone. */
void iotide_vfork_check_in_parent(struct iotide_thread *thread);

#endif
