/* pagemap.h: how many bytes of a file mapping a process has faulted in. Async-signal-safe. */
#ifndef IOTIDE_BASE_PAGEMAP_H
#define IOTIDE_BASE_PAGEMAP_H

#include <stdbool.h>
#include <stdint.h>

enum { IOTIDE_PAGEMAP_WORDS = 512 };

struct iotide_pagemap {
    int fd;              /* of /proc/PID/pagemap */
    bool cannot_scan;    /* before Linux 6.7: there is a word to read for every page */
    uint64_t bytes_read; /* by these scans; /proc/PID/io counts them too */
    uint64_t words[IOTIDE_PAGEMAP_WORDS];
};

/* The bytes of file-backed pages in a page-aligned range; `copies` adds copy-on-write pages.
 * Without PAGEMAP_SCAN, a range over 4 GiB is sampled. Returns -1 if the kernel refuses. */
int64_t iotide_pagemap_count(struct iotide_pagemap *map, uint64_t start, uint64_t end, bool copies);

#endif
