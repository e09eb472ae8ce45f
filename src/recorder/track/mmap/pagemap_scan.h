/* pagemap_scan.h: one look at the page tables, under the lock of the table of mappings. */
#ifndef IOTIDE_RECORDER_TRACK_MMAP_PAGEMAP_SCAN_H
#define IOTIDE_RECORDER_TRACK_MMAP_PAGEMAP_SCAN_H

#include "recorder/state/names.h"
#include "recorder/track/mmap/mapping_table.h"

struct iotide_pagemap_scan {
    struct iotide_recorder *recorder;
    uint64_t signals, now;
    bool has_opened, is_last;
};

/* False if this process's mappings are not followed; there is then nothing to end. */
bool iotide_scan_begin(struct iotide_pagemap_scan *scan);
void iotide_scan_end(struct iotide_pagemap_scan *scan);

/* The bytes that are mapped in, of the part of the mapping that is in the range. */
uint64_t iotide_scan_resident(struct iotide_pagemap_scan *scan,
                              const struct iotide_mapping *mapping, uint64_t start, uint64_t end);
/* Counts bytes as touched since the mapping's last look. */
void iotide_scan_count(struct iotide_pagemap_scan *scan, struct iotide_mapping *mapping,
                       uint64_t touched);
/* Counts a call, unless `kind` is IOTIDE_KIND_COUNT, and the bytes that it mapped. */
void iotide_scan_count_call(struct iotide_pagemap_scan *scan, iotide_ref file,
                            enum iotide_kind kind, uint64_t mapped);
/* Tells readers of the journal what is known of the mapping, or that they need not look at it. */
void iotide_scan_publish(struct iotide_pagemap_scan *scan, struct iotide_mapping *mapping,
                         bool is_live);

/* Looks that could be put off take no more than a twentieth of the time, after the first 10 ms. */
bool iotide_scan_is_affordable(const struct iotide_recorder *recorder);
void iotide_scan_add_cost(const struct iotide_pagemap_scan *scan);

#endif
