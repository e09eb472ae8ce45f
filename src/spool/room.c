/* room.c: keeps journals and traces within their limits, and leaves the job some free space. */
#include "spool/room.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/vfs.h>

#include "base/fixed_text.h"
#include "base/sys.h"

struct spool_usage {
    char spool[IOTIDE_SPOOL_PATH_SIZE];
    const char *own_name;
    uint64_t bytes;
};

static void count_recording(void *context, const char *name)
{
    struct spool_usage *spool_usage = context;
    char path[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    iotide_join(path, sizeof path, spool_usage->spool, name, IOTIDE_RECORDING_HEADER);
    int fd = strcmp(name, spool_usage->own_name) != 0 ? iotide_sys_open(path, O_RDONLY) : -1;
    if (fd < 0)
        return;
    uint64_t bytes = 0;
    iotide_sys(SYS_pread64, fd, &bytes, sizeof bytes,
               offsetof(struct iotide_recording, spool_bytes));
    iotide_sys_close(fd);
    spool_usage->bytes += bytes;
}

/* The bytes of the user's other recordings. They are counted again each time this one has grown by
 * 1/64 of the limit, because a total shared between recordings would drift with every kill. */
static uint64_t others_bytes(struct iotide_recording *recording, uint64_t limit)
{
    uint64_t own = recording->spool_bytes + 1; /* never 0, which is "not yet" */
    if (!recording->others_counted_at || own > recording->others_counted_at + limit / 64) {
        struct spool_usage spool_usage = {.own_name = iotide_base_name(recording->path)};
        memcpy(spool_usage.spool, recording->path,
               (size_t)(spool_usage.own_name - recording->path));
        recording->others_counted_at = own;
        iotide_sys_list(spool_usage.spool, count_recording, &spool_usage);
        recording->others_bytes = spool_usage.bytes;
    }
    return recording->others_bytes;
}

/* The program may need this file system too, so an eighth of it, up to 1 GiB, is left free. */
static bool can_spare(const struct statfs *space, uint64_t bytes)
{
    uint64_t block = (uint64_t)space->f_bsize, spare = space->f_blocks * block / 8;
    return space->f_bavail * block >= bytes + (spare < 1 << 30 ? spare : 1 << 30);
}

bool iotide_recording_may_spill(const struct iotide_recording *recording, uint64_t bytes)
{
    struct statfs space = {0};
    return *recording->trace_path &&
           recording->trace_bytes + bytes <=
               iotide_setting_number(&recording->settings, IOTIDE_SETTING_TRACE_LIMIT) &&
           (iotide_sys(SYS_statfs, recording->trace_path, &space) < 0 || !space.f_blocks ||
            can_spare(&space, bytes));
}

int iotide_recording_reserve(struct iotide_recording *recording, uint64_t bytes)
{
    uint64_t limit = iotide_setting_number(&recording->settings, IOTIDE_SETTING_SPOOL_LIMIT);
    uint64_t wanted = recording->spool_bytes + bytes;
    struct statfs space = {0};
    if (iotide_sys(SYS_statfs, recording->path, &space) == 0 && space.f_blocks) {
        if (!can_spare(&space, bytes))
            return -ENOSPC;
        if ((space.f_blocks - space.f_bfree) * (uint64_t)space.f_bsize + bytes > limit)
            wanted += others_bytes(recording, limit);
    }
    if (wanted > limit)
        return -EDQUOT;
    recording->spool_bytes += bytes;
    return 0;
}
