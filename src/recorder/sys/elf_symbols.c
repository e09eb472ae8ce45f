/* elf_symbols.c: looks symbols up in an object's GNU or System V hash table. */
#include "recorder/sys/elf_symbols.h"

#include <stdbool.h>
#include <string.h>

enum { VERSION_HIDDEN = 0x8000 };

Elf64_Xword iotide_elf_number(struct iotide_elf object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object.dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

const void *iotide_elf_table(struct iotide_elf object, Elf64_Sxword tag)
{
    Elf64_Addr address = iotide_elf_number(object, tag); /* only some loaders relocate it */
    return (const void *)(address && address < object.bias ? address + object.bias : address);
}

static const void *past(const void *entry, Elf64_Word offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

const char *iotide_elf_version(struct iotide_elf object, Elf64_Word index)
{
    const Elf64_Half *versions = iotide_elf_table(object, DT_VERSYM);
    const char *names = iotide_elf_table(object, DT_STRTAB);
    unsigned number = versions && names ? versions[index] & ~VERSION_HIDDEN : 0;
    if (number <= VER_NDX_GLOBAL)
        return NULL;
    for (const Elf64_Verdef *own = iotide_elf_table(object, DT_VERDEF); own;
         own = past(own, own->vd_next))
        if (own->vd_ndx == number && own->vd_aux)
            return names + ((const Elf64_Verdaux *)past(own, own->vd_aux))->vda_name;
    for (const Elf64_Verneed *file = iotide_elf_table(object, DT_VERNEED); file;
         file = past(file, file->vn_next))
        for (const Elf64_Vernaux *need = past(file, file->vn_aux); need;
             need = past(need, need->vna_next))
            if ((need->vna_other & ~VERSION_HIDDEN) == number)
                return names + need->vna_name;
    return NULL;
}

const char *iotide_elf_imported_version(struct iotide_elf object, const char *name)
{
    static const Elf64_Sxword TAGS[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *symbols = iotide_elf_table(object, DT_SYMTAB);
    const char *names = iotide_elf_table(object, DT_STRTAB);
    for (size_t i = 0; symbols && names && i < 2; i++) {
        const Elf64_Rela *table = iotide_elf_table(object, TAGS[i][0]);
        size_t count = table ? iotide_elf_number(object, TAGS[i][1]) / sizeof *table : 0;
        size_t relative = TAGS[i][0] == DT_RELA ? iotide_elf_number(object, DT_RELACOUNT) : 0;
        for (size_t at = relative; at < count; at++) {
            Elf64_Word index = ELF64_R_SYM(table[at].r_info);
            if (symbols[index].st_shndx == SHN_UNDEF &&
                strcmp(names + symbols[index].st_name, name) == 0)
                return iotide_elf_version(object, index);
        }
    }
    return NULL;
}

struct symbol_search {
    struct iotide_elf object;
    const char *name, *version;
    const Elf64_Sym *best;
};

/* Notes the symbol if it matches. True if the search can stop, as no better match can follow. */
static bool consider(struct symbol_search *search, Elf64_Word index)
{
    const Elf64_Sym *symbols = iotide_elf_table(search->object, DT_SYMTAB);
    const char *names = iotide_elf_table(search->object, DT_STRTAB);
    if (!symbols || !names || symbols[index].st_shndx == SHN_UNDEF ||
        strcmp(names + symbols[index].st_name, search->name) != 0)
        return false;
    const char *version = iotide_elf_version(search->object, index);
    if (search->version && version && strcmp(search->version, version) != 0)
        return false;
    search->best = &symbols[index];
    const Elf64_Half *versions = iotide_elf_table(search->object, DT_VERSYM);
    return search->version || !versions || !(versions[index] & VERSION_HIDDEN);
}

static void search_gnu_table(struct symbol_search *search, const uint32_t *table)
{
    uint32_t hash = 5381;
    for (const char *at = search->name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2], *chains = buckets + table[0];
    for (uint32_t index = table[0] ? buckets[hash % table[0]] : 0; index; index++) {
        uint32_t link = chains[index - table[1]];
        if (((link | 1) == (hash | 1) && consider(search, index)) || link & 1)
            return;
    }
}

static void search_old_table(struct symbol_search *search, const uint32_t *table)
{
    uint32_t hash = 0;
    for (const char *at = search->name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
    }
    const uint32_t *buckets = table + 2, *chains = buckets + table[0];
    uint32_t index = table[0] ? buckets[hash % table[0]] : 0;
    while (index && !consider(search, index))
        index = chains[index];
}

const Elf64_Sym *iotide_elf_find(struct iotide_elf object, const char *name, const char *version)
{
    struct symbol_search search = {object, name, version, NULL};
    const uint32_t *table = iotide_elf_table(object, DT_GNU_HASH);
    if (table)
        search_gnu_table(&search, table);
    else if ((table = iotide_elf_table(object, DT_HASH)))
        search_old_table(&search, table);
    return search.best;
}
