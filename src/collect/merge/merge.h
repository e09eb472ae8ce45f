/* merge.h: makes one log of a parallel job's recordings, without any rank waiting for another.
 *
 * A recording that ends saves its job in a stage, a directory in its node's spool. The last one on
 * the node merges the stage into one part, which it publishes in the parts directory beside the log
 * (formats/parts/parts.h). The process that finds all the parts there merges them. If the log has
 * to be written while some are missing, the parts stay, and a late part makes it be written again.
 */
#ifndef IOTIDE_COLLECT_MERGE_MERGE_H
#define IOTIDE_COLLECT_MERGE_MERGE_H

#include "collect/state_machine.h"

#define IOTIDE_STAGE_PREFIX "stage-"
/* In a stage, a link to the parts directory that the stage is for. */
#define IOTIDE_STAGE_PARTS_LINK "/.for"

/* stage.c: saves a running rank's job in the parts directory, in case its node is lost. */
int iotide_save_rank_snapshot(const struct iotide_recording *recording,
                              const struct iotide_job *job, struct iotide_error *error);

/* merge.c: records in the parts directory which file is its log, so a later merge may replace it.
 */
int iotide_link_parts_to_log(const char *parts, const char *log, struct iotide_error *error);
/* Writes the context's job, merged from parts, as the log of `context->parts`, with its profiles.
 */
int iotide_write_merged(struct iotide_collect_context *context);

/* merge_lock.c: false if another process, on any node, holds the lock. A dead owner's lock is taken
 * over at once on its own node, and after ten minutes elsewhere. */
bool iotide_merge_trylock(const char *parts, int *fd);
/* `fd` may be -1, which removes the lock's directory and closes nothing. */
void iotide_merge_unlock(const char *parts, int fd);

#endif
