/* iotide_link_name.h: what iotide's versions of Caliper's and Adiak's headers share.
 *
 * Each function is linked as iotide_NAME, and no C++ function is exported. So a process may hold a
 * real Caliper too, and neither gets the other's calls.
 */
#ifndef IOTIDE_LINK_NAME_H
#define IOTIDE_LINK_NAME_H

#include "../iotide/api.h"

#define IOTIDE_RENAMED(type, name, parameters) \
    IOTIDE_API type name parameters __asm__("iotide_" #name)
#define IOTIDE_LOCAL __attribute__((visibility("hidden")))

#endif
