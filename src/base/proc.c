/* proc.c: parses /proc with raw system calls. */
#include "base/proc.h"

#include <fcntl.h>

#include "base/fixed_text.h"
#include "base/sys.h"

/* 0 if the process is gone or a zombie. */
static uint64_t start_jiffies(const char *path)
{
    enum { STATE_FIELD = 3, START_FIELD = 22 };
    char text[512];
    iotide_sys_read_text(path, text, sizeof text);
    const char *at = strrchr(text, ')'); /* the command name may contain parentheses */
    if (!at || !at[1] || at[2] == 'Z')
        return 0;
    for (int field = STATE_FIELD; at && field <= START_FIELD; field++)
        at = strchr(at + 1, ' ');
    uint64_t start = 0;
    if (at)
        iotide_parse_decimal(at + 1, &start);
    return start;
}

static uint64_t pid_namespace(void)
{
    char link[40] = {0}; /* "pid:[4026531836]" */
    uint64_t number = 0;
    if (iotide_sys(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/pid", link, sizeof link - 1) > 5)
        iotide_parse_decimal(link + 5, &number);
    return number;
}

struct iotide_identity iotide_own_identity(void)
{
    /* qemu-user intercepts "/proc/self/stat" and invents a start time, which other processes do not
     * see and which changes at exec. The "/./" bypasses that. */
    return (struct iotide_identity){pid_namespace(), (uint64_t)iotide_sys(SYS_getpid),
                                    start_jiffies("/proc/self/./stat")};
}

bool iotide_identity_is_alive(const struct iotide_identity *identity)
{
    char path[48];
    iotide_join(path, sizeof path, "/proc/", iotide_decimal(identity->pid), "/./stat");
    return identity->start_jiffies && identity->pid_namespace == pid_namespace() &&
           identity->start_jiffies == start_jiffies(path);
}

static bool field(const char *text, const char *label, uint64_t *value)
{
    const char *at = strstr(text, label);
    return at && iotide_parse_decimal(at + strlen(label), value);
}

long iotide_own_io(struct iotide_proc_io *io)
{
    char text[320];
    long length = iotide_sys_read_text("/proc/self/io", text, sizeof text);
    bool is_complete = field(text, "rchar: ", &io->read) && field(text, "wchar: ", &io->written) &&
                       field(text, "\nread_bytes: ", &io->device_read) &&
                       field(text, "\nwrite_bytes: ", &io->device_written);
    return is_complete ? length : 0;
}

void iotide_boot_id(char id[IOTIDE_BOOT_ID_SIZE])
{
    iotide_sys_read_text("/proc/sys/kernel/random/boot_id", id, IOTIDE_BOOT_ID_SIZE);
}
