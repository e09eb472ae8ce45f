/* room.h: how much memory and disk a recording may take. No heap, no stdio.
 *
 * The pages of a tmpfs are memory, and are charged to the job's cgroup. So all of a user's
 * recordings together keep to a *share* of it: 1/16 of the tmpfs or 1/32 of the cgroup's limit,
 * whichever is less. What does not fit goes to the recording's overflow directory, on a local disk.
 */
#ifndef IOTIDE_SPOOL_ROOM_H
#define IOTIDE_SPOOL_ROOM_H

#include "spool/recording.h"

enum { IOTIDE_TMPFS_SHARES = 16, IOTIDE_CGROUP_SHARES = 32 };

/* Where room is wanted. A request for the spool has the value of the shares that it may fill. */
enum iotide_room {
    IOTIDE_ROOM_DISK,
    IOTIDE_ROOM_SPOOL,
    IOTIDE_ROOM_NO_DISK,   /* for detail that cannot go to a disk */
    IOTIDE_ROOM_ESSENTIAL, /* for what keeps the totals exact, and cannot go to a disk */
};

/* Returns 0, -EDQUOT past IOTIDE_SPOOL_LIMIT, or -ENOSPC past the share and when the file
 * system is nearly full. */
int iotide_recording_reserve(struct iotide_recording *recording, uint64_t bytes,
                             enum iotide_room room);
void iotide_recording_release(struct iotide_recording *recording, uint64_t bytes,
                              enum iotide_room room);
/* Whether the trace's directory and its limit allow `bytes` more. */
bool iotide_recording_may_spill(const struct iotide_recording *recording, uint64_t bytes);

/* The share in bytes, with the cgroup's limit read; UINT64_MAX if the spool is not in memory. */
uint64_t iotide_recording_share(struct iotide_recording *recording);

/* Names a new recording's overflow directory, which is made only when it is needed. */
void iotide_overflow_choose(struct iotide_recording *recording);
/* Makes that directory. Returns why this process cannot use it, or NULL. */
const char *iotide_overflow_prepare(struct iotide_recording *recording);

#endif
