/* on_demand.h: loads an optional library, because linking it would slow the start of every
 * command. Nothing is remembered: call it once, when the library is first needed. */
#ifndef IOTIDE_BASE_ON_DEMAND_H
#define IOTIDE_BASE_ON_DEMAND_H

#include <stddef.h>

struct iotide_function_place {
    const char *name;
    void **place;
};

/* Sets each function pointer. Returns NULL, or dlerror()'s text if the library or a function is
 * missing. */
const char *iotide_load_on_demand(const char *library,
                                  const struct iotide_function_place *functions, size_t count);

#endif
