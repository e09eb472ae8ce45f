/* cgroup.h: the memory limit that this process's cgroups set. No heap, no stdio. */
#ifndef IOTIDE_SPOOL_CGROUP_H
#define IOTIDE_SPOOL_CGROUP_H

#include <stdint.h>

/* The lowest limit of the memory cgroup (v1 or v2) and of those above it, or UINT64_MAX. Adds the
 * bytes that it read to `bytes_read`. */
uint64_t iotide_cgroup_memory_limit(uint64_t *bytes_read);

#endif
