#include "recorder/copies.h"

#include <errno.h>
#include <link.h>

#include "recorder/elf_symbols.h"
#include "recorder/loading.h"
#include "recorder/reason.h"

bool iotide_is_spare_copy;

/* Found once, in our constructor: the loader's list may change later, but no copy is unloaded. */
static const struct link_map *first_copy;

void iotide_copies_start(void)
{
#ifndef IOTIDE_STATIC
    first_copy = iotide_earlier_copy();
#endif
    iotide_is_spare_copy = first_copy != NULL;
}

static iotide_function *find(const char *name)
{
    const Elf64_Sym *symbol =
        iotide_elf_find((struct iotide_elf){first_copy->l_addr, first_copy->l_ld}, name, NULL);
    return symbol ? (iotide_function *)(first_copy->l_addr + symbol->st_value) : NULL;
}

bool iotide_first_copy_has(const char *function, struct iotide_reason *reason)
{
    if (find(function))
        return true;
    iotide_refuse(reason, ENOTSUP, first_copy->l_name, " was loaded before ", iotide_library_path(),
                  " and so does the counting, but is too old to have ", function);
    return false;
}

static long nothing(void)
{
    return 0;
}

iotide_function *iotide_first_copys(struct iotide_binding *binding)
{
    if (!binding->real) {
        iotide_function *found = find(binding->name);
        binding->real = found ? found : (iotide_function *)nothing;
    }
    return binding->real;
}
