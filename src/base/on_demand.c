/* on_demand.c: dlopen() and dlsym() over a table of function pointers. */
#include "base/on_demand.h"

#include <dlfcn.h>

const char *iotide_load_on_demand(const char *library,
                                  const struct iotide_function_place *functions, size_t count)
{
    void *handle = dlopen(library, RTLD_NOW);
    for (size_t i = 0; i < count; i++)
        if (!handle || !(*functions[i].place = dlsym(handle, functions[i].name)))
            return dlerror();
    return NULL;
}
