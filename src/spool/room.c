#include "spool/room.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/vfs.h>

#include "base/fixed_text.h"
#include "base/sys.h"

struct census {
    char spool[IOTIDE_SPOOL_PATH_SIZE];
    const char *own_name;
    uint64_t bytes;
};

static void count_tree(void *context, const char *name)
{
    struct census *census = context;
    char path[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    iotide_join(path, sizeof path, census->spool, name, IOTIDE_RECORDING_HEADER);
    int fd = strcmp(name, census->own_name) != 0 ? iotide_sys_open(path, O_RDONLY) : -1;
    if (fd < 0)
        return;
    uint64_t bytes = 0;
    iotide_sys(SYS_pread64, fd, &bytes, sizeof bytes,
               offsetof(struct iotide_recording, spool_bytes));
    iotide_sys_close(fd);
    census->bytes += bytes;
}

/* Counted afresh now and then, because a shared total would drift with every kill. */
static uint64_t others_bytes(struct iotide_recording *tree, uint64_t limit)
{
    uint64_t own = tree->spool_bytes + 1; /* never 0, which is "not yet" */
    if (!tree->others_counted_at || own > tree->others_counted_at + limit / 64) {
        struct census census = {.own_name = iotide_base_name(tree->path)};
        memcpy(census.spool, tree->path, (size_t)(census.own_name - tree->path));
        tree->others_counted_at = own;
        iotide_sys_list(census.spool, count_tree, &census);
        tree->others_bytes = census.bytes;
    }
    return tree->others_bytes;
}

/* The program may need this file system too, so some of it is always left. */
static bool can_spare(const struct statfs *space, uint64_t bytes)
{
    uint64_t block = (uint64_t)space->f_bsize, spare = space->f_blocks * block / 8;
    return space->f_bavail * block >= bytes + (spare < 1 << 30 ? spare : 1 << 30);
}

bool iotide_recording_may_spill(const struct iotide_recording *tree, uint64_t bytes)
{
    struct statfs space = {0};
    return *tree->trace_path &&
           tree->trace_bytes + bytes <=
               iotide_setting_number(&tree->settings, IOTIDE_SETTING_TRACE_LIMIT) &&
           (iotide_sys(SYS_statfs, tree->trace_path, &space) < 0 || !space.f_blocks ||
            can_spare(&space, bytes));
}

int iotide_recording_charge(struct iotide_recording *tree, uint64_t bytes)
{
    uint64_t limit = iotide_setting_number(&tree->settings, IOTIDE_SETTING_SPOOL_LIMIT);
    uint64_t wanted = tree->spool_bytes + bytes;
    struct statfs space = {0};
    if (iotide_sys(SYS_statfs, tree->path, &space) == 0 && space.f_blocks) {
        if (!can_spare(&space, bytes))
            return -ENOSPC;
        if ((space.f_blocks - space.f_bfree) * (uint64_t)space.f_bsize + bytes > limit)
            wanted += others_bytes(tree, limit);
    }
    if (wanted > limit)
        return -EDQUOT;
    tree->spool_bytes += bytes;
    return 0;
}
