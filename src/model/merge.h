/* merge.h: makes one job of several, or of a part of one. Inputs are taken one at a time.
 *
 * All times move to the clock of the earliest start. Inputs that are parts of one job (one batch
 * id, ranks from a launcher, no rank in two of them) keep their ranks; otherwise each input's ranks
 * follow those of the input before.
 */
#ifndef IOTIDE_MODEL_MERGE_H
#define IOTIDE_MODEL_MERGE_H

#include "model/filter.h"

struct iotide_merger;

/* `filter` may be NULL, and must outlast the merger. `keep_ranks` never renumbers. Yields NULL if
 * memory ran out. */
struct iotide_merger *iotide_merger_new(const struct iotide_filter *filter, bool keep_ranks);
/* Takes ownership of the job, on failure too, and frees it at once unless it has a trace. Each
 * trace keeps its file open, so adding many raises the process's soft limit on open files. */
int iotide_merger_add(struct iotide_merger *merger, struct iotide_job *job,
                      struct iotide_error *error);
/* Returns the merged job, which the caller then owns. Call it once. */
struct iotide_job *iotide_merger_finish(struct iotide_merger *merger, struct iotide_error *error);
void iotide_merger_free(struct iotide_merger *merger);

/* A copy of the job with only the files that `filter` chooses, or NULL. The filter has no window.
 * The job stays the caller's, and must outlast the copy, which reads its trace. */
struct iotide_job *iotide_job_excerpt(struct iotide_job *job, const struct iotide_filter *filter,
                                      struct iotide_error *error);

/* Makes the job start `seconds` later, and subtracts that from all of its times but the trace's.
 * Returns -1 if memory ran out. */
int iotide_job_start_later(struct iotide_job *job, double seconds);

#endif
