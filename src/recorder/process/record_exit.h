/* record_exit.h: what a process writes in its journal when it exits normally. */
#ifndef IOTIDE_RECORDER_PROCESS_RECORD_EXIT_H
#define IOTIDE_RECORDER_PROCESS_RECORD_EXIT_H

#include "recorder/state/recorder.h"

/* `recorder` may be NULL, or have no journal. Calls after this one are still counted. */
void iotide_record_exit(struct iotide_recorder *recorder, int status);

#endif
