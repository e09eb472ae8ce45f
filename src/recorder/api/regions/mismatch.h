/* mismatch.h: handles an end that does not name the innermost region.
 *
 * This runs on the thread that owns the slot, and neither locks nor uses the heap.
 */
#ifndef IOTIDE_RECORDER_API_REGIONS_MISMATCH_H
#define IOTIDE_RECORDER_API_REGIONS_MISMATCH_H

#include "recorder/state/region_stack.h"

/* Counts the mismatch. If a region of that name is open, ends it and every region inside it;
 * otherwise the end is ignored. `name` may be NULL. */
void iotide_end_mismatched(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                           const char *name, size_t length);

#endif
