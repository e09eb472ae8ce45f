/* paths.h: finds a region inside the innermost one, by its name's bytes: a name may be a buffer
 * that is used again, so its address says nothing. */
#ifndef IOTIDE_RECORDER_REGIONS_PATHS_H
#define IOTIDE_RECORDER_REGIONS_PATHS_H

#include "base/hash.h"
#include "recorder/regions/stack.h"

/* Adds the path at `link`. Past a cap it gives the fold instead, or 0 if that has no room either.
 */
iotide_ref iotide_path_add(struct iotide_journal_slot *slot, iotide_ref *link,
                           enum iotide_region_kind kind, const char *name, size_t length);

IOTIDE_INLINE bool iotide_region_is_named(const struct iotide_journal_region *region,
                                          const char *name, size_t length)
{
    return region->length == length && iotide_same_bytes(region->name, name, length);
}

/* Where the path is, or would be put. */
IOTIDE_INLINE iotide_ref *iotide_path_link(struct iotide_journal_region *parent,
                                           enum iotide_region_kind kind, const char *name,
                                           size_t length)
{
    uint32_t hash = (uint32_t)iotide_hash_bytes(name, length);
    iotide_ref *link = &parent->children;
    for (uint32_t way = hash; *link; way >>= 2) {
        struct iotide_journal_region *region = iotide_region_at(*link);
        if (region->hash == hash && region->kind == kind &&
            iotide_region_is_named(region, name, length))
            break;
        link = &region->branches[way & 3];
    }
    return link;
}

/* Finds or adds the path, as iotide_path_add() does. */
IOTIDE_INLINE iotide_ref iotide_path(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                                     const char *name, size_t length)
{
    iotide_ref *link = iotide_path_link(iotide_region_at(slot->region), kind, name, length);
    return iotide_likely(*link) ? *link : iotide_path_add(slot, link, kind, name, length);
}

#endif
