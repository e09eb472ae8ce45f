/* copies.h: a process may hold several copies of this library, such as a site's and a wheel's.
 *
 * Only the one that was loaded first does anything. In the others each public function that has
 * state passes its call on:
 *
 *   if (iotide_is_spare_copy)
 *       return IOTIDE_IN_FIRST_COPY(iotide_record_stop)(reason);
 */
#ifndef IOTIDE_RECORDER_COPIES_H
#define IOTIDE_RECORDER_COPIES_H

#include <stdbool.h>

#include "iotide/api.h"
#include "recorder/binding.h"

extern bool iotide_is_spare_copy;

/* Sets that, at start-up. */
void iotide_copies_start(void);

/* If not, `reason` says which two copies there are. */
bool iotide_first_copy_has(const char *function, struct iotide_reason *reason);

/* If the first copy is too old to have the function: one that does nothing and returns 0. */
iotide_function *iotide_first_copys(struct iotide_binding *binding);

#define IOTIDE_IN_FIRST_COPY(function)                                            \
    __extension__({                                                               \
        static struct iotide_binding binding = {#function, (iotide_function *)0}; \
        (__typeof__(&function))iotide_first_copys(&binding);                      \
    })

#endif
