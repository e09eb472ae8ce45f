/* cgroup.c: reads memory limits from /sys/fs/cgroup. */
#include "spool/cgroup.h"

#include "base/fixed_text.h"
#include "base/sys.h"

/* Mapped, because the caller may be on a small signal stack. */
struct limit_search {
    char groups[8192], group[2048], path[2048 + 64];
    uint64_t lowest, bytes_read;
};

static void read_text(struct limit_search *search, const char *path, char *text, size_t size)
{
    long length = iotide_sys_read_text(path, text, size);
    search->bytes_read += length > 0 ? (uint64_t)length : 0;
}

/* Reads `file` in the group of the line that has `controller`, and in each group above. A container
 * may be shown its group's path on the host, while that group is the root of its mount. */
static void walk_up(struct limit_search *search, const char *controller, const char *mount,
                    const char *file)
{
    enum { UNLIMITED_BITS = 62 }; /* v1 shows no limit as nearly 2^63, and v2 as "max" */
    const char *line = strstr(search->groups, controller);
    if (!line)
        return;
    iotide_join(search->group, sizeof search->group, line + strlen(controller));
    for (char *end = strchr(search->group, '\n'); end; end = strrchr(search->group, '/')) {
        char text[32];
        uint64_t limit;
        *end = '\0';
        iotide_join(search->path, sizeof search->path, mount, search->group, file);
        read_text(search, search->path, text, sizeof text);
        if (iotide_parse_decimal(text, &limit) && !(limit >> UNLIMITED_BITS) &&
            limit < search->lowest)
            search->lowest = limit;
    }
}

uint64_t iotide_cgroup_memory_limit(uint64_t *bytes_read)
{
    struct limit_search *search = iotide_sys_map(-1, sizeof *search);
    if (!search)
        return UINT64_MAX;
    search->lowest = UINT64_MAX;
    search->groups[0] = '\n';
    read_text(search, "/proc/self/cgroup", search->groups + 1, sizeof search->groups - 1);
    walk_up(search, ":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes");
    walk_up(search, "\n0::", "/sys/fs/cgroup", "/memory.max");
    walk_up(search, "\n0::", "/sys/fs/cgroup", "/memory.high");
    uint64_t lowest = search->lowest;
    *bytes_read += search->bytes_read;
    iotide_sys_unmap(search, sizeof *search);
    return lowest;
}
