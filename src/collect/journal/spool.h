/* spool.h: the recordings in a node's spool, seen from outside their jobs. */
#ifndef IOTIDE_COLLECT_JOURNAL_SPOOL_H
#define IOTIDE_COLLECT_JOURNAL_SPOOL_H

#include "base/directory.h"
#include "spool/recording.h"

/* Adds the paths of the recordings in one user's directory. -1 with errno set on failure. */
int iotide_list_recordings(const char *spool, struct iotide_names *paths);
/* Adds the paths of the user's recordings, or of every user's that can be read, in the spool that
 * the settings name. */
int iotide_spool_recordings(const struct iotide_settings *settings, bool all_users,
                            struct iotide_names *paths, struct iotide_error *error);

/* A checked, private copy of a recording's header, to be freed; or NULL. */
struct iotide_recording *iotide_recording_read(int directory, const char *path,
                                               struct iotide_error *error);

/* True while `iotide run` or any process of the recording is alive. */
bool iotide_recording_is_alive(const char *path);
/* Says on stderr how many of the user's recordings have ended with no log, if any have. */
void iotide_mention_stale_recordings(const struct iotide_settings *settings);
/* True if the process that made the recording has not finished the header. After a minute that
 * process is taken for dead, and the directory is removed. */
bool iotide_recording_discard_if_unfinished(const char *path, int directory);
/* True if the recording is of a release whose journals cannot be read. It is then removed. */
bool iotide_recording_discard_if_other_release(const char *path, int directory);
/* True if a journal's process is alive, other than the one with this pid. */
bool iotide_recording_has_running_journal(int directory, int64_t except_pid);

#endif
