/* map.c: a hash table with open addressing and linear probing. */
#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"

struct __attribute__((packed, aligned(4))) iotide_map_entry {
    uint64_t key;
    uint32_t index_plus_one; /* 0 marks a free entry, and wraps to IOTIDE_NONE */
};

static struct iotide_map_entry *entry_for(const struct iotide_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = iotide_hash_word(key) & mask;
    while (map->entries[at].index_plus_one && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static int grow(struct iotide_map *map)
{
    struct iotide_map grown = {.count = map->count,
                               .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return -1;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].index_plus_one)
            *entry_for(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return 0;
}

uint32_t iotide_map_get(const struct iotide_map *map, uint64_t key)
{
    return map->capacity ? entry_for(map, key)->index_plus_one - 1 : IOTIDE_NONE;
}

int iotide_map_put(struct iotide_map *map, uint64_t key, uint32_t index)
{
    if (map->count >= map->capacity / 4 * 3 && grow(map) < 0)
        return -1;
    struct iotide_map_entry *entry = entry_for(map, key);
    map->count += !entry->index_plus_one;
    *entry = (struct iotide_map_entry){key, index + 1};
    return 0;
}

void iotide_map_free(struct iotide_map *map)
{
    free(map->entries);
    *map = (struct iotide_map){0};
}
