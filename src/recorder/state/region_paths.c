/* region_paths.c: the hash trie of each region's children. */
#include "recorder/state/region_paths.h"

#include "base/hash.h"
#include "recorder/state/journal.h"

/* The link that leads to the child, or the empty one where it would go. */
static iotide_ref *link_for(struct iotide_journal_region *parent, enum iotide_region_kind kind,
                            const char *name, size_t length)
{
    uint32_t hash = (uint32_t)iotide_hash_bytes(name, length);
    iotide_ref *link = &parent->children;
    for (uint32_t turns = hash; *link; turns >>= 2) {
        struct iotide_journal_region *region = iotide_region_at(*link);
        if (region->hash == hash && region->kind == kind &&
            iotide_region_is_named(region, name, length))
            break;
        link = &region->branches[turns & 3];
    }
    return link;
}

/* Allocates a child of the innermost region, which the caller must publish. */
static iotide_ref make(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                       const char *name, size_t length, enum iotide_need need)
{
    struct iotide_journal_region *region;
    iotide_ref ref = iotide_allocate(&iotide_process_recorder, sizeof *region + length + 1, need);
    if (!ref)
        return 0;
    region = iotide_region_at(ref);
    region->parent = slot->region;
    region->depth = iotide_region_at(slot->region)->depth + 1;
    region->hash = (uint32_t)iotide_hash_bytes(name, length);
    region->length = (uint16_t)length;
    region->kind = (uint8_t)kind;
    memcpy(region->name, name, length);
    return ref;
}

static iotide_ref publish(struct iotide_journal_slot *slot, iotide_ref *link, iotide_ref ref)
{
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    iotide_publish(&stack->regions, ref, &iotide_region_at(ref)->next);
    stack->region_count++;
    return *link = ref;
}

static iotide_ref fold(struct iotide_journal_slot *slot)
{
    const size_t length = strlen(IOTIDE_FOLDED_REGION);
    iotide_ref *link =
        link_for(iotide_region_at(slot->region), IOTIDE_REGION_PLAIN, IOTIDE_FOLDED_REGION, length);
    iotide_ref ref = *link ? *link
                           : make(slot, IOTIDE_REGION_PLAIN, IOTIDE_FOLDED_REGION, length,
                                  IOTIDE_NEED_DIRECTORY);
    if (!ref)
        return 0;
    iotide_region_at(ref)->is_fold = true;
    return *link ? ref : publish(slot, link, ref);
}

iotide_ref iotide_region_child(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                               const char *name, size_t length)
{
    struct iotide_journal_stack *stack = iotide_stack_of(slot);
    struct iotide_journal_region *parent = iotide_region_at(slot->region);
    iotide_ref *link = link_for(parent, kind, name, length);
    if (*link)
        return *link;
    bool has_room = !parent->is_fold && parent->depth < IOTIDE_DEEPEST_REGION &&
                    stack->region_count < IOTIDE_MOST_REGIONS;
    iotide_ref ref = has_room ? make(slot, kind, name, length, IOTIDE_NEED_FILE) : 0;
    if (ref)
        return publish(slot, link, ref);
    stack->has_folded = true;
    return parent->is_fold ? 0 : fold(slot);
}
