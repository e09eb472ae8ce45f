/* waiting.h: how a thread waits for another, which holds a lock or is writing. */
#ifndef IOTIDE_RECORDER_SYS_WAITING_H
#define IOTIDE_RECORDER_SYS_WAITING_H

#include <time.h>

#include "base/sys.h"

enum { IOTIDE_WAIT_NS = 100 * 1000 };

/* It soon sleeps, since yielding never lets a holder of lower priority run. */
static inline void iotide_wait_briefly(unsigned waits_so_far)
{
    if (waits_so_far < 16)
        iotide_sys(SYS_sched_yield);
    else
        iotide_sys(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = IOTIDE_WAIT_NS}, NULL);
}

#endif
