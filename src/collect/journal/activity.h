/* activity.h: tells whether a running tree has done anything, without collecting it. */
#ifndef IOTIDE_COLLECT_JOURNAL_ACTIVITY_H
#define IOTIDE_COLLECT_JOURNAL_ACTIVITY_H

#include <stdint.h>

/* A number that changes with every call that a process of the tree makes. */
uint64_t iotide_recording_activity(const char *path);

#endif
