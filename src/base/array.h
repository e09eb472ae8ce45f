/* array.h: growth for plain C arrays. */
#ifndef IOTIDE_BASE_ARRAY_H
#define IOTIDE_BASE_ARRAY_H

#include <stddef.h>

#define IOTIDE_ARRAY(type) \
    struct {               \
        type *items;       \
        size_t count;      \
        size_t capacity;   \
    }

/* Makes room for `needed` items behind the pointer at `items`. Returns -1 if memory ran out. */
int iotide_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);
void *iotide_push_item(void *items, size_t *count, size_t *capacity, size_t item_size);

/* Appends a zeroed item to an IOTIDE_ARRAY and returns it, or NULL if memory ran out. */
#define iotide_push(array)                                                          \
    ((__typeof__((array)->items))iotide_push_item(&(array)->items, &(array)->count, \
                                                  &(array)->capacity,               \
                                                  sizeof(__typeof__(*(array)->items))))

int iotide_append_item(void *items, size_t *count, size_t *capacity, size_t item_size,
                       const void *item);

/* Appends a copy of an item, given as a value or in braces. Returns -1 if memory ran out. */
#define iotide_append(array, ...)                                            \
    iotide_append_item(&(array)->items, &(array)->count, &(array)->capacity, \
                       sizeof(__typeof__(*(array)->items)),                  \
                       (__typeof__(*(array)->items)[1]){__VA_ARGS__})

#endif
