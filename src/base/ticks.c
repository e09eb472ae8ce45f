/* ticks.c: reads the clocks, and checks that the cycle counter can be trusted. */
#include "base/ticks.h"

#include <string.h>
#include <time.h>

#include "base/sys.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

uint64_t iotide_monotonic_ns(void)
{
    return (uint64_t)read_clock(CLOCK_MONOTONIC);
}

int64_t iotide_unix_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

bool iotide_counter_is_usable(void)
{
#if defined(__x86_64__)
    /* The kernel removes the TSC from this list if it drifts or differs between cores. */
    char sources[128];
    iotide_sys_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                         sources, sizeof sources);
    return strncmp(sources, "tsc ", 4) == 0 || strstr(sources, " tsc ");
#else
    return true;
#endif
}

struct iotide_anchor iotide_anchor_now(bool from_counter)
{
    /* Keep the attempt whose two counter readings are closest, in case the thread is preempted. */
    struct iotide_anchor best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = iotide_ticks(from_counter);
        uint64_t ns = iotide_monotonic_ns();
        uint64_t spread = iotide_ticks(from_counter) - before;
        if (spread <= tightest) {
            tightest = spread;
            best = (struct iotide_anchor){from_counter ? before + spread / 2 : ns, ns};
        }
    }
    return best;
}
