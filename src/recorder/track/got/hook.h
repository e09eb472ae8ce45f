/* hook.h: GOT hooks, which interpose on the functions of libraries other than libc.
 *
 * Exporting a hook under the function's name would mislead a program that probes for the library.
 * Instead, each GOT entry that imports the function is pointed at a thunk, which identifies the
 * real function and the loaded copy of its library. One build therefore serves every MPI and every
 * HDF5, even several in one process. A family is the set of hooks for one library.
 *
 *   IOTIDE_FAMILY(hdf5, "H5get_libversion");
 *   IOTIDE_GOT_HOOK(hdf5, int, H5Fclose, (int64_t file))
 *   {
 *       struct iotide_import import = iotide_import();
 *       return IOTIDE_IMPORTED(import, H5Fclose)(file);
 *   }
 *
 * These libraries allocate and lock, so their hooks may too: none need be async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_HOOK_H
#define IOTIDE_RECORDER_TRACK_GOT_HOOK_H

#include "recorder/sys/binding.h"
#include "recorder/sys/elf_symbols.h"

/* One loaded copy of a library. It is never freed. */
struct iotide_library {
    void *_Atomic state; /* private to the library's hooks; NULL at first */
    const char *path;
    const char *marker;
    struct iotide_elf object;
    struct iotide_library *next;
};

/* Resolves a function or variable as that copy of the library would, or returns NULL. This takes
 * the loader's lock and is slow, so cache the result. */
void *iotide_library_symbol(const struct iotide_library *library, const char *name);

struct iotide_import {
    _Alignas(32) iotide_function *wrapper;
    iotide_function *real;
    struct iotide_library *library;
};

extern struct iotide_import iotide_imports[];
extern __thread unsigned iotide_current_import;

/* The import that this call came through. Read it first: any other hooked call overwrites it. */
IOTIDE_INLINE struct iotide_import iotide_import(void)
{
    return iotide_imports[iotide_current_import];
}

#define IOTIDE_IMPORTED(import, name) ((__typeof__(&hook_##name))(import).real)

/* Declares a family. `marker` is a function that every copy of the library defines, and that a
 * profiling tool in front of the library does not. */
#define IOTIDE_FAMILY(family, marker) IOTIDE_FAMILY_ENTRY(family, "-", marker)
/* For a library that contains bindings for other languages. Its calls to its own functions are made
 * for the program, so they are hooked too. */
#define IOTIDE_FAMILY_WITH_BINDINGS(family, marker) IOTIDE_FAMILY_ENTRY(family, "+", marker)

/* For functions defined elsewhere, such as in libc, and hooked only where this library calls
 * them. */
#define IOTIDE_FAMILY_OF_ITS_IMPORTS(family, marker) IOTIDE_FAMILY_ENTRY(family, "<", marker)

#define IOTIDE_FAMILY_ENTRY(family, flag, marker)                                   \
    __asm__(".pushsection iotide_families, \"a\"\n.ascii \"" flag "\"\n"            \
            ".globl iotide_family_" #family "\n.hidden iotide_family_" #family "\n" \
            "iotide_family_" #family ": .asciz \"" marker "\"\n.popsection")

/* The table of hooks holds offsets, not pointers, so that loading it needs no relocations. */
#define IOTIDE_GOT_HOOK_ALIAS(family, alias, name)                          \
    __asm__(".pushsection .rodata\n1: .asciz \"" #alias "\"\n.popsection\n" \
            ".pushsection iotide_got_hooks, \"a\"\n.balign 4\n"             \
            ".long 1b - ., hook_" #name " - ., iotide_family_" #family " - .\n.popsection")

#define IOTIDE_GOT_HOOK(family, type, name, parameters) \
    IOTIDE_GOT_HOOK_ALIAS(family, name, name);          \
    __attribute__((used)) static type hook_##name parameters

#endif
