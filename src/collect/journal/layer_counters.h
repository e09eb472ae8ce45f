/* layer_counters.h: which counters each layer can have. The code that writes rows is asked, so
 * there is no second list to keep in step. */
#ifndef IOTIDE_COLLECT_JOURNAL_LAYER_COUNTERS_H
#define IOTIDE_COLLECT_JOURNAL_LAYER_COUNTERS_H

#include "model/job.h"

/* A job whose layers have a column for every counter that a recording or a Darshan log can give
 * them, and for one member of each family that has no fixed members. NULL if memory ran out. */
struct iotide_job *iotide_job_of_all_counters(void);

#endif
