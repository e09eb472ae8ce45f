/* run_metadata.h: carries a dormant process's metadata into its journal. It neither locks nor uses
 * the heap. */
#ifndef IOTIDE_RECORDER_API_REGIONS_RUN_METADATA_H
#define IOTIDE_RECORDER_API_REGIONS_RUN_METADATA_H

#include "recorder/state/recorder.h"

/* Gives the new journal what was set while the process was dormant. */
void iotide_metadata_replay(struct iotide_recorder *recorder);

#endif
