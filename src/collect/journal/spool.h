/* spool.h: the process trees in a node's spool. iotide_job_load() reads such a folder as it stands.
 */
#ifndef IOTIDE_COLLECT_JOURNAL_SPOOL_H
#define IOTIDE_COLLECT_JOURNAL_SPOOL_H

#include "base/directory.h"
#include "spool/recording.h"

/* Adds the paths of the trees in one user's folder. -1 with errno set on failure. */
int iotide_list_recordings(const char *spool, struct iotide_names *paths);
/* Adds the paths of the user's trees, or of every user's that can be read, in the spool that the
 * settings name. */
int iotide_spool_recordings(const struct iotide_settings *settings, bool all_users,
                            struct iotide_names *paths, struct iotide_error *error);

/* A checked, private copy of a tree's header, to be freed; or NULL. */
struct iotide_recording *iotide_recording_read(int folder, const char *path,
                                               struct iotide_error *error);

/* True while `iotide run` or any process of the tree is alive. */
bool iotide_recording_is_alive(const char *path);
/* Says on stderr how many of the user's recordings have ended with no log, if any have. */
void iotide_mention_stale_recordings(const struct iotide_settings *settings);
/* True if the tree's maker has not finished its header. After a minute it never will, and the
 * folder is removed. */
bool iotide_recording_discard_if_unborn(const char *path, int folder);
/* True if the tree is of a release whose journals cannot be read. It is then removed. */
bool iotide_recording_discard_if_other_release(const char *path, int folder);
/* True if a journal's process is alive, other than the one with this pid. */
bool iotide_recording_has_running_journal(int folder, int64_t except_pid);

#endif
