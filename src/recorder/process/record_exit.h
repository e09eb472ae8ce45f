/* record_exit.h: what a process writes in its journal when it exits of its own accord. */
#ifndef IOTIDE_RECORDER_PROCESS_RECORD_EXIT_H
#define IOTIDE_RECORDER_PROCESS_RECORD_EXIT_H

#include "recorder/state/recorder.h"

/* Takes NULL, or a recorder with no journal. Later calls are still counted. */
void iotide_record_exit(struct iotide_recorder *recorder, int status);

#endif
