/* siphash.h: SipHash-2-4 (Aumasson and Bernstein), which cannot be computed without its key. */
#ifndef IOTIDE_BASE_SIPHASH_H
#define IOTIDE_BASE_SIPHASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t iotide_siphash(const uint64_t key[2], const void *bytes, size_t size);

#endif
