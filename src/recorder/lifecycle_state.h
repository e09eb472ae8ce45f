/* lifecycle_state.h: what the files behind lifecycle.h share. */
#ifndef IOTIDE_RECORDER_LIFECYCLE_STATE_H
#define IOTIDE_RECORDER_LIFECYCLE_STATE_H

#include "base/sys.h"
#include "recorder/lifecycle.h"

enum iotide_life_stage {
    IOTIDE_LIFE_NOT_STARTED,
    IOTIDE_LIFE_STARTING,
    IOTIDE_LIFE_RECORDING,
    IOTIDE_LIFE_PASSING
};

struct iotide_life {
    _Atomic enum iotide_life_stage stage;
    int64_t pid; /* differs from the caller's in a child that has no state of its own yet */
    atomic_bool finished;
};

extern struct iotide_life iotide_life;

/* A handler that ran while the state is half made would lose its calls. */
static inline uint64_t iotide_block_signals(void)
{
    uint64_t before;
    iotide_sys_block_signals(&before);
    return before;
}

static inline bool iotide_is_other_process(void)
{
    long pid = iotide_sys(SYS_getpid);
    return pid > 0 && pid != iotide_life.pid;
}

static inline void iotide_take_slow_way(void)
{
    iotide_thread.recorder = NULL;
    iotide_thread.ready_slot = NULL;
}

/* These register handlers with libc. The first returns false if it is not one that takes them. */
bool iotide_watch_exits(void);
void iotide_watch_forks(void);

/* It gets a recorder of its own, which its parent frees, and leaves the parent's alone. */
struct iotide_recorder *iotide_vfork_child(struct iotide_thread *thread);
/* For a call that turned out to be the parent's: frees what a child that has gone left behind. */
void iotide_vfork_check_in_parent(struct iotide_thread *thread);

#endif
