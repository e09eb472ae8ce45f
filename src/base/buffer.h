/* buffer.h: builds bytes in memory, little-endian. A zeroed buffer is empty.
 *
 * When memory runs out `failed` is set and stays set; so a writer adds everything and checks once.
 */
#ifndef IOTIDE_BASE_BUFFER_H
#define IOTIDE_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct iotide_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
};

/* Adds `count` bytes for the caller to fill, and returns them or NULL. */
uint8_t *iotide_buffer_extend(struct iotide_buffer *buffer, size_t count);
void iotide_buffer_add(struct iotide_buffer *buffer, const void *bytes, size_t count);
void iotide_buffer_u8(struct iotide_buffer *buffer, uint8_t value);
void iotide_buffer_u32(struct iotide_buffer *buffer, uint32_t value);
void iotide_buffer_u64(struct iotide_buffer *buffer, uint64_t value);
void iotide_buffer_f64(struct iotide_buffer *buffer, double value);
void iotide_buffer_varint(struct iotide_buffer *buffer, uint64_t value);
void iotide_buffer_free(struct iotide_buffer *buffer);

#endif
