/* snapshot.c: copies a journal while other threads continue to write to it. */
#include "recorder/api/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/sys.h"
#include "recorder/api/reason.h"
#include "recorder/sys/program.h"
#include "recorder/track/track.h"

int iotide_snapshot_recording(bool traces, struct iotide_recording **made,
                              struct iotide_reason *reason)
{
    const struct iotide_recording *own = iotide_process_recorder.recording;
    const struct iotide_program_args *program = iotide_this_program();
    struct iotide_settings *settings = malloc(sizeof *settings);
    if (!settings)
        return iotide_refuse(reason, ENOMEM, "out of memory");
    *settings = own->settings;
    settings->values[IOTIDE_SETTING_TRACE].number = traces;
    settings->values[IOTIDE_SETTING_PROFILE].text = 0; /* profiles are written only at exit */
    char why[sizeof reason->text];
    struct iotide_recording *recording = *made = iotide_recording_create(
        settings, true, program->path, program->arguments, environ, why, sizeof why);
    free(settings);
    if (!recording)
        return iotide_refuse(reason, EIO, why);
    recording->spent = true;
    recording->from_counter = own->from_counter;
    recording->first_shift = own->first_shift;
    recording->ns_per_tick = own->ns_per_tick;
    recording->origin = own->origin;
    recording->start_unix_ns = own->start_unix_ns;
    memcpy(recording->library, own->library, sizeof recording->library);
    return 0;
}

/* Other threads keep appending meanwhile. The kernel copies in ascending order, a list's head lies
 * before its members, and the loop follows `used` as it grows. So every chunk that the copy refers
 * to was complete before it was copied. */
static long copy_used(int fd, const struct iotide_journal *journal)
{
    size_t copied = 0;
    while (copied < journal->used) {
        size_t used = journal->used;
        long written = used > iotide_sys_limit(RLIMIT_FSIZE)
                           ? -EFBIG
                           : iotide_sys(SYS_pwrite64, fd, (const char *)journal + copied,
                                        used - copied, copied);
        if (written < 0 && written != -EINTR)
            return written;
        copied += written > 0 ? (size_t)written : 0;
    }
    return (long)copied;
}

int iotide_snapshot_journal(const struct iotide_recording *recording, struct iotide_journal **copy,
                            size_t *size, struct iotide_reason *reason)
{
    const struct iotide_recorder *recorder = &iotide_process_recorder;
    char path[IOTIDE_SPOOL_PATH_SIZE + sizeof recorder->journal_name];
    iotide_join(path, sizeof path, recording->path, "/", recorder->journal_name);
    int fd = iotide_sys_open(path, O_RDWR | O_CREAT | O_EXCL);
    long result = fd;
    if (fd >= 0) {
        iotide_sys(SYS_fchmod, fd, 0600); /* whatever the umask */
        result = copy_used(fd, recorder->journal);
        *size = (size_t)result;
        if (result >= 0 && !(*copy = iotide_sys_map(fd, *size)))
            result = -ENOMEM;
        iotide_sys_close(fd);
    }
    if (result < 0)
        return iotide_refuse(reason, (int)-result, "cannot write ", path, ": ",
                             iotide_errno_str((int)-result));
    (*copy)->used = (uint32_t)*size;
    recorder->journal->own_bytes[IOTIDE_KIND_WRITE] += *size;
    return 0;
}

int iotide_snapshot_take(struct iotide_snapshot *snapshot, struct iotide_reason *reason)
{
    const struct iotide_recorder *recorder = iotide_recorder();
    snapshot->copy = NULL;
    if (!recorder)
        return iotide_refuse(reason, EINVAL, "nothing is being recorded");
    iotide_track_poll(IOTIDE_POLL_FULL);
    iotide_join(snapshot->path, sizeof snapshot->path, recorder->recording->path);
    if (!iotide_recording_is_private(recorder->recording))
        return 0;
    struct iotide_journal *copy = NULL;
    size_t size = 0;
    int result = iotide_snapshot_recording(false, &snapshot->copy, reason);
    if (result == 0)
        result = iotide_snapshot_journal(snapshot->copy, &copy, &size, reason);
    if (result < 0) {
        iotide_snapshot_drop(snapshot);
        return result;
    }
    iotide_sys_unmap(copy, size);
    iotide_join(snapshot->path, sizeof snapshot->path, snapshot->copy->path);
    return 0;
}

void iotide_snapshot_drop(struct iotide_snapshot *snapshot)
{
    if (snapshot->copy)
        iotide_recording_remove(snapshot->copy);
    iotide_recording_close(snapshot->copy);
    snapshot->copy = NULL;
}
