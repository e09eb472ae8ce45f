/* instances.c: looks up functions in the primary instance's dynamic symbol table. */
#include "recorder/api/instances.h"

#include <errno.h>
#include <link.h>

#include "recorder/api/reason.h"
#include "recorder/sys/elf_symbols.h"
#include "recorder/sys/loading.h"

static iotide_function *find(const char *name)
{
    const Elf64_Sym *symbol = iotide_elf_find(
        (struct iotide_elf){iotide_primary->l_addr, iotide_primary->l_ld}, name, NULL);
    return symbol ? (iotide_function *)(iotide_primary->l_addr + symbol->st_value) : NULL;
}

bool iotide_primary_has(const char *function, struct iotide_reason *reason)
{
    if (find(function))
        return true;
    iotide_refuse(reason, ENOTSUP, iotide_primary->l_name, " was loaded before ",
                  iotide_library_path(), " and so does the counting, but is too old to have ",
                  function);
    return false;
}

static long nothing(void)
{
    return 0;
}

iotide_function *iotide_primary_function(struct iotide_binding *binding)
{
    if (!binding->real) {
        iotide_function *found = find(binding->name);
        binding->real = found ? found : (iotide_function *)nothing;
    }
    return binding->real;
}
