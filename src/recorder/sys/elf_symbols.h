/* elf_symbols.h: reads a loaded object's dynamic symbols, with no lock and no heap. */
#ifndef IOTIDE_RECORDER_SYS_ELF_SYMBOLS_H
#define IOTIDE_RECORDER_SYS_ELF_SYMBOLS_H

#include <elf.h>

struct iotide_elf {
    Elf64_Addr bias;
    const Elf64_Dyn *dynamic;
};

/* An entry of the dynamic section, as a number or as an address; 0 or NULL if it is absent. */
Elf64_Xword iotide_elf_number(struct iotide_elf object, Elf64_Sxword tag);
const void *iotide_elf_table(struct iotide_elf object, Elf64_Sxword tag);

/* The object's definition of a name, or NULL. If `version` is NULL, the default version is
 * preferred to a retired one. */
const Elf64_Sym *iotide_elf_find(struct iotide_elf object, const char *name, const char *version);
/* The version that the symbol with this index has or asks for, or NULL. */
const char *iotide_elf_version(struct iotide_elf object, Elf64_Word index);
/* The version in which the object imports a name; NULL if it does not, or asks for none. */
const char *iotide_elf_imported_version(struct iotide_elf object, const char *name);

#endif
