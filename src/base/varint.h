/* varint.h: LEB128 numbers, and the zigzag form that keeps small negative ones short. */
#ifndef IOTIDE_BASE_VARINT_H
#define IOTIDE_BASE_VARINT_H

#include <stdint.h>

enum { IOTIDE_VARINT_MAX = 10 };

/* Returns the byte after the number. */
static inline uint8_t *iotide_varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t iotide_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t iotide_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

#endif
