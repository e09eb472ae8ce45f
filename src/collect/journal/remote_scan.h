/* remote_scan.h: looks from outside at the files that a running process has mapped. */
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

/* The bytes that are mapped in; if that cannot be seen, those that were at the last glimpse. */
uint64_t iotide_remote_scan_process(struct iotide_remote_scan *glimpse,
                                    const struct iotide_journal_mapping *mapping);
void iotide_remote_scan_end(struct iotide_remote_scan *glimpse);

/* Keeps a glimpse in each journal of a tree's folder, since a kill leaves no time to look. */
void iotide_remote_scan_recording(const char *path);

#endif
