/* ticks.h: the recorder's clock: the cycle counter where it is reliable, else CLOCK_MONOTONIC. */
#ifndef IOTIDE_BASE_TICKS_H
#define IOTIDE_BASE_TICKS_H

#include <stdbool.h>
#include <stdint.h>

/* The same instant on both clocks. Two anchors give the counter's rate. */
struct iotide_anchor {
    uint64_t ticks, monotonic_ns;
};

uint64_t iotide_monotonic_ns(void);
int64_t iotide_unix_ns(void);

static inline uint64_t iotide_ticks(bool from_counter)
{
    if (__builtin_expect(!from_counter, 0))
        return iotide_monotonic_ns();
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#endif
}

/* True if the counter is invariant and in step across cores. */
bool iotide_counter_is_usable(void);
struct iotide_anchor iotide_anchor_now(bool from_counter);

#endif
