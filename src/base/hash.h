/* hash.h: a fast hash for tables in memory. It needs no library, so the recorder can use it. */
#ifndef IOTIDE_BASE_HASH_H
#define IOTIDE_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t iotide_hash_word(uint64_t word)
{
    __uint128_t product = (__uint128_t)(word ^ 0x2545f4914f6cdd1du) * 0x9e3779b97f4a7c15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t iotide_hash_bytes(const void *data, size_t length)
{
    const unsigned char *bytes = data;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | bytes[i];
        return iotide_hash_word(word << 8 | hash);
    }
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = iotide_hash_word(hash ^ word);
    }
    memcpy(&word, bytes + length - sizeof word, sizeof word);
    return iotide_hash_word(hash ^ word);
}

/* For short keys, where calling memcmp() would cost more than comparing. */
static inline bool iotide_same_bytes(const char *a, const char *b, size_t length)
{
    uint64_t x, y, difference = 0;
    if (length < sizeof x)
        return memcmp(a, b, length) == 0;
    for (size_t at = 0; at + sizeof x < length; at += sizeof x) {
        memcpy(&x, a + at, sizeof x);
        memcpy(&y, b + at, sizeof y);
        difference |= x ^ y;
    }
    memcpy(&x, a + length - sizeof x, sizeof x);
    memcpy(&y, b + length - sizeof y, sizeof y);
    return !difference && x == y;
}

#endif
