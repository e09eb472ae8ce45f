/* claim.h: lets one process at a time, of any node, merge a folder of parts. */
#ifndef IOTIDE_COLLECT_RECORDING_CLAIM_H
#define IOTIDE_COLLECT_RECORDING_CLAIM_H

#include <stdbool.h>

/* False if another holds the claim. A dead holder's is taken over: at once on its own node, and
 * after ten minutes elsewhere. */
bool iotide_claim_parts(const char *parts, int *lock);

/* Takes the claim out of the folder, which may have been renamed since. The lock stays open. */
void iotide_remove_claim(const char *parts);

void iotide_release_parts(const char *parts, int lock);

#endif
