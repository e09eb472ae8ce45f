/* objects.c: builds the list with dl_iterate_phdr(), and searches DT_NEEDED breadth first. */
#include "recorder/track/got/objects.h"

#include <link.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/sys.h"

struct object_listing {
    struct iotide_objects objects;
    size_t capacity;
    void (*work)(const struct iotide_objects *objects, void *context);
    void *context;
};

static int add_object(struct dl_phdr_info *found, size_t size, void *context)
{
    struct object_listing *listing = context;
    struct iotide_loaded object = {
        {found->dlpi_addr, NULL}, found->dlpi_name, found->dlpi_phdr, found->dlpi_phnum};
    (void)size;
    for (size_t i = 0; i < object.header_count; i++)
        if (object.headers[i].p_type == PT_DYNAMIC)
            object.elf.dynamic = (const Elf64_Dyn *)(found->dlpi_addr + object.headers[i].p_vaddr);
    if (listing->objects.count < listing->capacity)
        listing->objects.items[listing->objects.count] = object;
    listing->objects.count++;
    listing->objects.unloads = found->dlpi_subs;
    return 0;
}

/* Runs as the first callback of an outer dl_iterate_phdr(), which holds the loader's lock until
 * this returns. */
static int list_and_work(struct dl_phdr_info *first, size_t size, void *context)
{
    struct object_listing *listing = context;
    struct iotide_loaded few[24];
    (void)first, (void)size;
    listing->objects.items = few;
    listing->capacity = IOTIDE_COUNT_OF(few);
    dl_iterate_phdr(add_object, listing);
    size_t bytes =
        listing->objects.count > listing->capacity ? listing->objects.count * sizeof *few : 0;
    if (bytes) {
        listing->capacity = listing->objects.count;
        listing->objects = (struct iotide_objects){.items = iotide_sys_map(-1, bytes)};
        if (!listing->objects.items)
            return 1;
        dl_iterate_phdr(add_object, listing);
    }
    listing->work(&listing->objects, listing->context);
    if (bytes)
        iotide_sys_unmap(listing->objects.items, bytes);
    listing->objects.items = NULL;
    return 1;
}

void iotide_with_objects(void (*work)(const struct iotide_objects *objects, void *context),
                         void *context)
{
    dl_iterate_phdr(list_and_work, &(struct object_listing){.work = work, .context = context});
}

const Elf64_Phdr *iotide_segment_at(const struct iotide_loaded *object, Elf64_Word type,
                                    uintptr_t address)
{
    for (const Elf64_Phdr *header = object->headers;
         header < object->headers + object->header_count; header++)
        if (header->p_type == type &&
            address - object->elf.bias - header->p_vaddr < header->p_memsz)
            return header;
    return NULL;
}

const struct iotide_loaded *iotide_object_at(const struct iotide_objects *objects,
                                             uintptr_t address)
{
    for (size_t i = 0; i < objects->count; i++)
        if (iotide_segment_at(&objects->items[i], PT_LOAD, address))
            return &objects->items[i];
    return NULL;
}

uintptr_t iotide_definition(struct iotide_elf object, const char *name, const char *version)
{
    const Elf64_Sym *symbol = iotide_elf_find(object, name, version);
    unsigned type = symbol ? ELF64_ST_TYPE(symbol->st_info) : STT_NOTYPE;
    return type == STT_FUNC || type == STT_OBJECT ? object.bias + symbol->st_value : 0;
}

static bool is_called(const struct iotide_loaded *object, const char *needed)
{
    const char *names = iotide_elf_table(object->elf, DT_STRTAB);
    Elf64_Xword own = iotide_elf_number(object->elf, DT_SONAME);
    return (names && own && strcmp(names + own, needed) == 0) ||
           strcmp(iotide_base_name(object->path), iotide_base_name(needed)) == 0;
}

/* Searches only the objects that are exactly `depth` dependencies away. */
static uintptr_t definition_at_depth(const struct iotide_objects *objects,
                                     const struct iotide_loaded *object, const char *name,
                                     const char *version, int depth)
{
    if (!depth)
        return iotide_definition(object->elf, name, version);
    const char *names = iotide_elf_table(object->elf, DT_STRTAB);
    uintptr_t found = 0;
    for (const Elf64_Dyn *entry = object->elf.dynamic; names && entry->d_tag != DT_NULL && !found;
         entry++)
        for (size_t i = 0; entry->d_tag == DT_NEEDED && i < objects->count && !found; i++)
            if (is_called(&objects->items[i], names + entry->d_un.d_val))
                found = definition_at_depth(objects, &objects->items[i], name, version, depth - 1);
    return found;
}

uintptr_t iotide_definition_near(const struct iotide_objects *objects,
                                 const struct iotide_loaded *object, const char *name,
                                 const char *version)
{
    enum { DEEPEST = 3 };
    uintptr_t first = 0, near = iotide_definition(object->elf, name, version);
    size_t definers = 0;
    for (size_t i = objects->count; !near && i-- > 0;) {
        uintptr_t address = iotide_definition(objects->items[i].elf, name, version);
        definers += address != 0;
        first = address ? address : first;
    }
    for (int depth = 1; definers > 1 && depth <= DEEPEST && !near; depth++)
        near = definition_at_depth(objects, object, name, version, depth);
    return near ? near : first;
}
