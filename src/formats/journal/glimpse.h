/* glimpse.h: looks from outside at the files that a running process has mapped. */
#ifndef IOTIDE_FORMATS_JOURNAL_GLIMPSE_H
#define IOTIDE_FORMATS_JOURNAL_GLIMPSE_H

#include "base/pagemap.h"
#include "schema/journal.h"

/* Zeroed, but for the identity, which is NULL if the process has ended. */
struct iotide_glimpse {
    const struct iotide_identity *identity;
    bool has_opened;
    struct iotide_pagemap pagemap;
};

/* The bytes that are mapped in; if that cannot be seen, those that were at the last glimpse. */
uint64_t iotide_glimpse_at(struct iotide_glimpse *glimpse,
                           const struct iotide_journal_mapping *mapping);
void iotide_glimpse_end(struct iotide_glimpse *glimpse);

/* Keeps a glimpse in each journal of a tree's folder, since a kill leaves no time to look. */
void iotide_glimpse_tree(const char *path);

#endif
