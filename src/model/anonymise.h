/* anonymise.h: replaces all that could name a person, project or machine by keyed hashes.
 *
 * One key gives the same stand-ins in every log, and paths keep the shape of their tree. Counts,
 * times, dates, ranks, pids and file-system types stay.
 */
#ifndef IOTIDE_MODEL_ANONYMISE_H
#define IOTIDE_MODEL_ANONYMISE_H

#include "model/job.h"

/* A trace must have been described. If memory runs out it returns -1, and the job is half done. */
int iotide_job_anonymise(struct iotide_job *job, const void *key, size_t key_size);

#endif
