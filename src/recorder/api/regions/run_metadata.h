/* run_metadata.h: what the rest of the recorder needs of a run's metadata. */
#ifndef IOTIDE_RECORDER_API_REGIONS_RUN_METADATA_H
#define IOTIDE_RECORDER_API_REGIONS_RUN_METADATA_H

#include "recorder/state/recorder.h"

/* Gives the new journal what was set while the process was dormant. */
void iotide_metadata_replay(struct iotide_recorder *recorder);

#endif
