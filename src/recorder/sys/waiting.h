/* waiting.h: the back-off of a thread that spins on a lock or a seqlock. */
#ifndef IOTIDE_RECORDER_SYS_WAITING_H
#define IOTIDE_RECORDER_SYS_WAITING_H

#include <time.h>

#include "base/sys.h"

enum { IOTIDE_WAIT_NS = 100 * 1000 };

/* Yields at first and then sleeps, because yielding never lets a holder of lower priority run. */
static inline void iotide_wait_briefly(unsigned waits_so_far)
{
    if (waits_so_far < 16)
        iotide_sys(SYS_sched_yield);
    else
        iotide_sys(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = IOTIDE_WAIT_NS}, NULL);
}

#endif
