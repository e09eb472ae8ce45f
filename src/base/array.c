/* array.c: grows arrays by half their capacity at a time. */
#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int iotide_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return 0;
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < needed)
        grown = needed;
    if (grown > SIZE_MAX / item_size)
        return -1;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, grown * item_size);
    if (!memory)
        return -1;
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return 0;
}

void *iotide_push_item(void *items, size_t *count, size_t *capacity, size_t item_size)
{
    if (iotide_reserve(items, capacity, *count + 1, item_size) < 0)
        return NULL;
    char *memory;
    memcpy(&memory, items, sizeof memory);
    return memset(memory + (*count)++ * item_size, 0, item_size);
}

int iotide_append_item(void *items, size_t *count, size_t *capacity, size_t item_size,
                       const void *item)
{
    void *added = iotide_push_item(items, count, capacity, item_size);
    if (added)
        memcpy(added, item, item_size);
    return added ? 0 : -1;
}
