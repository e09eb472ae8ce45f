/* anonymise.h: replaces everything that could name a person, project or machine by keyed hashes.
 *
 * One key gives the same pseudonyms in every log, and paths keep the shape of their tree. Counts,
 * times, dates, ranks, pids and file-system types stay.
 */
#ifndef IOTIDE_MODEL_ANONYMISE_H
#define IOTIDE_MODEL_ANONYMISE_H

#include "model/job.h"

/* Call iotide_trace_describe() first, or names inside the trace are missed. Returns -1 if memory
 * ran out; the job is then only partly anonymised and must not be written. */
int iotide_job_anonymise(struct iotide_job *job, const void *key, size_t key_size);

#endif
