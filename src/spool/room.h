/* room.h: how much of the spool and of the traces' directory a recording may take. No heap, no
 * stdio. */
#ifndef IOTIDE_SPOOL_ROOM_H
#define IOTIDE_SPOOL_ROOM_H

#include "spool/recording.h"

/* Asks for more spool. Refuses past the user's limit, and when the file system is nearly full. */
int iotide_recording_reserve(struct iotide_recording *recording, uint64_t bytes);
/* The same question for the trace's directory and its limit. */
bool iotide_recording_may_spill(const struct iotide_recording *recording, uint64_t bytes);

#endif
