/* rank_guard.h: when one rank fails, a launcher kills the process groups of all, `run` included. */
#ifndef IOTIDE_COLLECT_RECORDING_RANK_GUARD_H
#define IOTIDE_COLLECT_RECORDING_RANK_GUARD_H

#include "spool/recording.h"

/* Leaves a process in a session of its own, which recovers the tree if this one ends without having
 * removed it. To be called before the tree's folder is locked, and before becoming a subreaper. */
void iotide_guard_rank(struct iotide_recording *tree);

#endif
