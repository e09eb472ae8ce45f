/* preload.h: sets the variables that make the programs which this process starts record. */
#ifndef IOTIDE_CLI_RECORDING_PRELOAD_H
#define IOTIDE_CLI_RECORDING_PRELOAD_H

#include "base/error.h"
#include "spool/tree.h"

int iotide_preload_into_children(struct iotide_tree *tree, const char *library,
                                 struct iotide_error *error);

#endif
