/* hook.h: wrappers for the functions of libraries other than libc.
 *
 * Their names are never exported, which would mislead a program that probes for them. Instead each
 * import of one is pointed at a thunk that remembers the real function, and the loaded copy of the
 * library that it is in. So one build serves every MPI and every HDF5, several at once too.
 *
 *   IOTIDE_FAMILY(hdf5, "H5get_libversion");
 *   IOTIDE_GOT_HOOK(hdf5, int, H5Fclose, (int64_t file))
 *   {
 *       struct iotide_import import = iotide_import();
 *       return IOTIDE_IMPORTED(import, H5Fclose)(file);
 *   }
 *
 * These libraries use the heap and locks themselves, so their layers may too.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_HOOK_H
#define IOTIDE_RECORDER_TRACK_GOT_HOOK_H

#include "recorder/sys/binding.h"
#include "recorder/sys/elf_symbols.h"

/* One loaded copy of a library. It is never freed. */
struct iotide_library {
    void *_Atomic state; /* the layer's own; NULL at first */
    const char *path;
    const char *marker;
    struct iotide_elf object;
    struct iotide_library *next;
};

/* A function or variable, as that copy itself would find it; or NULL. It is slow, so keep it. */
void *iotide_library_symbol(const struct iotide_library *library, const char *name);

struct iotide_import {
    _Alignas(32) iotide_function *wrapper;
    iotide_function *real;
    struct iotide_library *library;
};

extern struct iotide_import iotide_imports[];
extern __thread unsigned iotide_current_import;

/* Which import this call came through. Ask before calling anything else. */
IOTIDE_INLINE struct iotide_import iotide_import(void)
{
    return iotide_imports[iotide_current_import];
}

#define IOTIDE_IMPORTED(import, name) ((__typeof__(&hook_##name))(import).real)

/* Once a family: `marker` is a function that a copy of the library defines, and a tool does not. */
#define IOTIDE_FAMILY(family, marker) IOTIDE_FAMILY_ENTRY(family, "-", marker)
/* For a library whose calls of its own functions are the program's, made through the bindings for
 * other languages that it holds. */
#define IOTIDE_FAMILY_WITH_BINDINGS(family, marker) IOTIDE_FAMILY_ENTRY(family, "+", marker)

/* For functions of others, such as libc's, that are wrapped only where that library calls them. */
#define IOTIDE_FAMILY_OF_ITS_IMPORTS(family, marker) IOTIDE_FAMILY_ENTRY(family, "<", marker)

#define IOTIDE_FAMILY_ENTRY(family, flag, marker)                                   \
    __asm__(".pushsection iotide_families, \"a\"\n.ascii \"" flag "\"\n"            \
            ".globl iotide_family_" #family "\n.hidden iotide_family_" #family "\n" \
            "iotide_family_" #family ": .asciz \"" marker "\"\n.popsection")

/* The table holds offsets, not pointers, so that it costs nothing to load. */
#define IOTIDE_GOT_HOOK_ALIAS(family, alias, name)                          \
    __asm__(".pushsection .rodata\n1: .asciz \"" #alias "\"\n.popsection\n" \
            ".pushsection iotide_got_hooks, \"a\"\n.balign 4\n"             \
            ".long 1b - ., hook_" #name " - ., iotide_family_" #family " - .\n.popsection")

#define IOTIDE_GOT_HOOK(family, type, name, parameters) \
    IOTIDE_GOT_HOOK_ALIAS(family, name, name);          \
    __attribute__((used)) static type hook_##name parameters

#endif
