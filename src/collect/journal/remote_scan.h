/* remote_scan.h: counts, from outside, the pages that a running process has touched in mapped
 * files. */
#ifndef IOTIDE_COLLECT_JOURNAL_REMOTE_SCAN_H
#define IOTIDE_COLLECT_JOURNAL_REMOTE_SCAN_H

#include "base/pagemap.h"
#include "schema/journal.h"

/* Zeroed, but for the identity, which is NULL if the process has ended. */
struct iotide_remote_scan {
    const struct iotide_identity *identity;
    bool has_opened;
    struct iotide_pagemap pagemap;
};

/* The bytes that are mapped in; if that cannot be seen, those that were at the last scan. */
uint64_t iotide_remote_scan_process(struct iotide_remote_scan *scan,
                                    const struct iotide_journal_mapping *mapping);
void iotide_remote_scan_end(struct iotide_remote_scan *scan);

/* Stores a scan in each journal of a recording, since a killed process cannot scan itself. */
void iotide_remote_scan_recording(const char *path);

#endif
