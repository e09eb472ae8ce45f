/* rescue.h: saves what is still mapped or open of a recording that was removed while its job ran,
 * as systemd's RemoveIPC does at a logout. No heap, no stdio.
 *
 * A deleted file cannot be linked again, so the rescue is a copy: a recording beside the first,
 * which no process joins, and which refers to the same files on disk.
 */
#ifndef IOTIDE_SPOOL_RESCUE_H
#define IOTIDE_SPOOL_RESCUE_H

#include "spool/recording.h"

/* True if the header is gone from the spool. False where the spool is only out of sight, as after a
 * chroot. */
bool iotide_recording_was_removed(const struct iotide_recording *recording);
/* Makes the copy's directory and header, or brings them up to date. Returns 0 or -errno. */
int iotide_rescue_header(const struct iotide_recording *recording,
                         char path[IOTIDE_SPOOL_PATH_SIZE]);
/* Writes a journal or a pack into the copy at `path`. */
bool iotide_rescue_file(const char *path, const char *name, const void *bytes, size_t size);

#endif
