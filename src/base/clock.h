/* clock.h: the time in seconds, for timeouts and progress reports outside the recorder. */
#ifndef IOTIDE_BASE_CLOCK_H
#define IOTIDE_BASE_CLOCK_H

#include "base/ticks.h"

/* Seconds on CLOCK_MONOTONIC, which all processes of a node share. */
static inline double iotide_now_s(void)
{
    return (double)iotide_monotonic_ns() / 1e9;
}

#endif
