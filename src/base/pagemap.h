/* pagemap.h: how much of an address range a process has had mapped in. Safe wherever sys.h is. */
#ifndef IOTIDE_BASE_PAGEMAP_H
#define IOTIDE_BASE_PAGEMAP_H

#include <stdbool.h>
#include <stdint.h>

enum { IOTIDE_PAGEMAP_WORDS = 512 };

struct iotide_pagemap {
    int fd;              /* of /proc/PID/pagemap */
    bool cannot_scan;    /* before Linux 6.7: there is a word to read for every page */
    uint64_t bytes_read; /* which /proc/PID/io includes */
    uint64_t words[IOTIDE_PAGEMAP_WORDS];
};

/* Bytes of a file's pages in the range, which begins at a page; with `copies`, also of the private
 * copies that stores made of them. Where pages must be read one by one, over 4 GiB are sampled.
 * Returns -1 if the kernel does not say. */
int64_t iotide_pagemap_count(struct iotide_pagemap *map, uint64_t start, uint64_t end, bool copies);

#endif
