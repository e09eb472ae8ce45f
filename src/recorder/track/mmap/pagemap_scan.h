/* pagemap_scan.h: one scan of /proc/thread-self/pagemap, and the counting of what it finds.
 *
 * From iotide_scan_begin() to iotide_scan_end() the thread holds the lock of mapping_table.h, with
 * signals blocked. Nothing here uses the heap.
 */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_PAGEMAP_SCAN_H
#define IOTIDE_RECORDER_TRACK_MMAP_PAGEMAP_SCAN_H

#include "recorder/state/names.h"
#include "recorder/track/mmap/mapping_table.h"

struct iotide_pagemap_scan {
    struct iotide_recorder *recorder;
    uint64_t signals, now;
    bool has_opened, is_last;
};

/* Returns false if this process's mappings are not followed or the lock cannot be taken. Do not
 * call iotide_scan_end() then. */
bool iotide_scan_begin(struct iotide_pagemap_scan *scan);
void iotide_scan_end(struct iotide_pagemap_scan *scan);

/* The mapping's resident bytes within [start, end). */
uint64_t iotide_scan_resident(struct iotide_pagemap_scan *scan,
                              const struct iotide_mapping *mapping, uint64_t start, uint64_t end);
/* Counts bytes as touched between the mapping's previous scan and this one. */
void iotide_scan_count(struct iotide_pagemap_scan *scan, struct iotide_mapping *mapping,
                       uint64_t touched);
/* Counts a call, unless `kind` is IOTIDE_KIND_COUNT, and the bytes that it mapped. */
void iotide_scan_count_call(struct iotide_pagemap_scan *scan, iotide_ref file,
                            enum iotide_kind kind, uint64_t mapped);
/* Copies the mapping to the journal, for `run` to scan from outside; or withdraws it, unless
 * `is_live`. The entry's `file` is cleared first and set last, by a release store. */
void iotide_scan_publish(struct iotide_pagemap_scan *scan, struct iotide_mapping *mapping,
                         bool is_live);

/* Optional scans are limited to a twentieth of the elapsed time, after a first allowance of 10
 * ms. */
bool iotide_scan_is_affordable(const struct iotide_recorder *recorder);
void iotide_scan_add_cost(const struct iotide_pagemap_scan *scan);

#endif
