/* preload.h: sets the variables that make the programs which this process starts record. */
#ifndef IOTIDE_COLLECT_RECORDING_PRELOAD_H
#define IOTIDE_COLLECT_RECORDING_PRELOAD_H

#include "base/error.h"
#include "spool/recording.h"

int iotide_preload_into_children(struct iotide_recording *tree, const char *library,
                                 struct iotide_error *error);

#endif
