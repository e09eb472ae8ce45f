/* arena.c: a bump allocator over a list of blocks. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 * 1024 };

struct iotide_arena_block {
    struct iotide_arena_block *older;
    size_t used, size;
    char bytes[];
};

void *iotide_arena_alloc(struct iotide_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + 7) & ~(size_t)7;
    struct iotide_arena_block *block = arena->newest;
    if (!block || block->size - block->used < size) {
        size_t room = size > BLOCK_BYTES / 4 ? size : BLOCK_BYTES;
        /* A shared block is not zeroed here: most arenas use little of it, so each allocation is
         * zeroed when it is handed out. */
        block = room == size ? calloc(1, sizeof *block + room) : malloc(sizeof *block + room);
        if (!block)
            return NULL;
        *block = (struct iotide_arena_block){.size = room};
        /* A dedicated block goes second in the list, so that the first keeps serving small
         * allocations. */
        struct iotide_arena_block **link =
            room == size && arena->newest ? &arena->newest->older : &arena->newest;
        block->older = *link;
        *link = block;
        if (room == size) {
            block->used = size;
            return block->bytes;
        }
    }
    block->used += size;
    return memset(block->bytes + block->used - size, 0, size);
}

char *iotide_arena_text(struct iotide_arena *arena, const char *text, size_t length)
{
    char *copy = length < SIZE_MAX ? iotide_arena_alloc(arena, length + 1) : NULL;
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

void iotide_arena_free(struct iotide_arena *arena)
{
    while (arena->newest) {
        struct iotide_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
