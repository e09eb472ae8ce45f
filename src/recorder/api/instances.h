/* instances.h: a process may hold several instances of this library, such as a site's and a
 * wheel's.
 *
 * Only the primary, which was loaded first, does anything. In a secondary instance, each public
 * function that has state forwards its call:
 *
 *   if (iotide_is_secondary)
 *       return IOTIDE_IN_PRIMARY(iotide_record_stop)(reason);
 *
 * Forwarding neither locks nor allocates.
 */
#ifndef IOTIDE_RECORDER_API_INSTANCES_H
#define IOTIDE_RECORDER_API_INSTANCES_H

#include "iotide/api.h"
#include "recorder/state/recorder.h"

/* Whether the primary defines the function. If not, `reason` names both instances. */
bool iotide_primary_has(const char *function, struct iotide_reason *reason);

/* Finds and caches the primary's function. If the primary is too old to have it, returns a stub
 * that returns 0. */
iotide_function *iotide_primary_function(struct iotide_binding *binding);

#define IOTIDE_IN_PRIMARY(function)                                               \
    __extension__({                                                               \
        static struct iotide_binding binding = {#function, (iotide_function *)0}; \
        (__typeof__(&function))iotide_primary_function(&binding);                 \
    })

#endif
