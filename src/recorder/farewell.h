/* farewell.h: what a process writes in its journal when it exits of its own accord. */
#ifndef IOTIDE_RECORDER_FAREWELL_H
#define IOTIDE_RECORDER_FAREWELL_H

#include "recorder/recorder.h"

/* Takes NULL, or a recorder with no journal. Later calls are still counted. */
void iotide_farewell(struct iotide_recorder *recorder, int status);

#endif
