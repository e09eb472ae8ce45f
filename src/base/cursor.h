/* cursor.h: bounds-checked reads from untrusted bytes.
 *
 * A read past the end yields zero and sets the sticky `overrun` flag, so a parser can read a
 * complete structure and check once.
 */
#ifndef IOTIDE_BASE_CURSOR_H
#define IOTIDE_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct iotide_cursor {
    const uint8_t *bytes;
    size_t size, at;
    bool big_endian, overrun;
};

static inline struct iotide_cursor iotide_cursor_over(const void *bytes, size_t size)
{
    return (struct iotide_cursor){.bytes = bytes, .size = size};
}

static inline size_t iotide_cursor_left(const struct iotide_cursor *cursor)
{
    return cursor->size - cursor->at;
}

/* The next `count` bytes, or NULL. */
static inline const uint8_t *iotide_cursor_take(struct iotide_cursor *cursor, uint64_t count)
{
    if (cursor->overrun || !cursor->bytes || count > iotide_cursor_left(cursor)) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += count;
    return cursor->bytes + cursor->at - count;
}

static inline bool iotide_cursor_swaps(const struct iotide_cursor *cursor)
{
    return cursor->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline uint8_t iotide_cursor_u8(struct iotide_cursor *cursor)
{
    const uint8_t *byte = iotide_cursor_take(cursor, 1);
    return byte ? *byte : 0;
}

static inline uint32_t iotide_cursor_u32(struct iotide_cursor *cursor)
{
    uint32_t value = 0;
    const uint8_t *bytes = iotide_cursor_take(cursor, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return iotide_cursor_swaps(cursor) ? __builtin_bswap32(value) : value;
}

static inline uint64_t iotide_cursor_u64(struct iotide_cursor *cursor)
{
    uint64_t value = 0;
    const uint8_t *bytes = iotide_cursor_take(cursor, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return iotide_cursor_swaps(cursor) ? __builtin_bswap64(value) : value;
}

static inline double iotide_cursor_f64(struct iotide_cursor *cursor)
{
    uint64_t bits = iotide_cursor_u64(cursor);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t iotide_cursor_varint(struct iotide_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = iotide_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

#endif
