/* mismatch.h: an end that is not that of the innermost region. */
#ifndef IOTIDE_RECORDER_API_REGIONS_MISMATCH_H
#define IOTIDE_RECORDER_API_REGIONS_MISMATCH_H

#include "recorder/state/region_stack.h"

/* Reports it. If a region of that name is open, it is ended with all that is inside it; otherwise
 * the end is ignored. `name` may be NULL. */
void iotide_end_mismatched(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                           const char *name, size_t length);

#endif
