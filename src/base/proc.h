/* proc.h: what /proc says about a process. Safe wherever sys.h is. */
#ifndef IOTIDE_BASE_PROC_H
#define IOTIDE_BASE_PROC_H

#include <stdbool.h>
#include <stdint.h>

/* Tells a process from every other since boot. Without /proc, only the pid is set. */
struct iotide_identity {
    uint64_t pid_namespace, pid, start_jiffies;
};

struct iotide_proc_io {
    uint64_t read, written, device_read, device_written;
};

struct iotide_identity iotide_own_identity(void);
/* False for a zombie, and for a process of another pid namespace, which cannot be asked about. */
bool iotide_identity_is_alive(const struct iotide_identity *identity);

/* Returns the bytes that the asking itself read, or 0 if the kernel does not say. */
long iotide_own_io(struct iotide_proc_io *io);

enum { IOTIDE_BOOT_ID_SIZE = 40 };
void iotide_boot_id(char id[IOTIDE_BOOT_ID_SIZE]);

#endif
