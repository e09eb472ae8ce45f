/* held.h: passes marks and metadata to the recorder, or holds them until a ConfigManager activates
 * it.
 *
 * Holding puts a region that is open when the manager starts into the profile's paths, and lets its
 * end match. Held regions are per thread, and held metadata is under a mutex. Both are on the heap,
 * so these functions are not async-signal-safe.
 */
#ifndef IOTIDE_RECORDER_CALIPER_HELD_H
#define IOTIDE_RECORDER_CALIPER_HELD_H

#include <stdbool.h>

#include "iotide/region.h"

/* Unless IOTIDE_CALI_MAY_HOLD, marks can go to the recorder directly. */
void iotide_held_begin(enum iotide_region_kind kind, const char *name);
/* A NULL `name` ends the innermost region. */
void iotide_held_end(enum iotide_region_kind kind, const char *name);
/* Returns false while the recorder is dormant. Otherwise passes on the metadata and this thread's
 * held regions; other threads pass on theirs at their next mark. */
bool iotide_held_catch_up(void);
/* Returns the innermost region's name, or NULL if no region is open. */
const char *iotide_held_innermost(void);
void iotide_held_metadata(const char *key, const char *type, const char *value);

#endif
