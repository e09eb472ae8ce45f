/* histograms.h: the bins of access sizes and of latencies. These functions are
 * async-signal-safe. */
#ifndef IOTIDE_SCHEMA_HISTOGRAMS_H
#define IOTIDE_SCHEMA_HISTOGRAMS_H

#include <stdint.h>

/* X(suffix of the counter's name, inclusive upper limit in bytes): Darshan's ten bins. */
#define IOTIDE_SIZE_BINS(X)  \
    X("0_100", 100)          \
    X("100_1K", 1 << 10)     \
    X("1K_10K", 10 << 10)    \
    X("10K_100K", 100 << 10) \
    X("100K_1M", 1 << 20)    \
    X("1M_4M", 4 << 20)      \
    X("4M_10M", 10 << 20)    \
    X("10M_100M", 100 << 20) \
    X("100M_1G", 1 << 30)    \
    X("1G_PLUS", INT64_MAX)

enum { IOTIDE_SIZE_BIN_COUNT = 10, IOTIDE_LATENCY_BIN_COUNT = 60 };

#define IOTIDE_SIZE_BIN_LIMIT(suffix, limit) (limit),
static inline unsigned iotide_size_bin(uint64_t bytes)
{
    static const uint64_t limits[] = {IOTIDE_SIZE_BINS(IOTIDE_SIZE_BIN_LIMIT)};
    unsigned bin = (bytes > limits[0]) + (bytes > limits[1]);
    while (bin < IOTIDE_SIZE_BIN_COUNT - 1 && bytes > limits[bin])
        bin++;
    return bin;
}

/* Two bins an octave. They begin at 0, 96, 128, 192, 256 ns and so on; the last, from 52 s, has no
 * end. A counter is named after its bin's beginning: READ_LATENCY_192. */
static inline unsigned iotide_latency_bin(uint64_t ns)
{
    ns = ns < 64 ? 64 : ns;
    unsigned shift = 63 ^ (unsigned)__builtin_clzll(ns >> 1); /* keeps the top two bits */
    unsigned bin = shift * 2 + (unsigned)(ns >> shift) - 12;
    return bin < IOTIDE_LATENCY_BIN_COUNT ? bin : IOTIDE_LATENCY_BIN_COUNT - 1;
}

static inline uint64_t iotide_latency_bin_start(unsigned bin)
{
    return bin ? (uint64_t)(2 + bin % 2) << (bin / 2 + 5) : 0;
}

#endif
