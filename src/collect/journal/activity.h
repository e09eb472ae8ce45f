/* activity.h: tells whether a running recording has done anything, without collecting it. */
#ifndef IOTIDE_COLLECT_JOURNAL_ACTIVITY_H
#define IOTIDE_COLLECT_JOURNAL_ACTIVITY_H

#include <stdint.h>

/* A number that changes with every call that a process of the recording makes. */
uint64_t iotide_recording_activity(const char *path);

#endif
