/* binding.c: finds the real functions behind the wrappers.
 *
 * A name is looked up at its first call, which may be in a signal handler or under an allocator's
 * lock. dlsym() locks, may allocate, clears dlerror() and misses retired versions such as __xstat,
 * so the loaded objects' hash tables are read directly. The search ends at libc, so it visits only
 * objects that were loaded at start-up and are never unloaded.
 *
 * Two rare cases do take the loader's recursive lock: dl_iterate_phdr() for librt's functions, and
 * dlsym() for an indirect function or where the loader's list of objects cannot be found.
 */
#include "recorder/sys/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "base/fixed_text.h"
#include "recorder/sys/elf_symbols.h"
#include "recorder/sys/loading.h"

static long missing(void)
{
    errno = ENOSYS;
    return -1;
}

static _Atomic uintptr_t librt_start, librt_end;

bool iotide_is_in_librt(const void *code)
{
    return (uintptr_t)code < librt_end && (uintptr_t)code >= librt_start;
}

#ifdef IOTIDE_STATIC

void *iotide_next_definition(const char *name)
{
    (void)name;
    return NULL;
}

#else

struct librt_search {
    const char *name;
    void *found;
};

static int search_librt(struct dl_phdr_info *object, size_t size, void *context)
{
    struct librt_search *search = context;
    (void)size;
    if (!iotide_starts_with(iotide_base_name(object->dlpi_name), "librt.so"))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        struct iotide_elf elf = {
            object->dlpi_addr,
            (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr)};
        const Elf64_Sym *symbol = object->dlpi_phdr[i].p_type == PT_DYNAMIC
                                      ? iotide_elf_find(elf, search->name, NULL)
                                      : NULL;
        if (symbol)
            search->found = (void *)(object->dlpi_addr + symbol->st_value);
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X) {
            librt_start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            librt_end = librt_start + object->dlpi_phdr[i].p_memsz;
        }
    }
    return 1;
}

/* Before glibc 2.34, aio_read() and shm_open() are in librt, which may come after libc or be loaded
 * later. librt is never unloaded. */
static void *find_in_librt(const char *name)
{
    struct librt_search search = {name, NULL};
    if (iotide_starts_with(name, "aio_") || iotide_starts_with(name, "lio_") ||
        iotide_starts_with(name, "shm_"))
        dl_iterate_phdr(search_librt, &search);
    return search.found;
}

void *iotide_next_definition(const char *name)
{
    if (strcmp(name, "shm_open") == 0 || iotide_starts_with(name, "aio_fsync"))
        find_in_librt(name); /* notes librt's address range, even if it precedes libc */
    for (const struct link_map *object = iotide_next_object(); object; object = object->l_next) {
        const Elf64_Sym *symbol =
            iotide_elf_find((struct iotide_elf){object->l_addr, object->l_ld}, name, NULL);
        if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
            return (void *)(object->l_addr + symbol->st_value);
        if (symbol)
            break; /* only the loader can resolve an indirect function */
        if (iotide_is_libc(object))
            return find_in_librt(name);
    }
    return dlsym(RTLD_NEXT, name);
}

#endif

iotide_function *iotide_bind(struct iotide_binding *binding)
{
    int saved_errno = errno;
    iotide_function *real = (iotide_function *)iotide_next_definition(binding->name);
    if (!real)
        real = (iotide_function *)missing;
    atomic_store_explicit(&binding->real, real, memory_order_relaxed);
    errno = saved_errno;
    return real;
}
