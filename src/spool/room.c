/* room.c: keeps journals and traces within their limits, and leaves the job some free space. */
#include "spool/room.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/sys.h"
#include "spool/cgroup.h"
#include "spool/files.h"
#include "spool/private_directory.h"

enum {
    SMALLEST_SHARE = 256 * 1024, /* a recording below this is spared the reading of its cgroup */
};

struct spool_usage {
    char spool[IOTIDE_SPOOL_PATH_SIZE];
    const char *own_name;
    uint64_t bytes, in_spool, bytes_read;
};

static bool is_memory(const struct statfs *space)
{
    return space->f_type == TMPFS_MAGIC || (uint32_t)space->f_type == RAMFS_MAGIC;
}

/* A write to a mapped page there could wait for a server, or fail with SIGBUS. */
static bool is_remote(const struct statfs *space)
{
    static const uint32_t TYPES[] = {
        0x6969 /* NFS */,      0x0bd00bd0 /* Lustre */, 0x47504653 /* GPFS */,
        0x65735546 /* FUSE */, 0x00c36400 /* Ceph */,   0x19830326 /* BeeGFS */,
        0xff534d42 /* CIFS */, 0xfe534d42 /* SMB2 */,   0xaad7aaea /* PanFS */,
        0x01021997 /* 9P */,   0x18031977 /* WekaFS */, 0x5346414f /* AFS */};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(TYPES); i++)
        if ((uint32_t)space->f_type == TYPES[i])
            return true;
    return false;
}

/* Until the header is finished, the reader may be `iotide run`, whose reads are not the job's. */
static void count_own_read(struct iotide_recording *recording, uint64_t bytes)
{
    if (recording->magic)
        recording->own_bytes_read += bytes;
}

static void count_recording(void *context, const char *name)
{
    struct spool_usage *spool_usage = context;
    char path[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    iotide_join(path, sizeof path, spool_usage->spool, name, IOTIDE_RECORDING_HEADER);
    int fd = strcmp(name, spool_usage->own_name) != 0 ? iotide_sys_open(path, O_RDONLY) : -1;
    if (fd < 0)
        return;
    uint64_t words[offsetof(struct iotide_recording, disk_bytes) / 8 + 1] = {0};
    long size = iotide_sys(SYS_pread64, fd, words, sizeof words, 0);
    iotide_sys_close(fd);
    uint32_t version;
    memcpy(&version, (char *)words + offsetof(struct iotide_recording, version), sizeof version);
    uint64_t in_spool = words[offsetof(struct iotide_recording, spool_bytes) / 8];
    uint64_t on_disk = words[offsetof(struct iotide_recording, disk_bytes) / 8];
    spool_usage->in_spool += in_spool;
    spool_usage->bytes += in_spool + (version == IOTIDE_JOURNAL_VERSION ? on_disk : 0);
    spool_usage->bytes_read += size > 0 ? (uint64_t)size : 0;
}

/* The user's other recordings are counted again each time this one has reserved `step` more bytes,
 * because a total shared between recordings would drift with every kill. */
static void count_others(struct iotide_recording *recording, uint64_t step)
{
    uint64_t own = recording->ever_reserved + 1; /* never 0, which is "not yet" */
    if (recording->others_counted_at && own <= recording->others_counted_at + step)
        return;
    struct spool_usage spool_usage = {.own_name = iotide_base_name(recording->path)};
    memcpy(spool_usage.spool, recording->path, (size_t)(spool_usage.own_name - recording->path));
    recording->others_counted_at = own;
    iotide_sys_list(spool_usage.spool, count_recording, &spool_usage);
    recording->others_bytes = spool_usage.bytes;
    recording->others_in_spool = spool_usage.in_spool;
    count_own_read(recording, spool_usage.bytes_read);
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

static void lower_share(struct iotide_recording *recording, uint64_t share)
{
    if (share < recording->share)
        recording->share = share > SMALLEST_SHARE ? share : SMALLEST_SHARE;
}

uint64_t iotide_recording_share(struct iotide_recording *recording)
{
    if (recording->is_in_memory && !recording->knows_cgroup) {
        uint64_t bytes_read = 0;
        lower_share(recording, iotide_cgroup_memory_limit(&bytes_read) / IOTIDE_CGROUP_SHARES);
        recording->knows_cgroup = true;
        count_own_read(recording, bytes_read);
    }
    return recording->share;
}

static void set_first_share(struct iotide_recording *recording, const struct statfs *space)
{
    recording->share = UINT64_MAX;
    recording->is_in_memory = is_memory(space);
    if (recording->is_in_memory && space->f_blocks)
        lower_share(recording, space->f_blocks * (uint64_t)space->f_bsize / IOTIDE_TMPFS_SHARES);
}

int iotide_recording_reserve(struct iotide_recording *recording, uint64_t bytes,
                             enum iotide_room room)
{
    bool to_disk = room == IOTIDE_ROOM_DISK;
    struct statfs space = {0};
    iotide_sys(SYS_statfs, to_disk ? recording->overflow_path : recording->path, &space);
    if (!recording->share)
        set_first_share(recording, &space);
    if (space.f_blocks && !can_spare(&space, bytes))
        return -ENOSPC;
    uint64_t in_spool = recording->spool_bytes + (to_disk ? 0 : bytes);
    uint64_t total = recording->spool_bytes + recording->disk_bytes + bytes;
    uint64_t share =
        in_spool > SMALLEST_SHARE ? iotide_recording_share(recording) : recording->share;
    uint64_t limit = iotide_setting_number(&recording->settings, IOTIDE_SETTING_SPOOL_LIMIT);
    /* The last of the limit is kept for what makes the totals exact. */
    if (room != IOTIDE_ROOM_ESSENTIAL)
        limit -= limit / 8;
    uint64_t tightest = share < limit ? share : limit;
    if ((space.f_blocks - space.f_bfree) * (uint64_t)space.f_bsize + bytes > tightest) {
        count_others(recording, tightest / 64);
        total += recording->others_bytes;
        in_spool += recording->others_in_spool;
    }
    if (total > limit)
        return -EDQUOT;
    if (!to_disk && in_spool / room > share)
        return -ENOSPC;
    *(to_disk ? &recording->disk_bytes : &recording->spool_bytes) += bytes;
    recording->ever_reserved += bytes;
    return 0;
}

void iotide_recording_release(struct iotide_recording *recording, uint64_t bytes,
                              enum iotide_room room)
{
    _Atomic uint64_t *taken =
        room == IOTIDE_ROOM_DISK ? &recording->disk_bytes : &recording->spool_bytes;
    uint64_t before = *taken;
    while (!atomic_compare_exchange_weak(taken, &before, before > bytes ? before - bytes : 0))
        continue;
}

void iotide_overflow_choose(struct iotide_recording *recording)
{
    char *path = recording->overflow_path;
    const char *parent = iotide_setting_text(&recording->settings, IOTIDE_SETTING_TRACE_DIR);
    if (iotide_private_directory_path(path, sizeof recording->overflow_path, parent) &&
        iotide_join(path, sizeof recording->overflow_path, path, "/" IOTIDE_OVERFLOW_PREFIX,
                    iotide_base_name(recording->path)))
        recording->overflow_parent_id = iotide_directory_id(parent);
    else
        *path = '\0';
}

const char *iotide_overflow_prepare(struct iotide_recording *recording)
{
    char own[IOTIDE_SPOOL_PATH_SIZE];
    const char *parent = iotide_setting_text(&recording->settings, IOTIDE_SETTING_TRACE_DIR);
    struct statfs space = {0};
    long result = iotide_sys(SYS_statfs, parent, &space);
    if (result < 0)
        return iotide_errno_str((int)-result);
    if (is_memory(&space) || is_remote(&space))
        return "it is not on a local disk";
    /* What a container wrote to a /var/tmp of its own could not be read from outside. */
    if (iotide_directory_id(parent) != recording->overflow_parent_id || recording->closed)
        return "it is not the directory that the job began with";
    iotide_join(own, sizeof own, recording->overflow_path);
    own[iotide_base_name(own) - own - 1] = '\0';
    const char *fault = iotide_private_directory_prepare(own);
    if (fault)
        return fault;
    recording->has_overflow = true;
    return iotide_private_directory_prepare(recording->overflow_path);
}
