/* held.h: passes marks and metadata to the recorder, or holds them until a ConfigManager wakes it.
 *
 * So a region that is open when the manager starts is in the profile's paths, and its end matches.
 */
#ifndef IOTIDE_RECORDER_CALIPER_HELD_H
#define IOTIDE_RECORDER_CALIPER_HELD_H

#include <stdbool.h>

#include "iotide/region.h"

/* Unless IOTIDE_CALI_MAY_HOLD, marks can go to the recorder directly. */
void iotide_held_begin(enum iotide_region_kind kind, const char *name);
/* NULL ends the innermost. */
void iotide_held_end(enum iotide_region_kind kind, const char *name);
/* False while the recorder sleeps. Otherwise it passes on the metadata and what this thread holds;
 * other threads do so at their next mark. */
bool iotide_held_catch_up(void);
/* NULL if there is none. */
const char *iotide_held_innermost(void);
void iotide_held_metadata(const char *key, const char *type, const char *value);

#endif
