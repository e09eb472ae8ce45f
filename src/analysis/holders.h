/* holders.h: finds the file that holds a dataset or a variable. */
#ifndef IOTIDE_ANALYSIS_HOLDERS_H
#define IOTIDE_ANALYSIS_HOLDERS_H

#include "model/job.h"

/* Adds the files of one layer to an index by name. -1 if memory ran out. */
int iotide_index_files(const struct iotide_job *job, enum iotide_layer layer,
                       struct iotide_map *files);
/* The indexed object that has this name or holds it, or IOTIDE_NONE. */
uint32_t iotide_holder_of(const struct iotide_map *files, const char *name);

#endif
