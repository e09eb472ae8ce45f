/* proc.h: a process's identity and I/O counters, from /proc. Async-signal-safe. */
#ifndef IOTIDE_BASE_PROC_H
#define IOTIDE_BASE_PROC_H

#include <stdbool.h>
#include <stdint.h>

/* Unique among all processes since boot, even if a pid is reused. Without /proc, only the pid is
 * set. */
struct iotide_identity {
    uint64_t pid_namespace, pid, start_jiffies;
};

struct iotide_proc_io {
    uint64_t read, written, device_read, device_written;
};

struct iotide_identity iotide_own_identity(void);
/* False for a zombie, and for a process in another pid namespace, which /proc does not show. */
bool iotide_identity_is_alive(const struct iotide_identity *identity);

/* Reads /proc/self/io. Returns the size of that read, which the kernel adds to the counters, or 0
 * if they are unavailable. */
long iotide_own_io(struct iotide_proc_io *io);

enum { IOTIDE_BOOT_ID_SIZE = 40 };
void iotide_boot_id(char id[IOTIDE_BOOT_ID_SIZE]);

#endif
