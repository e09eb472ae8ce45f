/* binding.c: finds the functions that the wrappers hide.
 *
 * A name is looked up at its first call, which may be in a signal handler or under an allocator's
 * lock. dlsym() locks, may allocate, clears dlerror() and misses retired versions such as __xstat,
 * so the loaded objects' hash tables are read directly. Only objects loaded at start-up are looked
 * at, since the search ends at libc, and those never go away.
 */
#include "recorder/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/fixed_text.h"

static long missing(void)
{
    errno = ENOSYS;
    return -1;
}

#ifdef IOTIDE_STATIC

static void *find_next(const char *name)
{
    (void)name;
    return NULL;
}

const char *iotide_library_path(void)
{
    return "";
}

#else

enum { VERSION_HIDDEN = 0x8000 };

static const Elf64_Dyn *dynamic_entry(const Elf64_Dyn *entry, Elf64_Sxword tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry : NULL;
}

static const void *dynamic_table(const struct link_map *object, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = dynamic_entry(object->l_ld, tag);
    if (!entry)
        return NULL;
    Elf64_Addr address = entry->d_un.d_ptr; /* some loaders relocate it, some do not */
    return (const void *)(address < object->l_addr ? address + object->l_addr : address);
}

static const struct link_map *own_object(void)
{
    const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    Elf64_Addr bias = 0;
    const Elf64_Dyn *debug = NULL;
    for (size_t i = 0; i < count; i++) {
        if (headers[i].p_type == PT_PHDR)
            bias = (Elf64_Addr)headers - headers[i].p_vaddr;
        if (headers[i].p_type == PT_DYNAMIC && headers[0].p_type == PT_PHDR)
            debug = dynamic_entry((const Elf64_Dyn *)(bias + headers[i].p_vaddr), DT_DEBUG);
    }
    const struct r_debug *loader = debug ? (const struct r_debug *)debug->d_un.d_ptr : NULL;
    const struct link_map *object = loader ? loader->r_map : NULL;
    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object;
}

/* The default version of the name, else a retired one, else NULL. */
static const Elf64_Sym *find_symbol(const struct link_map *object, const uint32_t *table,
                                    const char *name)
{
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *chains = buckets + table[0];
    uint32_t index = table[0] ? buckets[hash % table[0]] : 0;
    if (!index)
        return NULL;
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB), *retired = NULL;
    const Elf64_Half *versions = dynamic_table(object, DT_VERSYM);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (; symbols && names; index++) {
        uint32_t link = chains[index - table[1]];
        const Elf64_Sym *symbol = &symbols[index];
        if ((link | 1) == (hash | 1) && symbol->st_shndx != SHN_UNDEF &&
            strcmp(names + symbol->st_name, name) == 0) {
            if (!versions || !(versions[index] & VERSION_HIDDEN))
                return symbol;
            retired = symbol;
        }
        if (link & 1)
            break;
    }
    return retired;
}

static void *find_next(const char *name)
{
    const struct link_map *object = own_object();
    while (object && (object = object->l_next)) {
        const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
        const Elf64_Sym *symbol = table ? find_symbol(object, table, name) : NULL;
        if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
            return (void *)(object->l_addr + symbol->st_value);
        if (symbol || !table)
            break; /* an indirect function or an old hash table: the loader's business */
        if (iotide_starts_with(iotide_base_name(object->l_name), "libc.so"))
            return NULL;
    }
    return dlsym(RTLD_NEXT, name);
}

const char *iotide_library_path(void)
{
    const struct link_map *object = own_object();
    return object ? object->l_name : "";
}

#endif

iotide_function *iotide_bind(struct iotide_binding *binding)
{
    int saved_errno = errno;
    iotide_function *real = (iotide_function *)find_next(binding->name);
    if (!real)
        real = (iotide_function *)missing;
    atomic_store_explicit(&binding->real, real, memory_order_relaxed);
    errno = saved_errno;
    return real;
}
