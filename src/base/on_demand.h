/* on_demand.h: loads a library only when it is needed, as it would slow every other start. */
#ifndef IOTIDE_BASE_ON_DEMAND_H
#define IOTIDE_BASE_ON_DEMAND_H

#include <stddef.h>

struct iotide_function_place {
    const char *name;
    void **place;
};

/* Returns why the library or one of the functions is not there, or NULL. */
const char *iotide_load_on_demand(const char *library,
                                  const struct iotide_function_place *functions, size_t count);

#endif
