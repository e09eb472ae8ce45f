/* region_paths.h: finds a child of the innermost region by name. Names are compared by their bytes,
 * since the program may reuse a name's buffer.
 */
#ifndef IOTIDE_RECORDER_STATE_REGION_PATHS_H
#define IOTIDE_RECORDER_STATE_REGION_PATHS_H

#include "base/hash.h"
#include "recorder/state/region_stack.h"

/* Finds or adds the child. Past a limit it returns the region "(other regions)" instead, or 0 if
 * that has no room either. */
iotide_ref iotide_region_child(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                               const char *name, size_t length);

IOTIDE_INLINE bool iotide_region_is_named(const struct iotide_journal_region *region,
                                          const char *name, size_t length)
{
    return region->length == length && iotide_same_bytes(region->name, name, length);
}

#endif
