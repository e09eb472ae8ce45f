/* combine.h: merges rows of a counter table by the schema's merge rules, in linear time. */
#ifndef IOTIDE_MODEL_COMBINE_H
#define IOTIDE_MODEL_COMBINE_H

#include "model/job.h"

/* These functions return NULL or -1 if memory ran out. */

/* Each process's leader: the first process with the same rank. All processes with no rank share
 * one leader. The caller frees the array. */
uint32_t *iotide_rank_leaders(const struct iotide_job *job);

/* Fills the empty table `to` with one row for each object and rank in `from`, which belongs to the
 * rank's leader. If `leaders` is NULL it is one row for each object and process. */
int iotide_table_by_rank(const struct iotide_job *job, const struct iotide_table *from,
                         const uint32_t *leaders, struct iotide_table *to);

/* Gives each object that several ranks used one row for them all, in every layer that does I/O. */
int iotide_job_fold_shared(struct iotide_job *job);

#endif
