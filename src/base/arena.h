/* arena.h: many small allocations that are freed together. A zeroed arena is empty. */
#ifndef IOTIDE_BASE_ARENA_H
#define IOTIDE_BASE_ARENA_H

#include <stddef.h>

struct iotide_arena {
    struct iotide_arena_block *newest;
};

/* Zeroed and aligned to 8 bytes, or NULL if memory ran out. */
void *iotide_arena_alloc(struct iotide_arena *arena, size_t size);
/* A copy of `length` bytes with a NUL after them, or NULL if memory ran out. */
char *iotide_arena_text(struct iotide_arena *arena, const char *text, size_t length);
void iotide_arena_free(struct iotide_arena *arena);

#endif
