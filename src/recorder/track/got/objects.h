/* objects.h: lists the loaded ELF objects, and finds which of them defines a symbol.
 *
 * iotide_with_objects() takes the loader's lock, so it is not async-signal-safe. The other
 * functions only read the list that it provides. None uses the heap.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_OBJECTS_H
#define IOTIDE_RECORDER_TRACK_GOT_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "recorder/sys/elf_symbols.h"

struct iotide_loaded {
    struct iotide_elf elf;
    const char *path;
    const Elf64_Phdr *headers;
    size_t header_count;
};

/* In the order in which they were loaded; the first is the program. */
struct iotide_objects {
    struct iotide_loaded *items;
    size_t count;
    unsigned long long unloads;
};

/* Calls `work` under the loader's lock, which is also all the locking that rebinding needs. */
void iotide_with_objects(void (*work)(const struct iotide_objects *objects, void *context),
                         void *context);

/* The object's segment of this type that holds the address, or NULL. */
const Elf64_Phdr *iotide_segment_at(const struct iotide_loaded *object, Elf64_Word type,
                                    uintptr_t address);
const struct iotide_loaded *iotide_object_at(const struct iotide_objects *objects,
                                             uintptr_t address);

/* The address of the object's definition of `name`, or 0. Indirect functions and thread-local
 * variables give 0. */
uintptr_t iotide_definition(struct iotide_elf object, const char *name, const char *version);
/* The nearest definition in the object or its dependencies, else the first in load order, else
 * 0. */
uintptr_t iotide_definition_near(const struct iotide_objects *objects,
                                 const struct iotide_loaded *object, const char *name,
                                 const char *version);

#endif
