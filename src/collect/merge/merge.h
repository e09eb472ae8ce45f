/* merge.h: makes one log of a parallel job's recordings, without any rank waiting for another.
 *
 * A recording that ends saves its job in a stage, a directory in its node's spool. The last one on
 * the node merges the stage into one part, which it publishes in the parts directory beside the log
 * (formats/parts/parts.h). The process that finds all the parts there merges them. If the log has
 * to be written while some are missing, the parts stay, and a late part makes it be written again.
 */
#ifndef IOTIDE_COLLECT_MERGE_MERGE_H
#define IOTIDE_COLLECT_MERGE_MERGE_H

#include <pthread.h>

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

/* parts_directory.c: changes a planned name to the one that the job uses, which differs if another
 * user has taken the first. True if that directory exists and is this user's. */
bool iotide_parts_resolve(char parts[PATH_MAX]);
/* Resolves the name and makes the directory if need be. Its maker links the log's name to it. */
int iotide_parts_prepare(char parts[PATH_MAX], bool replace_log, struct iotide_error *error);
/* Removal begins with a rename to .KEY.parts-TIME, so that no reader takes a remnant for the job.
 */
bool iotide_parts_hide(const char *parts, char hidden[PATH_MAX]);
bool iotide_is_hidden_parts_name(const char *name);
void iotide_parts_remove_hidden(const char *hidden);

/* merge_lock.c. A held lock must not be moved, as its thread reads it. */
struct iotide_merge_lock {
    char path[PATH_MAX], owner[PATH_MAX];
    int owner_fd, file_fd, stop_fd;
    pthread_t thread;
    bool has_thread;
};

/* False if another process, on any node, holds the lock. A dead holder's lock is taken over at once
 * on its own node, and elsewhere ten minutes after its last sign of life. */
bool iotide_merge_trylock(const char *parts, struct iotide_merge_lock *lock);
/* False if the lock was taken over: a holder that was stopped cannot always be told from a dead
 * one. */
bool iotide_merge_lock_is_held(const struct iotide_merge_lock *lock);
void iotide_merge_unlock(struct iotide_merge_lock *lock);
/* Removes the lock, whoever holds it, from a directory that is being deleted. */
void iotide_merge_lock_remove(const char *parts);

#endif
